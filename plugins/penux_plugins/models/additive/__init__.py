"""Logistic regression with penalised splines."""

from operator import methodcaller
from typing import Any

import numpy as np

from penux_bench import Model, Path, Shap, Training


def additive(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.additive.classifier import Additive

    return Additive(**params)


def shrinkage_path(
    training: Training, params: dict[str, Any], seed: int, values: tuple[Any, ...], X: np.ndarray
) -> np.ndarray:
    model = additive(params, seed)
    return model.risks(X, model.fit_path(training.X, training.y, training.weights, values))


def _shap(fitted: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    return fitted.parts(X) - fitted.parts(background).mean(axis=0)


MODELS = [
    Model(
        "additive",
        additive,
        path=Path("shrinkage", (4.0, 2.0), shrinkage_path),
        other_parameters=("knots",),
        scaling="robust",
        takes_weights=True,
        most_columns=300,
        quick=True,
        cost=15,
        shap=Shap(_shap, "log-odds"),
        formula=methodcaller("formula"),
        about="Additive logistic regression",
        traits={"natural cubic splines, with penalties set by empirical Bayes": ()},
    )
]
