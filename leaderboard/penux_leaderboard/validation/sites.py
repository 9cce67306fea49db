"""Several cohorts or sites: the forest plot, and leave-one-cohort-out validation."""

from collections.abc import Iterator

from penux_leaderboard.blocks import Block, Cell, Picker, Section, Table, Text
from penux_leaderboard.figures.forests import cohorts_forest
from penux_leaderboard.standings import metric_labels, records
from penux_leaderboard.validation.side_by_side import Cohorts
from penux_leaderboard.wording import estimate, figure_cell

TAB = "Cohorts and sites"


def sections(cohorts: Cohorts) -> Iterator[Section]:
    if not cohorts.sites:
        return
    pooled = {row["pipeline"]: row for row in records(cohorts.tables.get("pooled"))}
    options = {name: _forest(cohorts, name, pooled.get(name)) for name in cohorts.pipelines}
    yield Section("Does it hold everywhere?", [Picker(options)], TAB, 60)
    if (table := cohorts.tables.get("leave_one_out")) is not None:
        rows: list[dict[str, Cell | str]] = [
            {
                "Left out": Cell(row["cohort"], cohorts.size(row["cohort"])),
                "Pipeline": row["pipeline"],
                "Training records": figure_cell(row["training_rows"]),
                "AUC as locked": estimate(cohorts.rows[row["cohort"], row["pipeline"]], "auc"),
                "AUC refitted": estimate(row, "auc"),
            }
            for row in sorted(records(table), key=lambda r: cohorts.pipelines.index(r["pipeline"]))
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
        | {labels[metric]: estimate(row, metric) for metric in shown if metric in labels}
        for row in rows
    ]
    return [cohorts_forest(rows, pooled), Table(table)]
