"""Folders of format 1, whose disclosure rule counted rows. Today's is applied as far as it can be.

With `private/locked`, patients are counted again. Without it, the worst case is assumed: that all
the cohort's repeated rows belong to the patients in question.
"""

import hashlib
import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.audit.possible_keys import possible_patients
from penux_bench.data.cells.spelling import names_nobody
from penux_bench.data.cells.variables import Variable
from penux_bench.data.census import WITHHELD
from penux_bench.files import move, write_parquet
from penux_bench.notes import Note, notify
from penux_bench.phrases import listing
from penux_bench.results.description.baseline import NOT_RECORDED
from penux_bench.results.disclosure import shareable_manifest, shareable_tables
from penux_bench.results.former_decisions import former_settings
from penux_bench.results.ledger import Ledger
from penux_bench.stats.comparisons import HOLM
from penux_bench.stats.small_groups import (
    SMALLEST_CELL,
    SMALLEST_GROUP,
    Cells,
    can_summarise,
    capped,
    common_range,
    is_small,
)

ORIGINALS = "private/format-1"
# Its manifest lists no tables, and a user may keep a file of their own among them.
TABLES = """baseline calibration choices classes cohorts comparisons confusion correlations decision
epochs excluded fold_metrics gain gain_models handlers hyperparameters leaderboard learning_curve
leave_one_out left_out metrics odds_ratios overview pooled precision_recall predictor_curve problems
raw_calibration recalibration riley risk_distribution risk_ratios roc selection selection_sizes
selectors shap_beeswarm shap_dependence shap_importance shap_ranks shift spaces subgroups subtypes
target_sensitivity thresholds unseen validation validation_calibration validation_confusion
validation_roc validation_subgroups variable_auc variable_roc"""
_PAPER = re.compile(r"(baseline|performance|methods|tripod-ai)(-edited-\w+)?\.(docx|tex|txt)")
Tables = dict[str, pd.DataFrame]


def _table_names(path: Path) -> list[str]:
    found = (file.stem for file in (path / "tables").glob("*.parquet"))
    ours = {name for name in found if name in TABLES.split() or name.startswith("selector_")}
    return sorted({"leaderboard", *ours})


