"""Development's patients beside each later cohort's, for a validation and for named hold-outs."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Folded, Section, Table
from penux_leaderboard.manuscript.tables import SUPPRESSION, comparison_rows

CAPTION = f"Counts (%), mean ± SD, or median (quartiles). {SUPPRESSION}"


def baseline_sections(run: Run, tab: str, order: float) -> Iterator[Section]:
    """An export has no patients to describe, and its summaries are in the table of shifts."""
    if (table := run.tables.get("validation_baseline")) is None or run.is_of_export:
        return
    first, folds = run.tables["cohorts"]["cohort"].iloc[0], []
    for name, own in table.groupby("cohort", sort=False):
        rows = comparison_rows(own, {"first": first, "second": str(name)}, ks=False)
        shown = Table(rows, data=own, caption=CAPTION, unbroken=True)
        folds.append(Folded(f"Each predictor in {first} and in {name}", [shown]))
    yield Section("Baseline table", folds, tab, order)
