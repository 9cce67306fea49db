"""What each way of handling a rare event did to AUC, and to the risks before recalibration."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import (
    Block,
    Cell,
    Columns,
    Figure,
    Folded,
    Section,
    Table,
    Text,
)
from penux_leaderboard.names import step_in_words
from penux_leaderboard.plots import (
    Shade,
    axes,
    boxes,
    names_axis,
    points,
    share_axis,
    texts,
    upright,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import Row, estimate, figure_cell, number, percent

# Stretching the colours over a smaller span would make noise look like a pattern.
LEAST_COLOUR_SPAN = 0.1
MOST_RECIPES = 40
HEATMAP_SPAN = 480


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    board = run.leaderboard
    models = board[board["kind"] == "model"]
    if models["imbalance"].nunique() < 2 or not standings.ranked:
        return
    recipes = {row["pipeline"]: _recipe(row) for row in records(models)}
    shown = list(dict.fromkeys(recipes.values()))[:MOST_RECIPES]
    about = Text(
        "An imbalance handler makes a rare event weigh more in training. That may change how "
        "well patients are ranked, and it tends to inflate the predicted risks."
    )
    figures = [_heatmap(models.assign(model=list(recipes.values())), shown, standings)]
    blocks: list[Block] = []
    if (handlers := run.tables.get("handlers")) is not None:
        if handlers["raw_mean_risk"].notna().any():
            figures.append(
                _raw_risks(handlers.assign(model=handlers["pipeline"].map(recipes)), shown)
            )
        details = _details(handlers[handlers["pipeline"].isin(standings.detailed)])
        blocks = [_summary(handlers), Folded("Each pipeline’s figures", [details])]
    yield Section(
        "Did imbalance handling help?", [about, Columns(figures), *blocks], "Comparisons", 120
    )


def _recipe(row: Row) -> str:
    """The pipeline's name without its handler."""
    return str(row["pipeline"]).replace(f"+{row['imbalance']}", "", 1)


def _heatmap(models: pd.DataFrame, shown: list[str], standings: Standings) -> Figure:
    data = models.loc[models["model"].isin(shown), ["model", "imbalance", "status", "auc"]]
    labels = [number(r["auc"], 3) if r["status"] == "ok" else r["status"] for r in records(data)]
    top = data["auc"].max()
    bottom = min(data["auc"].min(), top - LEAST_COLOUR_SPAN)
    shade = Shade("auc", ["#F7FBFF", "#5AA9DC"], bottom, top)
    tiles = [
        boxes("imbalance", "model", shade=shade, where={"status": "ok"}),
        texts("imbalance", "model", "shown"),
    ]
    return Figure(
        "AUC by model and handler",
        data.assign(shown=labels),
        tiles,
        axes(names_axis(list(standings.plan["imbalance"]), top=True), names_axis(shown, step=28)),
        narrowest=HEATMAP_SPAN,
        caption=f"Darker is higher, from {number(bottom)} to {number(top)}.",
    )


def _raw_risks(handlers: pd.DataFrame, shown: list[str]) -> Figure:
    data = handlers[["model", "imbalance", "prevalence", "raw_mean_risk"]].dropna()
    shown = [name for name in shown if name in set(data["model"])]
    data = data[data["model"].isin(shown)]
    prevalence = handlers["prevalence"].iloc[0]
    return Figure(
        "Mean risk before recalibration",
        data,
        [upright(prevalence), points("raw_mean_risk", "model", split="imbalance")],
        axes(share_axis("Mean predicted risk", zero=True), names_axis(shown, step=28)),
        caption=f"The dotted line is the true event rate, {percent(prevalence, 1)}. "
        "Models that give no probability are left out.",
    )


def _calibration(row: Row) -> dict[str, Cell]:
    risk = row["raw_mean_risk"]
    return {
        "Mean risk": Cell(percent(risk, 1), value=None if pd.isna(risk) else risk),
        "Calibration slope": figure_cell(row.get("raw_calibration_slope"), 2),
        "Calibration intercept": figure_cell(row.get("raw_calibration_intercept"), 2),
        "Brier score": figure_cell(row.get("raw_brier"), 3),
    }


def _change(row: Row) -> Cell | str:
    return "–" if pd.isna(row["difference"]) else estimate(row, "difference", "+")


def _summary(handlers: pd.DataFrame) -> Table:
    effects = ["difference", *handlers.filter(regex="^raw_").columns]
    medians = handlers.groupby("imbalance", sort=False)[effects].median().reset_index()
    rows = [
        {"Handler": step_in_words(row["imbalance"]), "Change in AUC": _change(row)}
        | _calibration(row)
        for row in records(medians)
    ]
    caption = (
        "Medians over the models, before recalibration. The change is from the same model with no "
        f"handler. Ideal risks have a mean of {percent(handlers['prevalence'].iloc[0], 1)}, "
        "a slope of 1 and an intercept of 0."
    )
    return Table(rows, title="The typical effect of each handler", data=medians, caption=caption)


def _details(handlers: pd.DataFrame) -> Table:
    rows = [
        {
            "Pipeline": row["pipeline"],
            "AUC": figure_cell(row["auc"], 3),
            "Change in AUC": _change(row),
        }
        | _calibration(row)
        for row in records(handlers)
    ]
    caption = (
        "Risks are before recalibration, and undefined for a model that gives no probability. "
        "These 95% intervals are not corrected for the number of comparisons."
    )
    return Table(rows, title="Handler effects", data=handlers, sortable=True, caption=caption)
