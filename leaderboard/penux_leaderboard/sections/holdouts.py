"""A run's named hold-outs, beside its training figures."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Folded, Section, Text
from penux_leaderboard.sections._cohort_baselines import baseline_sections
from penux_leaderboard.validation import differences, updating
from penux_leaderboard.validation.side_by_side import Cohorts, auc_forest, auc_table, details
from penux_leaderboard.validation.summary import verdict_blocks
from penux_leaderboard.validation.verdict import RULE

TAB = "Hold-outs"


def sections(run: Run) -> Iterator[Section]:
    if "validation" not in run.tables:
        return
    cohorts = Cohorts(run)
    yield Section("Did it hold up?", [*verdict_blocks(run), auc_table(cohorts)], order=5)
    rule = Folded("How it was judged", [Text(RULE)])
    carried = [details(cohorts), auc_forest(cohorts), rule]
    yield Section("How well does it carry over?", carried, TAB, 90)
    yield from updating.sections(cohorts, TAB, 91)
    yield from differences.sections(cohorts, TAB, 92)
    yield from baseline_sections(run, TAB, 93)
