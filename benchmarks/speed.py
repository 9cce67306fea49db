"""Nested cross-validation against the plain Optuna script, and the default run on Guilin.

python benchmarks/speed.py [COHORT ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import cohorts
from measure import OUTCOME, PENUX_BENCH, YARDSTICKS, grouping, heading, penux, saved, show, timed

COHORTS = ["guilin", "post-ercp", "simulated-small", "simulated-extremes"]
MODELS = "logistic,random_forest,xgboost,lightgbm,catboost"
THROUGH_PYTHON = f"""
import sys, pandas, penux_bench
table = pandas.read_csv(sys.argv[1])
penux_bench.run(table, outcome="y", positive=1, folds_from="fold", models={MODELS!r},
                imbalance="none", trials=20, explain=False, out=sys.argv[2])
"""


def against_the_plain_script(names: list[str], scratch: Path) -> dict[str, float]:
    heading("Cohort", "Plain, s", "CLI, s", "Python, s", "Ratio", "Plain AUC", "Our AUC")
    rows = {}
    for name in names:
        table = cohorts.load(name)
        file, shared = saved(table, scratch / f"{name}.csv"), [*OUTCOME, *grouping(table)]
        plain = timed(
            sys.executable, YARDSTICKS / "plain_nested_cv.py", file, *shared, "--folds", "fold"
        )
        flags = ["--models", MODELS, "--imbalance", "none", "--trials", 20, "--no-explain"]
        ours, aucs = penux(file, scratch / name, *shared, "--folds-from", "fold", *flags)
        python = timed(sys.executable, "-c", THROUGH_PYTHON, file, scratch / f"{name}-python")
        theirs = plain.json["auc"]
        mean_aucs = np.mean(list(theirs.values())), aucs[list(theirs)].mean()
        rows[name] = (plain.seconds, ours.seconds, python.seconds, *mean_aucs)
        _show(name, *rows[name])
    columns = np.transpose(list(rows.values()))
    _show("**Sum, or mean AUC**", *columns[:3].sum(axis=1), *columns[3:].mean(axis=1))
    return {name: row[0] for name, row in rows.items()}


def _show(name: str, plain: float, cli: float, python: float, *aucs: float) -> None:
    seconds = (f"{value:.1f}" for value in (plain, cli, python, plain / cli))
    show(name, *seconds, *(f"{auc:.3f}" for auc in aucs))


def default_run(plain_seconds: float, scratch: Path) -> None:
    file = cohorts.SHARED / "cohorts/guilin/multiml.csv"
    flags = ["--outcome", "Diagnostic Result", "--positive", 0, "--group", "Patient"]
    two, aucs = penux(file, scratch / "two", *flags, "--jobs", 2)
    one, _ = penux(file, scratch / "one", *flags, "--jobs", 1)
    bare, _ = penux(file, scratch / "bare", *flags, "--jobs", 2, "--no-explain")
    heading("Default run on Guilin", "Seconds", "Ratio")
    show(
        "Two workers",
        f"{two.seconds:.1f}",
        f"{two.seconds / plain_seconds:.2f} of the plain script",
    )
    show("One worker", f"{one.seconds:.1f}", f"{one.seconds / two.seconds:.2f} times two workers")
    share = 1 - bare.seconds / two.seconds
    show("`--no-explain`", f"{bare.seconds:.1f}", f"explanations take {share:.2f} of the run")
    show("`report`", f"{timed(PENUX_BENCH, 'report', scratch / 'two').seconds:.1f}", "")
    show("`--help`", f"{timed(PENUX_BENCH, '--help').seconds:.2f}", "")
    print(f"\nAUC: auto {aucs['auto']:.3f}, ensemble {aucs['ensemble']:.3f}, top {aucs.max():.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        plain_times = against_the_plain_script(sys.argv[1:] or COHORTS, Path(folder))
        if "guilin" in plain_times:
            default_run(plain_times["guilin"], Path(folder))
