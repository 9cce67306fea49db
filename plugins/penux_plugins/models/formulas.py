"""The built-in models' fitted parameters, as formulas that need no library."""

from typing import Any

import numpy as np

from penux_bench import Curve, Formula, Layer, Tree
from penux_plugins.models.boosted_trees import catboost_trees, lightgbm_trees, xgboost_trees


def linear(fitted: Any) -> Formula:
    scale: Any = "log-odds" if hasattr(fitted, "predict_proba") else "score"
    return Formula(scale=scale, intercept=np.ravel(fitted.intercept_)[0], weights=fitted.coef_[0])


def naive_bayes(fitted: Any) -> Formula:
    """The difference between two normal log densities is a parabola in each column."""
    bayes = fitted.bayes_
    mean, variance = bayes.theta_.astype(float), bayes.var_.astype(float)
    powers = np.array([0 * mean, -2 * mean / variance, 1 / variance])
    parabolas = (powers[:, 0] - powers[:, 1]).T / 2
    curves = tuple(Curve(at, np.empty(0), each[None]) for at, each in enumerate(parabolas))
    at_zero = fitted.decision_function(np.zeros((1, len(curves))))[0]
    return Formula(scale="score", intercept=at_zero, curves=curves)


def decision_tree(fitted: Any) -> Formula:
    grown = fitted.tree_
    risks = grown.value[:, 0, 1]
    tree = Tree(grown.children_left, grown.children_right, grown.feature, grown.threshold, risks)
    return Formula(scale="probability", trees=(tree,))


def forest(fitted: Any) -> Formula:
    return Formula(scale="probability", trees=tuple(fitted.described()))


def xgboost(fitted: Any) -> Formula:
    base = float(fitted.intercept_[0])
    return Formula(intercept=np.log(base / (1 - base)), trees=tuple(xgboost_trees(fitted)))


def lightgbm(fitted: Any) -> Formula:
    return Formula(trees=tuple(lightgbm_trees(fitted)))


def catboost(fitted: Any) -> Formula:
    _, bias = fitted.booster_.get_scale_and_bias()
    return Formula(intercept=bias, trees=tuple(catboost_trees(fitted)))


def network(fitted: Any) -> Formula:
    activations = [fitted.activation] * (len(fitted.coefs_) - 1) + ["identity"]
    return Formula(layers=tuple(map(Layer, fitted.coefs_, fitted.intercepts_, activations)))
