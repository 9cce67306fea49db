"""A scorecard: a few predictors, cut at round numbers, each band worth whole points."""

from operator import methodcaller
from typing import Any

import numpy as np

from penux_bench import Model, Shap


def points(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.points.scorecard import Scorecard

    return Scorecard(**params, random_state=seed)


def _shap(fitted: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    return fitted.point_ * (fitted.points(X) - fitted.points(background).mean(axis=0))


MODELS = [
    Model(
        "points",
        points,
        defaults={"most_predictors": 8},
        other_parameters=(),
        scaling="none",
        takes_weights=True,
        takes_sources=True,
        most_columns=300,
        cost=10,
        shap=Shap(_shap, "log-odds"),
        simple=True,
        formula=methodcaller("formula"),
        about="A points score with round cut points, distilled from a penalised logistic model",
    )
]
