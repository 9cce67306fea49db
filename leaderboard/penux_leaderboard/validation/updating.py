"""What recalibrating a locked model on a new cohort would gain."""

from collections.abc import Iterator

from penux_leaderboard.blocks import Block, Cell, Folded, Section, Table, Text
from penux_leaderboard.standings import records
from penux_leaderboard.validation.side_by_side import Cohorts
from penux_leaderboard.wording import Row, figure_cell, number, percent

LEAST_GAIN = 0.001
CAPTION = (
    "Brier scores: lower is better. Updates are scored by cross-validation within the cohort, and "
    "were not applied anywhere else. Under each is the new log-odds, from the locked log-odds L."
)


def sections(cohorts: Cohorts, tab: str, order: float) -> Iterator[Section]:
    if "recalibration" in cohorts.tables:
        picker = cohorts.picker(lambda pipeline: _blocks(cohorts, pipeline))
        yield Section("What would recalibration gain?", [picker], tab, order)


def _blocks(cohorts: Cohorts, pipeline: str) -> list[Block]:
    table = cohorts.part("recalibration", pipeline, list(cohorts.about))
    found = records(table)
    rows = [
        {
            "Cohort": row["cohort"],
            "Mean risk": Cell(
                percent(row["mean_risk"], 1), f"{percent(row['prevalence'], 1)} seen"
            ),
            "As locked": figure_cell(row["brier"], 4),
            "New intercept": _updated(row["brier_new_intercept"], row["intercept_alone"], "L"),
            "New slope too": _with_slope(row, cohorts.rows[row["cohort"], pipeline]),
        }
        for row in found
    ]
    said = " ".join(_gain(row) for row in found if row["cohort"] in cohorts.names)
    return [Text(said), Folded("The updates", [Table(rows, data=table, caption=CAPTION)])]


def _gain(row: Row) -> str:
    gain = 1 - min(row["brier_new_intercept"], row["brier_new_slope"]) / row["brier"]
    what = f"lower its Brier score by {percent(gain, 1)}" if gain > LEAST_GAIN else "gain nothing"
    return f"In {row['cohort']}, recalibrating the model would {what}."


def _with_slope(row: Row, metrics: Row) -> Cell:
    """Earlier versions stored a shrunken slope, which would read as a second calibration slope."""
    if (slope := number(row["slope"])) != number(metrics.get("calibration_slope")):
        return figure_cell(row["brier_new_slope"], 4)
    return _updated(row["brier_new_slope"], row["intercept"], f"{slope} L")


def _updated(brier: float, intercept: float, term: str) -> Cell:
    sign = "−" if intercept < 0 else "+"
    return Cell(number(brier, 4), f"{term} {sign} {number(abs(intercept))}", brier)
