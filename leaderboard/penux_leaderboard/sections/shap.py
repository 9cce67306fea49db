"""Which predictors each model leans on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Picker, Section, Text
from penux_leaderboard.plots import GREY, axes, axis, bars, col, names_axis, upright
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import count, listed

MOST_BARS = 15
SWARM_BINS = 60
# Blue to orange through a neutral middle, which no kind of colour blindness confuses.
LOW_TO_HIGH = [[0, "#0072B2"], [0.5, "#C9C3BD"], [1, "#D55E00"]]
METHODS = {
    "exact": "are exact, against the real training rows",
    "sampled": "are estimated by sampling the real training rows, so small ones are noisy",
    "paths": "are against the rows that the trees were grown on, with any resampling or weights",
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    importances, swarms = map(standings.by_pipeline, ("shap_importance", "shap_beeswarm"))
    options = {
        name: _explanation(importances[name], swarms.get(name))
        for name in sorted(importances, key=lambda name: name != standings.locked)
    }
    unexplained = standings.by_pipeline("learning_curve").keys() - importances.keys()
    facts = run.manifest["plan"].get("model_facts", {})
    declined: list[Block] = [
        Text(f"{model} has no SHAP values, as it predicts too slowly to sample them.")
        for model in sorted({standings.rows[name]["model"] for name in unexplained})
        if model in facts and not facts[model].get("sampled_shap", True)
    ]
    if options or declined:
        about = Text(
            "A SHAP value is how far one predictor pushed one patient’s prediction towards the "
            "event (positive) or away from it. It describes the model, not a cause, and correlated "
            "predictors share their credit."
        )
        blocks = (
            [about, Text(_what_is_shown(standings, list(options))), *declined, Picker(options)]
            if options
            else declined
        )
        yield Section("What drives the predictions?", blocks, "Explanations", 500)


def _what_is_shown(standings: Standings, explained: list[str]) -> str:
    how = (
        "its top row"
        if standings.locked_by_test_folds
        else "the one that did best on the inner folds and was locked, which may not be its top row"
    )
    text = f"One pipeline of each model is explained: {how}."
    if not standings.recommends_blend or standings.recommended in explained:
        return text
    members = standings.members(standings.recommended)
    if others := [name for name in members if name not in explained]:
        text += f" So the blend’s {listed(others, 8)} cannot be chosen here."
    return (
        f"The recommended blend has no SHAP values of its own, and each of its members "
        f"({listed(members, 8)}) may lean on other predictors. {text}"
    )


def _explanation(importance: pd.DataFrame, swarm: pd.DataFrame | None) -> list[Block]:
    [stated] = records(importance.head(1))
    scale = stated["scale"]
    names = list(importance["feature"][:MOST_BARS])
    height = 120 + 28 * len(names)
    figures = [
        Figure(
            "SHAP importance",
            importance,
            [bars("feature", "mean_abs_shap", first=MOST_BARS)],
            axes(axis(f"Mean |SHAP| ({scale})"), names_axis(names)),
            caption="The mean size of each predictor’s push, a category counting as one."
            + f" The CSV lists {len(importance)} predictors." * (len(importance) > MOST_BARS),
            height=height,
        )
    ]
    if swarm is not None:
        figures.append(_beeswarm(swarm, scale, height))
    note = (
        f"Values are on the model’s own {scale} scale, stretched like the risks by any "
        f"recalibration. They cover {count(stated['rows'], 'held-out record')}, and "
        f"{METHODS.get(stated['method'], 'are all 0')}."
    )
    return [Text(note), Columns(figures)]


def _heights(row: np.ndarray, shap: np.ndarray) -> np.ndarray:
    """Points with like values fan out above and below their row, as far as they are many."""
    bins = np.round(SWARM_BINS * (shap - shap.min()) / (np.ptp(shap) or 1))
    place = pd.Series(row).groupby(row * (SWARM_BINS + 1) + bins).cumcount().to_numpy()
    offset = (place + 1) // 2 * np.where(place % 2, 1, -1)
    widest = pd.Series(np.abs(offset)).groupby(row).transform("max").to_numpy()
    return np.round(row + 0.36 * offset / np.maximum(widest, 6), 2)


def _beeswarm(swarm: pd.DataFrame, scale: str, height: int) -> Figure:
    row, names = pd.factorize(swarm["feature"])
    data = swarm.assign(
        ranked=swarm["value_rank"].notna(), height=_heights(row, swarm["shap"].to_numpy())
    )
    key = {
        "tickvals": [0, 1],
        "ticktext": ["Low", "High"],
        "thickness": 8,
        "len": 0.5,
        "outlinewidth": 0,
    }
    coloured = {
        "color": col("value_rank"),
        "colorscale": LOW_TO_HIGH,
        "cmin": 0,
        "cmax": 1,
        "colorbar": key,
    }
    points = {"x": col("shap"), "y": col("height"), "mode": "markers", "hoverinfo": "skip"}
    traces = [
        points | {"where": {"ranked": True}, "marker": coloured | {"size": 4.5}},
        points
        | {
            "where": {"ranked": False},
            "marker": {"color": GREY, "size": 4.5, "symbol": "circle-open"},
        },
    ]
    down = names_axis(list(names), type="linear", tickvals=list(range(len(names))))
    return Figure(
        "SHAP beeswarm",
        data,
        traces,
        axes(axis(f"SHAP value ({scale})"), down, shapes=[upright(0)], showlegend=False),
        caption="Colour is the rank of the predictor’s value; of two categories, the later in the "
        "alphabet, as the cohort’s file spells them, is high. Hollow points are gaps or unordered "
        "categories. "
        "So that no patient can be traced, each row is shuffled on its own and its most extreme "
        "points are drawn in.",
        height=height,
    )
