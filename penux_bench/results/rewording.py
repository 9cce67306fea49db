"""Give a finished run a dictionary. Only its manifest changes."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from penux_bench.data.census import WITHHELD
from penux_bench.data.cohort import Column
from penux_bench.data.dictionary.matching import Held, matched
from penux_bench.data.dictionary.of_cohort import columns_in_use
from penux_bench.data.dictionary.reading import read_dictionary
from penux_bench.errors import InputError
from penux_bench.files import write_json
from penux_bench.results.folder import writing_to
from penux_bench.results.recipe import RECIPE, ROWS
from penux_bench.results.run import MANIFEST, Run

_TABLES_OF_LEVELS = ("baseline", "subgroups", "validation_subgroups")


def reworded(run: Run, dictionary: str | Path) -> Run:
    """A copy in which it takes the place of any dictionary that was given before."""
    if run.is_validation:
        raise InputError(
            f"{run.path} is a validation, which speaks in its run's words. Give the dictionary to "
            "the run with `report RUN --dictionary FILE`, then repeat `validate`."
        )
    columns = run.manifest["audit"]["columns"]
    shown = _shown_levels(run)
    used = columns_in_use(columns, list(_subgroups(run)))
    held = {name: Held.shown(shown.get(name, ())) for name in used} | _outcome(run)
    held |= _predictors(run.path)
    found = matched(read_dictionary(Path(dictionary)), [c["name"] for c in columns], held.get)
    other = run.copy()
    other.manifest["audit"].setdefault("dictionaries", {})["given"] = found.stored()
    return other


def reword(run: Run, dictionary: str | Path) -> None:
    """The same, in the run's folder, whose manifest may still be of format 1."""
    words = reworded(run, dictionary).manifest["audit"]["dictionaries"]
    stored = json.loads((run.path / MANIFEST).read_bytes())
    stored["audit"]["dictionaries"] = words
    with writing_to(run.path, "Copy the run to a folder of your own, and redraw it there."):
        write_json(stored, run.path / MANIFEST)


def _subgroups(run: Run) -> set[str]:
    return set(run.tables.get("subgroups", {}).get("variable", ()))


def _shown_levels(run: Run) -> dict[str, set[str]]:
    """These have met the disclosure rule already."""
    shown: dict[str, set[str]] = {}
    for table in (run.tables[name] for name in _TABLES_OF_LEVELS if name in run.tables):
        for variable, level in table[["variable", "level"]].dropna().to_numpy():
            shown.setdefault(variable, set()).add(level)
    for column in run.manifest["audit"]["columns"]:
        if column["role"] == "subtype" and "subtypes" in run.tables:
            shown[column["name"]] = set(run.tables["subtypes"]["subtype"])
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
