"""Shapley values without sampling, for linear models, trees and plugins that give their own.

Each way is tried against the fitted model before it is believed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb
from typing import Any

import numpy as np

from penux_bench.model.estimators import gives_probability, output
from penux_bench.model.shap.sklearn_trees import sklearn_trees
from penux_bench.model.shap.trees import DEEPEST, groves
from penux_bench.plugin_api.formula import Tree
from penux_bench.plugin_api.model import Model, Shap
from penux_bench.stats.log_odds import logit

PROBED_ROWS = 40
PROBED_COLUMNS = 5
PROBES = 4
TOLERANCE = 1e-3
# Leaves times the background patterns that each is compared with, for one row.
MOST_COMPARISONS = 1_000_000
FEWEST_BACKGROUND_ROWS = 50


@dataclass(frozen=True)
class Shortcut:
    values: Callable[[np.ndarray], np.ndarray]
    """Takes rows of the design, and gives rows by players."""
    scale: str
    exact: bool
    linear: bool = False
    leaves: int = 0
    used: np.ndarray | None = None
    """The players that trees split on."""


def find_shortcut(
    estimator: Any, model: Model | None, background: np.ndarray, player: np.ndarray, effort: int = 1
) -> Shortcut | None:
    """`player` gives the player behind each column of the design. `effort` multiplies the work
    that a forest may take before it makes do with a sample of the background."""
    linear = _of_weights(estimator, background, player)
    if model and (shap := model.shap) and keeps_its_word(shap, estimator, background):

        def values(X: np.ndarray) -> np.ndarray:
            return _summed(shap.values(estimator, X.copy(), background.copy()), player)

        if linear and linear.scale == shap.scale:
            return replace(linear, values=values)
        # Where columns interact, the sum of their values is not their value as one player.
        return Shortcut(values, shap.scale, exact=len(player) == player.max() + 1)
    trees = model.trees(estimator) if model and model.trees else sklearn_trees(estimator)
    return linear or _of_trees(estimator, trees, background, player, effort * MOST_COMPARISONS)


def _of_weights(estimator: Any, background: np.ndarray, player: np.ndarray) -> Shortcut | None:
    weights, probe = np.ravel(getattr(estimator, "coef_", [])).astype(float), _probe(background)
    if len(weights) != len(player) or not (scale := _scale_of(estimator, probe, probe @ weights)):
        return None
    mean = background.mean(axis=0, dtype=float)
    return Shortcut(lambda X: _summed((X - mean) * weights, player), scale, True, linear=True)


def _of_trees(
    estimator: Any, trees: list[Tree], background: np.ndarray, player: np.ndarray, most: int
) -> Shortcut | None:
    if not trees:
        return None
    parts, probe = groves(trees, player), _probe(background)
    depth = np.concatenate([part.depth for part in parts])
    if depth.max() > DEEPEST:
        return None
    total = np.sum([part.total(probe) for part in parts], axis=0)
    if not (scale := _scale_of(estimator, probe, total)):
        return None
    count = len(background)
    while count > FEWEST_BACKGROUND_ROWS and np.minimum(2.0**depth, count).sum() > most:
        count = count * 4 // 5
    some = evenly(background, count)

    def values(X: np.ndarray) -> np.ndarray:
        return np.asarray(sum(part.values(X, some) for part in parts))

    used = np.unique(np.concatenate([part.path[part.path >= 0] for part in parts]))
    return Shortcut(values, scale, count == len(background), leaves=len(depth), used=used)


def _probe(background: np.ndarray) -> np.ndarray:
    return np.vstack([background[0], evenly(background, PROBED_ROWS), background[-1]])


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count`. Of rows that are in order of risk, this is a stratified sample."""
    count = min(count, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)]


def _summed(values: np.ndarray, player: np.ndarray) -> np.ndarray:
    order = np.argsort(player, kind="stable")
    firsts = np.flatnonzero(np.diff(player[order], prepend=-1))
    return np.add.reduceat(np.asarray(values, float)[:, order], firsts, axis=1)


def on_scale(given: np.ndarray, scale: str) -> np.ndarray:
    """A model's output on the scale of its shortcut."""
    return logit(given.clip(1e-15, 1 - 1e-15)) if scale == "log-odds" else given


def _measured(estimator: Any, rows: np.ndarray, scale: str) -> np.ndarray:
    """NaN where a probability is so near 0 or 1 that rounding has spoilt its log-odds."""
    if hasattr(estimator, "decision_function") and scale == "score":
        return np.asarray(estimator.decision_function(rows.copy()), float)
    given = output(estimator, rows)
    if scale != "log-odds" or not gives_probability(estimator):
        return given
    return np.where((given > 1e-9) & (given < 1 - 1e-3), on_scale(given, scale), np.nan)


def _scale_of(estimator: Any, rows: np.ndarray, total: np.ndarray) -> str | None:
    """The scale, if any, on which the model's output is `total` plus a constant."""
    scales = ["probability", "log-odds", "score"] if gives_probability(estimator) else ["score"]
    for scale in scales:
        gaps = _measured(estimator, rows, scale) - total
        gaps = gaps[~np.isnan(gaps)]
        if len(gaps) > 1 and np.ptp(gaps) <= TOLERANCE * np.ptp(total) + 1e-6:
            return scale
    return None


def coalitions(players: int) -> tuple[np.ndarray, np.ndarray]:
    """Every subset of the players, and the weight of its worth in each player's value."""
    sizes = np.array([comb(players - 1, count) for count in range(players)], float)
    inside = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
    others = inside.sum(axis=1, keepdims=True) - inside
    return inside, np.where(inside, 1, -1) / (players * sizes[others])


def keeps_its_word(shap: Shap, estimator: Any, background: np.ndarray) -> bool:
    """Whether a plugin's values start from the background's mean, and equal brute force for
    rows that differ in a few columns."""
    rows, everyone = evenly(background, PROBES), _measured(estimator, background, shap.scale)
    total = np.sum(shap.values(estimator, rows.copy(), background.copy()), axis=1)
    missed = evenly(everyone, PROBES) - everyone.mean() - total
    if (np.abs(missed) > TOLERANCE * (1 + everyone.std())).any():
        return False
    for start, end in zip(rows, rows[::-1], strict=True):
        alone = np.asarray(shap.values(estimator, end[None].copy(), start[None].copy()))
        moved = np.argsort(-np.abs(alone[0]))[:PROBED_COLUMNS]
        inside, weights = coalitions(len(moved))
        mixed = np.tile(start, (len(inside), 1))
        mixed[:, moved] = np.where(inside, end[moved], start[moved])
        worth, right = _measured(estimator, mixed, shap.scale), np.zeros(len(start))
        right[moved] = worth @ weights
        claimed = shap.values(estimator, mixed[-1:].copy(), start[None].copy())
        if (np.abs(claimed - right) > TOLERANCE * (1 + np.ptp(worth))).any():
            return False
    return True
