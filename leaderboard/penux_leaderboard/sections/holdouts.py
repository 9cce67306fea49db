"""A run's named hold-outs, beside its training figures."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Section
from penux_leaderboard.validation import differences
from penux_leaderboard.validation.side_by_side import Cohorts, auc_bars, auc_table, details

TAB = "Hold-outs"


def sections(run: Run) -> Iterator[Section]:
    if "validation" not in run.tables:
        return
    cohorts = Cohorts(run)
    yield Section("Training and hold-outs, side by side", [auc_table(cohorts)], order=5)
    yield Section("How well does it carry over?", [details(cohorts), auc_bars(cohorts)], TAB, 90)
    yield from differences.sections(cohorts, TAB, 91)
