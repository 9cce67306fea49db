"""Wall times: against the plain Optuna script, of the default run, and of one prediction.

python benchmarks/speed.py [--cohorts NAME ...] [--earlier PENUX_BENCH]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

import cohorts
from measure import OUTCOME, PENUX_BENCH, PLAIN_SCRIPT, grouping, heading, penux, saved, show, timed

COHORTS = ["pbc", "alzheimers"]
DEFAULT_RUN = "nhefs"
MODELS = "logistic,random_forest,xgboost,lightgbm,catboost"
THROUGH_PYTHON = f"""
import sys, pandas, penux_bench
table = pandas.read_csv(sys.argv[1])
penux_bench.run(table, outcome="y", positive=1, folds_from="fold", models={MODELS!r},
                group="Patient" if "Patient" in table else None,
                imbalance="none", trials=20, explain=False, out=sys.argv[2])
"""
# In a new process, so that its imports count.
BUNDLE = """
import sys, time, penux_bench, penux_leaderboard.page
run = penux_bench.Run(sys.argv[1])
run.tables
start = time.perf_counter()
from penux_leaderboard.manuscript.files import write_files
write_files(run)
print(time.perf_counter() - start)
"""


def against_the_plain_script(names: list[str], scratch: Path) -> None:
    heading("Cohort", "Plain, s", "CLI, s", "Python, s", "Ratio", "Plain AUC", "Our AUC")
    rows = []
    for name in names:
        table = cohorts.load(name)
        file, roles = saved(table, scratch / f"{name}.csv"), [*OUTCOME, *grouping(table)]
        plain = timed(sys.executable, PLAIN_SCRIPT, file)
        flags = ["--models", MODELS, "--imbalance", "none", "--trials", 20, "--no-explain"]
        ours, aucs = penux(file, scratch / name, *roles, "--folds-from", "fold", *flags)
        python = timed(sys.executable, "-c", THROUGH_PYTHON, file, scratch / f"{name}-python")
        theirs = {f"{model}+none": auc for model, auc in plain.json["auc"].items()}
        mean_aucs = np.mean(list(theirs.values())), aucs[list(theirs)].mean()
        rows.append((plain.seconds, ours.seconds, python.seconds, *mean_aucs))
        _show(name, *rows[-1])
    columns = np.transpose(rows)
    _show("**Sum, or mean AUC**", *columns[:3].sum(axis=1), *columns[3:].mean(axis=1))


def _show(name: str, plain: float, cli: float, python: float, *aucs: float) -> None:
    seconds = (f"{value:.1f}" for value in (plain, cli, python, plain / cli))
    show(name, *seconds, *(f"{auc:.3f}" for auc in aucs))


def default_run(earlier: Path | None, scratch: Path) -> None:
    table, run = cohorts.load(DEFAULT_RUN).drop(columns="fold"), scratch / "two"
    file, patient = saved(table, scratch / "default.csv"), saved(table[:1], scratch / "patient.csv")
    two, aucs = penux(file, run, *OUTCOME, "--jobs", 2)
    heading(f"Default run on `{DEFAULT_RUN}`", "Seconds", "Ratio")
    show("Two workers", f"{two.seconds:.1f}", "")

    if earlier:
        flags = *OUTCOME, "--jobs", 2, "--out", scratch / "earlier"
        seconds = timed(earlier, "run", file, *flags).seconds
        show("The earlier version, two workers", f"{seconds:.1f}", f"{seconds / two.seconds:.2f}")
    commands = {
        "`predict`, one row": ("predict", run, patient, "--out", scratch / "risk.csv"),
        "`predict --interval`, the first time": (
            *("predict", run, patient, "--interval"),
            *("--out", scratch / "range.csv"),
        ),
        "`report`": ("report", run),
        "`--help`": ("--help",),
    }
    for label, words in commands.items():
        show(label, f"{timed(PENUX_BENCH, *words).seconds:.2f}", "")
    show("The submission bundle", f"{timed(sys.executable, '-c', BUNDLE, run).json:.2f}", "")
    print(f"\nThe page has {(run / 'leaderboard.html').stat().st_size / 1e6:.2f} MB.")
    print(f"AUC: auto {aucs['auto']:.3f}, ensemble {aucs['ensemble']:.3f}, top {aucs.max():.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", nargs="*", default=COHORTS, help="none skips the plain script")
    parser.add_argument("--earlier", type=Path, help="the penux-bench command of another version")
    parser.add_argument("--no-default-run", action="store_true", help="only the plain script")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.cohorts:
            against_the_plain_script(given.cohorts, Path(folder))
        if not given.no_default_run:
            default_run(given.earlier, Path(folder))
