"""Each AUC with its interval, and paired differences from the reference and the top row."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Cell, Figure, Folded, Picker, Section, Table, Text
from penux_leaderboard.contrasts import contrasts
from penux_leaderboard.decisions import multiplicity
from penux_leaderboard.plots import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    axes,
    axis,
    forest,
    names_axis,
    rows_height,
    upright,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import interval, number, p_value

TAB = "Comparisons"
STANDINGS = {
    "Top row, or tied with it": (BLUE, "circle"),
    "Clearly lower AUC": (GREY, "circle-open"),
    "Clearly higher AUC": (GREEN, "triangle-right"),
    "Recommended": (VERMILION, "diamond"),
}
VERDICTS = {
    "better": (VERMILION, "triangle-right"),
    "tied": (BLUE, "circle"),
    "worse": (GREY, "triangle-left"),
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if not standings.has_rivals:
        return
    yield Section("How the pipelines rank", [_aucs(standings)], TAB, 100)
    yield from contrasts(run, standings, TAB)
    if (comparisons := standings.shortened("comparisons")) is None:
        return
    titles = {"reference": "the reference", "leader": "the top row"}
    options = {
        f"{titles[against]}, {name}": _differences(table)
        for against, name in standings.baselines.items()
        if len(table := comparisons[comparisons["against"] == against])
    }
    if not options:
        return
    about = Text(
        "Every pipeline was tested on the same patients, so a paired difference in AUC is more "
        f"precise than two overlapping intervals suggest. {multiplicity(run)} So an interval can "
        "miss zero and still be a tie."
    )
    yield Section("Are the differences real?", [about, Picker(options, "Compared with")], TAB, 110)


def _aucs(standings: Standings) -> Figure:
    board = standings.tables["leaderboard"]
    board = board[board["pipeline"].isin(standings.detailed) & board["rank"].notna()]
    tied, behind, ahead, recommended = STANDINGS
    apart = {"worse": behind, "better": ahead}
    verdicts = {name: row["verdict"] for name, row in standings.against("leader").items()}
    standing = [
        recommended if name == standings.recommended else apart.get(verdicts.get(name, ""), tied)
        for name in board["pipeline"]
    ]
    data = board[["pipeline", "auc", "auc_low", "auc_high"]].assign(standing=standing)
    traces = [
        forest("pipeline", "auc", *look, name=name, where={"standing": name})
        for name, look in STANDINGS.items()
    ]
    caption, guides = "", []
    if standings.reference:
        caption = f"The dotted line is the reference, {standings.reference}."
        guides = [upright(standings.rows[standings.reference]["auc"])]
    if not standings.by_auc:
        caption += f" Rows are in order of {standings.rank_by['label']}, but a tie is in AUC."
    layout = axes(axis("AUC"), names_axis(list(data["pipeline"])), shapes=guides)
    return Figure(
        "AUC with 95% intervals",
        data,
        traces,
        layout,
        caption=caption.strip(),
        height=rows_height(len(data)),
    )


def _differences(table: pd.DataFrame) -> list[Block]:
    data = table.rename(columns={"low": "difference_low", "high": "difference_high"})
    traces = [
        forest("pipeline", "difference", *look, name=name.capitalize(), where={"verdict": name})
        for name, look in VERDICTS.items()
    ]
    layout = axes(
        axis("Difference in AUC"),
        names_axis(list(data["pipeline"])),
        shapes=[upright(0)],
        showlegend=True,
    )
    rows = [
        {
            "Pipeline": row["pipeline"],
            "Difference": Cell(number(row["difference"], 3, "+"), value=row["difference"]),
            "95% interval": Cell(interval(row["low"], row["high"], 3, "+"), value=row["low"]),
            "Joint interval": Cell(
                interval(row["joint_low"], row["joint_high"], 3, "+"), value=row["joint_low"]
            ),
            "P": p_value(row["p"]),
            "Corrected P": p_value(row["p_adjusted"]),
            "Verdict": Cell(row["verdict"], "prespecified" if row["prespecified"] else ""),
        }
        for row in records(table)
    ]
    joint = "The joint intervals are wide enough to hold for all the corrected comparisons at once."
    return [
        Figure(
            "Paired differences with 95% intervals",
            data,
            traces,
            layout,
            height=rows_height(len(data)),
        ),
        Folded("The differences and their P values", [Table(rows, sortable=True, caption=joint)]),
    ]
