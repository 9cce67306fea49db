"""The quick preset's ensemble against AutoGluon, on the same outer folds.

python benchmarks/accuracy.py PYTHON_WITH_AUTOGLUON [COHORT ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import cohorts
from measure import AUTOGLUON, OUTCOME, grouping, heading, penux, saved, show, timed

COHORTS = ["pbc", "alzheimers", "nhefs"]


def compare(python: str, name: str, scratch: Path) -> tuple[float, ...]:
    table = cohorts.load(name)
    predictors = saved(table.drop(columns="Patient", errors="ignore"), scratch / "predictors.csv")
    theirs = timed(python, AUTOGLUON, predictors)
    flags = [
        *OUTCOME,
        *grouping(table),
        "--folds-from",
        "fold",
        "--preset",
        "quick",
        "--no-explain",
    ]
    ours, aucs = penux(saved(table, scratch / f"{name}.csv"), scratch / name, *flags)
    return theirs.seconds, ours.seconds, theirs.json["auc"], aucs["ensemble"], aucs["auto"]


def _show(name: str, theirs: float, ours: float, *aucs: float) -> None:
    show(name, f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}", *(f"{a:.3f}" for a in aucs))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    heading("Cohort", "AutoGluon, s", "Ours, s", "Share", "AutoGluon AUC", "`ensemble`", "`auto`")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for cohort in sys.argv[2:] or COHORTS:
            rows.append(compare(sys.argv[1], cohort, Path(folder)))
            _show(cohort, *rows[-1])
    columns = np.transpose(rows)
    _show("**Sum, or mean AUC**", *columns[:2].sum(axis=1), *columns[2:].mean(axis=1))
