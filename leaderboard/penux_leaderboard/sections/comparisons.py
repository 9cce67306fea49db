"""Each AUC with its interval, and paired differences from the reference and the top row."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Cell, Figure, Folded, Picker, Section, Table, Text
from penux_leaderboard.contrasts import contrasts
from penux_leaderboard.decisions import multiplicity
from penux_leaderboard.figures.forests import pipelines_forest
from penux_leaderboard.plots import (
    BLUE,
    GREY,
    VERMILION,
    axes,
    axis,
    forest,
    names_axis,
    upright,
)
from penux_leaderboard.standings import Standings, as_title, in_prose, records
from penux_leaderboard.wording import interval, number, p_value

TAB = "Comparisons"
VERDICTS = {
    "better": (VERMILION, "triangle-right"),
    "tied": (BLUE, "circle"),
    "worse": (GREY, "triangle-left"),
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if not standings.has_rivals:
        return
    ranking = replace(
        pipelines_forest(standings, standings.detailed), shortlist=standings.shortlist
    )
    yield Section("How the pipelines rank", [ranking], TAB, 100)
    yield from contrasts(run, standings, TAB)
    if (comparisons := standings.shortened("comparisons")) is None:
        return
    titles = {"reference": "the reference", "leader": "the top row"}
    options = {
        f"{titles[against]}, {in_prose(name)}": _differences(table, standings)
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


def _differences(table: pd.DataFrame, standings: Standings) -> list[Block]:
    data = table.rename(columns={"low": "difference_low", "high": "difference_high"})
    traces = [
        forest("pipeline", "difference", *look, name=name.capitalize(), where={"verdict": name})
        for name, look in VERDICTS.items()
    ]
    layout = axes(axis("Difference in AUC (95% CI)"), names_axis(list(data["pipeline"])))
    rows: list[dict[str, Cell | str]] = [
        {
            "Pipeline": as_title(row["pipeline"]),
            "Difference": Cell(number(row["difference"], 3, "+"), value=row["difference"]),
            "95% interval": Cell(interval(row["low"], row["high"], 3, "+"), value=row["low"]),
            "Joint interval": Cell(
                interval(row["joint_low"], row["joint_high"], 3, "+"), value=row["joint_low"]
            ),
            "P": p_value(row["p"]),
            "Corrected P": p_value(row["p_adjusted"]),
            "Verdict": Cell(row["verdict"], standings.main_test if row["prespecified"] else ""),
        }
        for row in records(table)
    ]
    joint = "The joint intervals are wide enough to hold for all the corrected comparisons at once."
    return [
        Figure(
            "Paired differences with 95% intervals",
            data,
            [upright(0), *traces],
            layout,
            shortlist=standings.shortlist,
        ),
        Folded("The differences and their P values", [Table(rows, sortable=True, caption=joint)]),
    ]
