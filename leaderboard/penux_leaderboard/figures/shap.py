"""SHAP values as a swarm of points."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from penux_leaderboard.blocks import Figure
from penux_leaderboard.plots import Shade, axes, axis, names_axis, points, upright

SWARM_BINS = 60
ROW_HEIGHT = 28
# Each is darker than the last, so the order survives grey and every kind of colour blindness.
LOW_TO_HIGH = Shade(
    "value_rank", ["#7CC4F0", "#9A6FA0", "#6E1300"], 0, 1, "Predictor’s value", ("Low", "High")
)


def _offsets(row: np.ndarray, shap: np.ndarray) -> np.ndarray:
    """Points with like values fan out above and below their row, as far as they are many."""
    bins = np.round(SWARM_BINS * (shap - shap.min()) / (np.ptp(shap) or 1))
    place = pd.Series(row).groupby(row * (SWARM_BINS + 1) + bins).cumcount().to_numpy()
    offset = (place + 1) // 2 * np.where(place % 2, 1, -1)
    widest = pd.Series(np.abs(offset)).groupby(row).transform("max").to_numpy()
    return np.round(0.36 * offset / np.maximum(widest, 6), 2) + 0.0


def beeswarm(swarm: pd.DataFrame, scale: str, high: Mapping[str, str] | None = None) -> Figure:
    """`high` is the level that counts as high, for predictors that have two."""
    row, names = pd.factorize(swarm["feature"])
    data = swarm.assign(
        ranked=swarm["value_rank"].notna(), offset=_offsets(row, swarm["shap"].to_numpy())
    )
    traces = [
        upright(0),
        *(
            points(
                "shap",
                "feature",
                where={"ranked": ranked},
                hollow=not ranked,
                shade=LOW_TO_HIGH,
                shift="offset",
                size=4.2,
            )
            for ranked in (False, True)
        ),
    ]
    ranked = set(data["feature"][data["ranked"]])
    labels = {name: f"{name}: {level}" for name, level in (high or {}).items() if name in ranked}
    pairs = ", or the category that is named" * bool(labels)
    if high is None:
        pairs = "; of two categories, the one that sorts later in the data is high"
    hollow = " Hollow points are missing values or unordered categories."
    return Figure(
        "SHAP beeswarm",
        data,
        traces,
        axes(
            axis(f"SHAP value ({scale})"), names_axis(list(names), labels=labels, step=ROW_HEIGHT)
        ),
        caption="Each point is a Shapley additive explanation (SHAP) value in a held-out record. "
        "To the right of zero, the predictor raised the predicted risk. Darker points have higher "
        f"values of the predictor{pairs}.{hollow * (not data['ranked'].all())} To protect privacy, "
        "the most extreme points are moved inwards.",
    )
