"""Performance within each subgroup and site."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import HEADLINE, Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Block, Cell, Figure, Folded, Picker, Section, Table, Text
from penux_leaderboard.contrasts import difference_cell
from penux_leaderboard.plots import (
    GREY,
    axes,
    axis,
    forest,
    names_axis,
    upright,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import estimate, figure_cell

SHOWN = (*HEADLINE, "calibration_intercept")


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    labels = {name: label for name, label in standings.labels().items() if name in SHOWN}
    options = {
        name: [
            block
            for variable, levels in table.groupby("variable", sort=False)
            for block in _variable(str(variable), levels, labels, standings.rows[name]["auc"])
        ]
        for name, table in standings.by_pipeline("subgroups").items()
    }
    for name, table in standings.by_pipeline("subgroup_comparisons").items():
        between = Folded("Differences between groups", [_differences(table, labels)])
        options.setdefault(name, []).append(between)
    if options:
        about = Text(
            "The same predictions and the same alert threshold, within each group. A group with "
            f"fewer than {FEWEST_EVENTS} patients of either outcome is exploratory, and a figure "
            "that needs an outcome which the group lacks is undefined. Some groups will differ by "
            "chance alone. The smallest are merged, to protect their patients."
        )
        yield Section("Does it work for everyone?", [about, Picker(options)], "Subgroups", 400)


def _differences(table: pd.DataFrame, labels: dict[str, str]) -> Table:
    rows: dict[tuple[str, str], dict[str, Cell | str]] = {}
    for row in records(table):
        pair = f"{row['variable']}: {row['level']} minus {row['baseline_level']}"
        first = Cell(pair, "exploratory" if row["exploratory"] else "")
        cells = rows.setdefault((row["variable"], row["level"]), {"Groups": first})
        cells[labels[row["metric"]]] = difference_cell(row, 3 if row["metric"] == "auc" else 2)
    caption = (
        "Each group minus the largest. The 95% intervals are not corrected for their number, so "
        "up to one in twenty will miss zero by chance."
    )
    return Table(list(rows.values()), title="Between groups", data=table, caption=caption)


def _variable(
    name: str, levels: pd.DataFrame, labels: dict[str, str], overall: float
) -> list[Block]:
    if len(levels) < 2:
        return [Text(f"By {name}: no two groups are large enough to show apart.")]
    rows = [
        {
            "Group": Cell(row["level"], "exploratory" if row["exploratory"] else ""),
            "Records": figure_cell(row["n"]),
            "Events": figure_cell(row["events"]),
        }
        | {label: estimate(row, metric) for metric, label in labels.items()}
        for row in records(levels)
    ]
    table = Table(rows, title=f"By {name}", data=levels, sortable=True)
    if levels["auc"].isna().all():
        return [table]
    traces = [
        upright(overall),
        forest("level", "auc", where={"exploratory": False}),
        forest("level", "auc", GREY, hollow=True, where={"exploratory": True}, name="Exploratory"),
    ]
    figure = Figure(
        f"AUC by {name}",
        levels,
        traces,
        axes(axis("AUC"), names_axis(list(levels["level"]))),
        caption="Lines are 95% intervals. The dotted line is the AUC of all groups together.",
    )
    return [table, figure]