def take_over(path: Path) -> None:
    """Keep the shareable files of a format-1 folder under `private/`, and let them be replaced."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((path / "manifest.json").read_bytes())["format"] != 1:
            return
    if not (path / "leaderboard.csv").exists() or (path / ORIGINALS / "manifest.json").exists():
        return
    names = ["leaderboard.csv", "leaderboard.html", "validation.csv", "model-weights.json"]
    names += [f"tables/{name}.parquet" for name in _table_names(path)]
    for record in (*path.glob("manuscript/.written"), *path.glob("private/manuscript/.written")):
        unedited = record.read_text("ascii", "replace").split()
        for file in record.parent.glob("[a-z]*.*"):
            if file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest()[:8] in unedited:
                names.append(file.relative_to(path).as_posix())
    files = {name: (path / name).read_bytes() for name in names if (path / name).is_file()}
    Ledger(path).record(files)
    (path / "private").mkdir(mode=0o700, exist_ok=True)
    _put_away_edits(path)
    if (in_full := path / "private/baseline.parquet").exists():
        write_parquet(_without_gaps(pd.read_parquet(in_full)), in_full)
    # The manifest goes last, as the sign that the copy is whole.
    for name in (*files, "manifest.json"):
        (path / ORIGINALS / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path / name, path / ORIGINALS / name)


def _put_away_edits(path: Path) -> None:
    """An edited file still holds all that the former rule let through."""
    ledger = Ledger(path)
    files = (file for file in sorted(path.glob("manuscript/*")) if _PAPER.fullmatch(file.name))
    edited = [name for file in files if not ledger.is_ours(name := f"manuscript/{file.name}")]
    for name in edited:
        (path / ORIGINALS / name).parent.mkdir(parents=True, exist_ok=True)
        move(path / name, path / ORIGINALS / name)
    if edited:
        said = f"Moved your edited {listing(edited)} to {path / ORIGINALS}, since version 0.1"
        notify([f"{said} may have written a patient's name or rare label there."])


def manifest(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """How many patients had each of several outcome labels was not stored."""

    def side(labels: list[str]) -> list[str]:
        safe = (each if len(labels) == 1 or names_nobody(each) else WITHHELD for each in labels)
        return list(dict.fromkeys(safe))

    safe = shareable_manifest(stored)
    safe["tables"] = _table_names(path)
    if about := safe.get("validation"):
        remarks = [
            Note("inverted outcome" if "seems inverted" in text else "remark", text)._asdict()
            for text in about["notes"]
        ]
        event = " or ".join(side(about["event"].split(" or ")))
        safe["validation"] = about | {"event": event, "notes": remarks}
    if audit := safe.get("audit"):
        events, others = side(audit["event_values"]), side(audit["other_values"])
        notes = [note for note in audit["notes"] if not note.startswith("Counted as no event")]
        labels = {"event": " or ".join(events), "event_values": events, "other_values": others}
        safe["audit"] = audit | labels | {"notes": notes}
    for key in safe.keys() & {"settings", "given_settings"}:
        if positive := safe[key].get("positive"):
            safe[key] = safe[key] | {"positive": side(positive)}
        safe[key] = safe[key] | former_settings(stored["settings"])
    return safe


class _Recount:
    def __init__(self, path: Path, tables: Tables) -> None:
        sizes = tables.get("cohorts", tables["overview"])
        self.rows = int(sizes["n"].iloc[0])
        self.repeats = int((sizes["n"] - sizes["patients"]).max())
        self.columns: dict[str, tuple[np.ndarray, list[str] | None]] = {}
        with suppress(OSError, ValueError, LookupError):
            recipe = json.loads((path / "private/locked/recipe.json").read_bytes())
            rows = pd.read_parquet(path / "private/locked/development.parquet")
            self.y, patient = rows["y"].to_numpy(int), rows["patient"].to_numpy(int)
            self.columns = {
                column["name"]: (rows[f"x{at}"].to_numpy(float), column["levels"])
                for at, column in enumerate(recipe["columns"])
            }
            variables = (
                Variable(name, "category" if levels else "number", values, levels)
                for name, (values, levels) in self.columns.items()
            )
            self.patient = possible_patients(variables, patient)
            self.repeats = max(self.repeats, len(rows) - len(np.unique(self.patient)))

    def is_common(self, column: str, label: object, rows: float = 0) -> bool:
        """`rows` hold the label, as far as the table at hand says."""
        if not self.repeats or not isinstance(label, str) or label in ("", NOT_RECORDED):
            return True
        if column not in self.columns:
            return bool(rows - self.repeats >= SMALLEST_CELL)
        values, levels = self.columns[column]
        if levels and label in levels:
            holds = values == levels.index(label)
        elif not levels and names_nobody(label):
            holds = values == float(label)
        else:
            return True
        cells = Cells(holds, self.y, self.patient, 2).counts[1]
        return bool(cells.any() and not is_small(cells).any())

    def can_summarise(self, column: str, rows: float) -> bool:
        if not self.repeats or column not in self.columns:
            return not self.repeats or bool(rows - self.repeats >= SMALLEST_GROUP)
        values = self.columns[column][0]
        sides = ((self.y == side) & ~np.isnan(values) for side in (0, 1))
        return all(can_summarise(values[side], self.patient[side]) for side in sides)

    def is_usual(self, column: str, value: float, rows: float) -> bool:
        if np.isnan(value) or not self.repeats or column not in self.columns:
            return bool(np.isnan(value)) or self.can_summarise(column, rows)
        low, high = common_range(self.columns[column][0], self.patient)
        return float(f"{low:.3g}") <= value <= float(f"{high:.3g}")


def _without_gaps(baseline: pd.DataFrame) -> pd.DataFrame:
    """Gaps were listed as a level, and so counted in the other levels' shares."""
    return baseline[baseline["level"] != NOT_RECORDED]


