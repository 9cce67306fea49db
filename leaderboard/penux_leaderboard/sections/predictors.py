"""How each leading predictor acts, how steady their ranking is, and how many are needed."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Folded, Picker, Section, Text
from penux_leaderboard.plots import (
    axes,
    axis,
    band,
    joined_points,
    names_axis,
    points,
    upright,
)
from penux_leaderboard.sections.shap import why_unexplained
from penux_leaderboard.standings import Standings

TAB = "Explanations"


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    explained = standings.by_pipeline("shap_importance")
    options = {name: list(_detail(run, name)) for name in explained}
    if any(options.values()):
        nothing = [Text("Too few held-out rows to say more.", "note")]
        shown = {name: blocks or nothing for name, blocks in options.items()}
        picker = Picker(shown, why_not=why_unexplained(standings))
        yield Section("How the leading predictors act", [picker], TAB, 550)
    if (curve := run.tables.get("predictor_curve")) is not None:
        why_not = "This takes many refits, so it is drawn for the best single pipeline alone."
        picker = Picker({curve["pipeline"].iloc[0]: [_predictor_curve(curve)]}, why_not=why_not)
        yield Section("How many predictors are needed", [picker], TAB, 560)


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
    title, numeric = f"Dependence on {feature}", bins["level"] == ""
    push, quartiles = axis(f"SHAP value ({scale})", zero=True), ("shap_q1", "shap_q3")
    if not numeric.any():
        traces = [upright(0), points("shap", "level", x_span=quartiles)]
        return Figure(title, bins, traces, axes(push, names_axis(list(bins["level"]), step=40)))
    caption = "".join(f"Where not recorded: {value:+.2f}." for value in bins["shap"][~numeric])
    traces = [band("value", *quartiles), *joined_points("value", "shap")]
    layout = axes(axis(feature), push)
    return Figure(title, bins[numeric], traces, layout, height=200, caption=caption)


def _ranks(ranks: pd.DataFrame) -> Figure:
    return Figure(
        "Rank in each fold",
        ranks,
        [points("rank", "feature", x_span=("best", "worst"))],
        axes(axis("Rank by mean absolute SHAP value"), names_axis(list(ranks["feature"]))),
        caption="The median, and the range from best to worst, among up to 100 leading predictors.",
    )


def _predictor_curve(curve: pd.DataFrame) -> Figure:
    across = axis("Predictors kept", log=True, format="d", ticks=list(curve["predictors"]))
    return Figure(
        "AUC against the number of predictors",
        curve,
        [band("predictors", "auc_low", "auc_high"), *joined_points("predictors", "auc")],
        axes(across, axis("AUC (95% CI)")),
        height=260,
        caption=(
            "Each training set ranks the predictors by its own SHAP values, refits on the top few "
            "with the same settings, and is scored on its held-out rows."
        ),
    )
