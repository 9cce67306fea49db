"""How each leading predictor acts, how steady their ranking is, and how many are needed."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Folded, Picker, Section, Text
from penux_leaderboard.plots import (
    BLUE,
    axes,
    axis,
    band,
    col,
    line,
    names_axis,
    rows_height,
    whiskers,
)
from penux_leaderboard.standings import Standings

TAB = "Explanations"
STROKE = {"mode": "lines+markers", "line": {"color": BLUE}, "showlegend": False}


def sections(run: Run) -> Iterator[Section]:
    explained = Standings(run).by_pipeline("shap_importance")
    options = {name: list(_detail(run, name)) for name in explained}
    if any(options.values()):
        nothing = [Text("Too few held-out rows to say more.", "note")]
        picker = Picker({name: blocks or nothing for name, blocks in options.items()})
        yield Section("How the leading predictors act", [picker], TAB, 550)
    if (curve := run.tables.get("predictor_curve")) is not None:
        yield Section("How many predictors are needed", [_predictor_curve(curve)], TAB, 560)


def _detail(run: Run, pipeline: str) -> Iterator[Block]:
    def own(name: str) -> pd.DataFrame:
        table = run.tables.get(name, pd.DataFrame({"pipeline": []}))
        return table[table["pipeline"] == pipeline]

    if len(bins := own("shap_dependence")):
        scale = own("shap_importance")["scale"].iloc[0]
        figures = [
            _dependence(str(name), part, scale)
            for name, part in bins.groupby("feature", sort=False)
        ]
        about = (
            "Each point is the median SHAP value of a group of held-out rows, with its quartiles. "
            "Above zero, the value raises the model's risk. This describes the model, not a cause."
        )
        yield Text(about, "note")
        yield Columns(figures[:2])
        if rest := figures[2:]:
            pairs = [Columns(rest[start : start + 2]) for start in range(0, len(rest), 2)]
            yield Folded(f"More predictors ({len(rest)})", pairs)
    if len(ranks := own("shap_ranks")):
        yield Folded("Stability of the ranking across folds", [_ranks(ranks)])


def _dependence(feature: str, bins: pd.DataFrame, scale: str) -> Figure:
    numeric = bins["level"] == ""
    across, caption = axis(feature, type="category"), ""
    if numeric.any():
        across = axis(feature)
        traces = [*band("value", "shap_q1", "shap_q3"), line("value", "shap", **STROKE)]
        caption = "".join(f"Where not recorded: {value:+.2f}." for value in bins["shap"][~numeric])
        bins = bins[numeric]
    else:
        points = {"x": col("level"), "y": col("shap"), "mode": "markers"}
        spread = whiskers("shap", "shap_q1", "shap_q3")
        traces = [points | {"error_y": spread, "marker": {"color": BLUE, "size": 9}}]
    layout = axes(across, axis(f"SHAP value ({scale})", zeroline=True))
    return Figure(f"Dependence on {feature}", bins, traces, layout, height=280, caption=caption)


def _ranks(ranks: pd.DataFrame) -> Figure:
    points = {"x": col("rank"), "y": col("feature"), "mode": "markers"}
    style = {"error_x": whiskers("rank", "best", "worst"), "marker": {"color": BLUE, "size": 9}}
    return Figure(
        "Rank in each fold",
        ranks,
        [points | style],
        axes(axis("Rank by mean absolute SHAP value"), names_axis(list(ranks["feature"]))),
        height=rows_height(len(ranks)),
        caption="The median, and the range from best to worst, among up to 100 leading predictors.",
    )


def _predictor_curve(curve: pd.DataFrame) -> Figure:
    across = axis("Predictors kept", type="log", tickvals=list(curve["predictors"]))
    return Figure(
        f"AUC against the number of predictors: {curve['pipeline'].iloc[0]}",
        curve,
        [*band("predictors", "auc_low", "auc_high"), line("predictors", "auc", **STROKE)],
        axes(across, axis("AUC (95% CI)")),
        height=340,
        caption=(
            "Each training set ranks the predictors by its own SHAP values, refits on the top few "
            "with the same settings, and is scored on its held-out rows."
        ),
    )
