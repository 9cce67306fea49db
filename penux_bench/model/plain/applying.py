"""A plain model in the shape of a fitted pipeline, for the code that applies and explains one."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.plain.pipeline import PlainModel
from penux_bench.model.plain.sums import Sum
from penux_bench.model.preparation import Preparation
from penux_bench.plugin_api.model import Model, Shap


@dataclass(frozen=True)
class _Scorer:
    formula: Sum

    @property
    def coef_(self) -> list[float]:
        return self.formula.weights

    def decision_function(self, design: np.ndarray) -> np.ndarray:
        return self.formula.total(design)


class _Classifier(_Scorer):
    def predict_proba(self, design: np.ndarray) -> np.ndarray:
        risk = self.formula.output(design)
        return np.column_stack([1 - risk, risk])


def as_fitted(plain: PlainModel) -> FittedPipeline:
    """Its preparation has only `design` and `source`."""
    kind = _Scorer if plain.formula.scale == "score" else _Classifier
    return FittedPipeline(cast(Preparation, plain), kind(plain.formula))


def as_model(plain: PlainModel) -> Model:
    """With the shortcuts to SHAP values that its formula allows."""
    formula, trees = plain.formula, plain.formula.trees

    def terms(design: np.ndarray) -> np.ndarray:
        values = design.astype(float) * (formula.weights or 0)
        for curve in formula.curves:
            values[:, curve.column] += curve(design)
        return values

    def own_terms(fitted: Any, design: np.ndarray, background: np.ndarray) -> np.ndarray:
        return terms(design) - terms(background).mean(axis=0)

    additive = formula.curves and not trees and not formula.layers
    return Model(
        "formula",
        lambda params, seed: None,
        shap=Shap(own_terms, formula.scale) if additive else None,
        trees=lambda fitted: trees.listed() if trees else [],
    )
