"""Develop models on small draws from large cohorts, and test them on the patients left over.

    python benchmarks/truth.py --out FOLDER [--autogluon PYTHON] [-- FLAGS OF penux-bench run]

Repeat the command to resume it, or to add draws. docs/measurements.md has the results.
"""

import argparse
import sys
from contextlib import closing
from itertools import product
from pathlib import Path

import pandas as pd

from penux_bench.errors import InputError, RunFailed
from penux_bench.execute.pool import Pool
from truth_autogluon import AutoGluon
from truth_draws import draw, large_cohorts
from truth_ours import Ours
from truth_records import records
from truth_report import report
from truth_store import kept


def arguments(words: list[str] | None) -> argparse.Namespace:
    names = list(large_cohorts())
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--out", type=Path, required=True, help="keeps each draw's results")
    add("--preset", nargs="+", default=["standard"], help="several are compared with the first")
    add("--cohorts", nargs="+", default=names, choices=names, metavar="NAME")
    add("--no-reserved", action="store_true", help="leave them out, as choosing a default must")
    add("--draws", type=int, default=2, help="of each cohort")
    add("--first", type=int, default=0, help="the first draw's number")
    add("--seed", type=int, default=0)
    add("--also", nargs="+", default=[], metavar="MODEL", help="more locked models to score")
    add("--autogluon", metavar="PYTHON", help="the Python of an environment that has AutoGluon")
    add("--stored", action="store_true", help="fit nothing, and report the draws that are done")
    add("flags", nargs="*", help="after --, for every run")
    return parser.parse_args(words)


def measure(given: argparse.Namespace, pool: Pool) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The models, their intervals, and the runs that failed."""
    known = large_cohorts()
    cohorts = [known[n] for n in given.cohorts if not (given.no_reserved and known[n].reserved)]
    peer = AutoGluon(given.autogluon) if given.autogluon else None
    models, intervals, failures = [], [], []
    # Every cohort gets a draw before any gets another, so that a stopped benchmark is balanced.
    for number, dataset in product(range(given.first, given.first + given.draws), cohorts):
        drawn = draw(dataset, number, given.seed)
        theirs = peer and kept(given.out / "autogluon", drawn, peer, fit=not given.stored)
        for preset in given.preset:
            name = f"{dataset.name}, draw {number}, {preset}"
            method = Ours(pool, ("--preset", preset, *given.flags), tuple(given.also))
            try:
                ours = kept(given.out / "ours", drawn, method, fit=not given.stored)
            except (InputError, RunFailed) as error:
                failures.append(f"{name}: {error}")
                continue
            if ours:
                print(name, file=sys.stderr)
                for table, new in zip(
                    (models, intervals), records(drawn, ours, theirs), strict=True
                ):
                    table += [{"preset": preset} | record for record in new]
    return pd.DataFrame(models), pd.DataFrame(intervals), failures


def main(words: list[str] | None = None) -> None:
    given = arguments(words)
    with closing(Pool({"jobs": 1})) as pool:
        models, intervals, failures = measure(given, pool)
    if len(models):
        models.to_csv(given.out / "models.csv", index=False)
        intervals.to_csv(given.out / "intervals.csv", index=False)
        report(models, intervals)
    if failures:
        sys.exit("\n".join(["These runs failed, and are missing from the tables:", *failures]))
    if models.empty:
        sys.exit(f"{given.out} has no result for these cohorts, settings and code.")


if __name__ == "__main__":
    main()
