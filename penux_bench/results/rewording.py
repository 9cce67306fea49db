"""Give a finished run or validation a dictionary. Only its manifest changes."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from penux_bench.data.census import WITHHELD
from penux_bench.data.cohort import Column
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.data.dictionary.matching import Held, matched
from penux_bench.data.dictionary.of_cohort import columns_in_use
from penux_bench.data.dictionary.reading import Written, read_dictionary
from penux_bench.files import write_json
from penux_bench.results.folder import writing_to
from penux_bench.results.recipe import RECIPE, ROWS
from penux_bench.results.run import MANIFEST, Run

_TABLES_OF_LEVELS = ("baseline", "subgroups", "validation_subgroups", "validation_baseline")


def reworded(run: Run, dictionary: str | Path) -> Run:
    """A copy in which it takes the place of any dictionary that was given before."""
    other, written = run.copy(), read_dictionary(Path(dictionary))
    if not run.is_validation:
        _give(other, written, _shown_levels(run))
    elif development := other.development:
        _give(development, written, _shown_levels(development, run))
        other.manifest["validation"]["dictionary"] = development.dictionary.stored()
    else:
        other.manifest["validation"]["dictionary"] = _without_audit(run, written).stored()
    return other


def _give(run: Run, written: Written, shown: dict[str, set[str]]) -> None:
    columns = run.manifest["audit"]["columns"]
    for column in columns:
        if column["role"] == "subtype" and "subtypes" in run.tables:
            shown[column["name"]] = set(run.tables["subtypes"]["subtype"])
    used = columns_in_use(columns, list(_subgroups(run)))
    held = {name: Held.shown(shown.get(name, ())) for name in used} | _outcome(run)
    held |= _predictors(run.path)
    found = matched(written, [c["name"] for c in columns], held.get)
    run.manifest["audit"].setdefault("dictionaries", {})["given"] = found.stored()


def _without_audit(validation: Run, written: Written) -> Dictionary:
    """Such a validation knows only the columns that its tables name. It cannot tell the words
    that were given from those in the cohort's file, so whatever is left blank stays."""
    about, before = validation.manifest["validation"], validation.dictionary
    outcome, events = about["outcome"], about["event"].split(" or ")
    shown = {name: set[str]() for name in before.entries} | _shown_levels(validation)
    for row in validation.tables.get("shift", pd.DataFrame()).to_dict("records"):
        shown.setdefault(row["feature"], set()).update([row["level"]] * pd.notna(row["level"]))
    held = {name: Held.shown(levels) for name, levels in (shown | {outcome: set(events)}).items()}
    found = matched(written, held, held.get)
    words = found.over(before)
    return words.with_event(outcome, events) if outcome in found.entries else words


def reword(run: Run, dictionary: str | Path) -> None:
    """The same, in the run's folder, whose manifest may still be of format 1."""
    worded = reworded(run, dictionary).manifest
    stored = json.loads((run.path / MANIFEST).read_bytes())
    if run.is_validation:
        about = worded["validation"].items()
        stored["validation"] |= {k: v for k, v in about if k in ("dictionary", "development")}
    else:
        stored["audit"]["dictionaries"] = worded["audit"]["dictionaries"]
    with writing_to(run.path, "Copy the run to a folder of your own, and redraw it there."):
        write_json(stored, run.path / MANIFEST)


def _subgroups(run: Run) -> set[str]:
    return set(run.tables.get("subgroups", {}).get("variable", ()))


def _shown_levels(*runs: Run) -> dict[str, set[str]]:
    """These have met the disclosure rule already."""
    shown: dict[str, set[str]] = {}
    for table in (r.tables[name] for r in runs for name in _TABLES_OF_LEVELS if name in r.tables):
        for variable, level in table[["variable", "level"]].dropna().to_numpy():
            shown.setdefault(variable, set()).add(level)
    return shown


def _outcome(run: Run) -> dict[str, Held]:
    audit = run.manifest["audit"]
    labels = [*audit["event_values"], *audit["other_values"]]
    return {audit["outcome"]: Held.shown(labels, is_whole=WITHHELD not in labels)}


def _predictors(path: Path) -> dict[str, Held]:
    """None, for a folder that was shared without `private/`."""
    with suppress(OSError, ValueError, LookupError):
        columns = json.loads((path / RECIPE).read_bytes())["columns"]
        rows = pd.read_parquet(path / ROWS)
        if rows.filter(regex=r"^x\d+$").shape[1] == len(columns):
            held = partial(Held.coded, patient=rows.get("person", rows["patient"]).to_numpy())
            return {
                c["name"]: held(Column(c["name"], c["levels"]), rows[f"x{at}"].to_numpy(float))
                for at, c in enumerate(columns)
            }
    return {}