def _baseline(table: pd.DataFrame, count: _Recount) -> pd.DataFrame:
    table = _without_gaps(table)
    safe = [
        count.is_common(row["variable"], row["level"], row["all"])
        if row["summary"] == "count"
        else row["summary"] == "withheld"
        or count.can_summarise(row["variable"], row["all_rows"] - row["missing"])
        for row in table.to_dict("records")
    ]
    unsafe = table["variable"].isin(table["variable"][~np.array(safe, bool)])
    kept = ["variable", "significant", "missing", "first_rows", "second_rows", "all_rows"]
    withheld = table.loc[unsafe, kept].drop_duplicates("variable").assign(summary="withheld")
    return pd.concat([table[~unsafe], withheld]).sort_index(kind="stable").reset_index(drop=True)


def tables(stored: Tables, path: Path) -> Tables:
    safe, count = shareable_tables(stored), _Recount(path, stored)

    def keep(name: str, is_safe: Any) -> None:
        if (table := safe.get(name)) is not None:
            rows = np.array([is_safe(row) for row in table.to_dict("records")], bool)
            safe[name] = table[rows].reset_index(drop=True)

    if (compared := safe.get("comparisons")) is not None:
        then = {"p_adjusted": compared["p_holm"], "correction": HOLM, "prespecified": False}
        safe["comparisons"] = compared.assign(**then)
    if count.repeats:
        # Whose the excluded rows were was not stored.
        safe.pop("excluded", None)
    for name in safe.keys() & {"baseline", "excluded"}:
        safe[name] = _baseline(safe[name], count)
    described = safe.get("baseline", pd.DataFrame(columns=["variable", "summary", "level", "all"]))
    withheld = set(described["variable"][described["summary"] == "withheld"])
    sizes = {(r["variable"], r["level"]): r["all"] for r in described.to_dict("records")}
    for name in ("variable_auc", "variable_roc"):
        keep(name, lambda row: row["variable"] not in withheld)
    keep(
        "odds_ratios",
        lambda row: (
            pd.notna(row["step"])
            or all(
                count.is_common(row["feature"], level, sizes.get((row["feature"], level), 0))
                for level in row["contrast"].split(" against ")
            )
        ),
    )
    keep(
        "shap_dependence",
        lambda row: (
            count.is_common(row["feature"], row["level"], row["rows"])
            and count.is_usual(row["feature"], row["value"], row["rows"])
        ),
    )
    keep("subtypes", lambda row: count.is_common("", row["subtype"], row["n"]))
    keep(
        "shift",
        lambda row: count.is_common(
            row["feature"], row["level"], row["development_share"] * count.rows
        ),
    )
    if (importance := safe.get("shap_importance")) is not None:
        # Only these built-in models' values were against real rows.
        is_linear = importance["pipeline"].str.match(r"(logistic|elastic_net|linear_svm)\+")
        by_paths = (importance["method"] == "exact") & ~is_linear
        safe["shap_importance"] = importance.assign(
            method=importance["method"].mask(by_paths, "paths")
        )
    if (swarm := safe.get("shap_beeswarm")) is not None:
        # The points' patients were not stored, so neighbours are taken to be one patient's.
        each = -(-count.rows // max(count.rows - count.repeats, 1))
        points = swarm.groupby(["pipeline", "feature"])["shap"]
        safe["shap_beeswarm"] = swarm.assign(
            shap=points.transform(
                lambda shap: capped(shap.to_numpy(), shap.to_numpy().argsort().argsort() // each)
            )
        )
    return {name: table for name, table in safe.items() if len(table)}
