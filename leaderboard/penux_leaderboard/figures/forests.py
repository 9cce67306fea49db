"""AUCs with their intervals: of pipelines, and of one model in several cohorts."""

from collections.abc import Sequence

import pandas as pd

from penux_leaderboard.blocks import Figure
from penux_leaderboard.plots import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    axes,
    axis,
    forest,
    names_axis,
    upright,
)
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, estimate, in_words, percent

AUC = ["auc", "auc_low", "auc_high"]
AUC_AXIS = axis("AUC (95% CI)")
POOLED = "Random-effects mean"
RECOMMENDED, TIED = "Recommended", "Not clearly below the highest"
APART = {"worse": "Clearly lower", "better": "Clearly higher"}


def pipelines_forest(standings: Standings, names: Sequence[str], lead: str = RECOMMENDED) -> Figure:
    """`lead` is the legend's word for the recommended row."""
    board = standings.tables["leaderboard"]
    board = board[board["pipeline"].isin(names) & board["rank"].notna()]
    verdicts = {name: row["verdict"] for name, row in standings.against("leader").items()}
    standing = [
        RECOMMENDED if name == standings.recommended else APART.get(verdicts.get(name, ""), TIED)
        for name in board["pipeline"]
    ]
    tied = TIED if standings.by_auc else "First, or tied with it"
    traces = [
        forest("pipeline", "auc", colour, symbol, name=name, where={"standing": key}, hollow=hollow)
        for key, name, colour, symbol, hollow in (
            (RECOMMENDED, lead, VERMILION, "diamond", False),
            (TIED, tied, BLUE, "circle", False),
            (APART["worse"], APART["worse"], GREY, "circle", True),
            (APART["better"], APART["better"], GREEN, "triangle-right", False),
        )
    ]
    caption = "Lines are 95% confidence intervals."
    if standings.reference:
        caption += f" The dotted line is the reference, {standings.reference}."
        traces.insert(0, upright(standings.rows[standings.reference]["auc"]))
    if not standings.by_auc:
        caption += f" Rows are in order of {standings.rank_by['label']}, but a tie is in AUC."
    data = board[["pipeline", *AUC]].assign(standing=standing)
    layout = axes(AUC_AXIS, names_axis(list(data["pipeline"])))
    return Figure("AUC with 95% intervals", data, traces, layout, caption=caption)


def cohorts_forest(rows: Sequence[Row], pooled: Row | None) -> Figure:
    """`rows` are one model's, with development's first."""
    data = pd.DataFrame(rows, columns=["cohort", "n", "events", *AUC])
    data = data.assign(kind=["before", *["new"] * (len(rows) - 1)])
    caption = "Lines are 95% confidence intervals, and the dotted line is chance."
    caption += " A cohort with one outcome only has no AUC." * bool(data["auc"].isna().any())
    if pooled:
        mean = pd.DataFrame([{**pooled, "cohort": POOLED, "kind": "mean"}], columns=data.columns)
        data = pd.concat([data, mean], ignore_index=True)
        caption += (
            f" The random-effects mean is {in_words(estimate(pooled, 'auc'))}, with I² = "
            f"{percent(pooled['i_squared'])}."
        )
    traces = [
        upright(0.5),
        forest("cohort", "auc", GREY, "square", where={"kind": "before"}),
        forest("cohort", "auc", where={"kind": "new"}),
        forest("cohort", "auc", VERMILION, "diamond", where={"kind": "mean"}),
    ]
    layout = axes(AUC_AXIS, names_axis(list(data["cohort"])))
    return Figure("Forest plot of AUC", data, traces, layout, caption=caption)


def carried_forest(table: pd.DataFrame, pipelines: Sequence[str], cohorts: Sequence[str]) -> Figure:
    """Each locked model's AUC in development and in each later cohort."""
    rows = table[table["cohort"].isin(cohorts) & table["pipeline"].isin(pipelines)]
    middle, apart = (len(cohorts) - 1) / 2, 0.7 / len(cohorts)
    offset = (rows["cohort"].map(list(cohorts).index) - middle) * apart
    return Figure(
        "AUC by cohort",
        rows[["cohort", "pipeline", *AUC]].assign(offset=offset),
        [upright(0.5), forest("pipeline", "auc", split="cohort", shift="offset", size=7)],
        axes(AUC_AXIS, names_axis(pipelines, step=6 + 11 * len(cohorts))),
        caption="Lines are 95% confidence intervals. The dotted line is chance.",
    )
