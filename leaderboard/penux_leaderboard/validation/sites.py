"""Several cohorts or sites: the forest plot, and leave-one-cohort-out validation."""

from collections.abc import Iterator

from penux_leaderboard.blocks import Block, Cell, Section, Table, Text
from penux_leaderboard.figures.forests import cohorts_forest
from penux_leaderboard.standings import as_title, metric_labels, records
from penux_leaderboard.validation.judging import State, judge
from penux_leaderboard.validation.side_by_side import Cohorts
from penux_leaderboard.wording import Row, estimate, figure_cell

TAB = "Cohorts and sites"
HELD = {State.HELD: "Yes", State.SLIPPED: "Fell short", State.FAILED: "No"}


def sections(cohorts: Cohorts) -> Iterator[Section]:
    if not cohorts.sites:
        return
    pooled = {row["pipeline"]: row for row in records(cohorts.tables.get("pooled"))}
    picker = cohorts.picker(lambda name: _forest(cohorts, name, pooled.get(name)))
    yield Section("Does it hold everywhere?", [picker], TAB, 60)
    if (table := cohorts.tables.get("leave_one_out")) is not None:
        recommended = cohorts.standings.recommended
        rows: list[dict[str, Cell | str]] = [
            {
                "Left out": Cell(row["cohort"], cohorts.size(row["cohort"])),
                "Pipeline": as_title(cohorts.shown_as[row["pipeline"]]),
                "Training records": figure_cell(row["training_rows"]),
                "AUC as locked": estimate(cohorts.rows[row["cohort"], row["pipeline"]], "auc"),
                "AUC refitted": estimate(row, "auc"),
            }
            for row in sorted(records(table), key=lambda row: row["pipeline"] != recommended)
        ]
        about = Text(
            "Would more cohorts have helped? Here alone models are refitted: with their locked "
            "settings, on development and every new cohort but one, and then tested on that one."
        )
        yield Section("Leave one cohort out", [about, Table(rows, data=table)], TAB, 61)


def _forest(cohorts: Cohorts, pipeline: str, pooled: dict[str, float] | None) -> list[Block]:
    names = [cohorts.names[0], *cohorts.sites]
    rows = [cohorts.rows[name, pipeline] for name in names]
    labels = metric_labels(cohorts.tables)
    shown = ("auc", "sensitivity", "specificity", "calibration_intercept", "calibration_slope")
    table = [
        {"Cohort": Cell(row["cohort"], cohorts.size(row["cohort"]))}
        | {"Held up?": _held(cohorts, row, rows[0])}
        | {labels[metric]: estimate(row, metric) for metric in shown if metric in labels}
        for row in rows
    ]
    return [cohorts_forest(rows, pooled), Table(table)]


def _held(cohorts: Cohorts, row: Row, development: Row) -> str:
    if row is development:
        return ""
    found = judge(row, development, cohorts.about[row["cohort"]]["exploratory"])
    return HELD.get(found.overall, "Too few to tell")
