"""Shapley values of a curve over a sum of terms: a linear model, seen through its calibrator.

A set of players is worth the curve at the row's terms for them plus a background row's terms for
the others, averaged over the background. That is a function of one number, so it is tabulated.
"""

from collections.abc import Callable

import numpy as np

from penux_bench.model.shap.shortcuts import coalitions

MOST_ENUMERATED = 10
SAMPLED_SUBSETS = 600
# In log-odds. The steps are fine enough for the four decimals that are shown.
STEP = 0.02
REACH = 3000


def curved_values(
    terms: np.ndarray, background: np.ndarray, curve: Callable[[np.ndarray], np.ndarray], seed: int
) -> np.ndarray:
    """Both tables are rows by players. Past `MOST_ENUMERATED` players, orders are sampled."""
    ours, theirs = (np.ascontiguousarray(table.T) / STEP for table in (terms, background))
    ladder = curve(STEP * np.arange(-2 * REACH, 2 * REACH + 3))
    players, values = len(ours), np.zeros(ours.shape)

    def worth(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
        (rung, part), (low, share) = _rungs(own), _rungs(rest)
        first, spread = rung.min(), low - low.min()
        weights = np.bincount(np.append(spread, spread + 1), np.append(1 - share, share))
        table = np.correlate(ladder[first + low.min() : rung.max() + low.max() + 3], weights)
        return (table[rung - first] + part * np.diff(table)[rung - first]) / len(rest)

    if players <= MOST_ENUMERATED:
        for inside, weights in zip(*coalitions(players), strict=True):
            values += weights[:, None] * worth(inside @ ours, ~inside @ theirs)
        return values.T
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(players) for _ in range(max(1, SAMPLED_SUBSETS // (2 * players)))]
    for order in (*orders, *(order[::-1] for order in orders)):
        own, rest = np.zeros(len(terms)), theirs.sum(axis=0)
        before = worth(own, rest)
        for player in order:
            own, rest = own + ours[player], rest - theirs[player]
            after = worth(own, rest)
            values[player] += after - before
            before = after
    return values.T / (2 * len(orders))


def _rungs(steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole steps from the bottom of the reach, and the part of a step left over."""
    height = steps.clip(-REACH, REACH) + REACH
    rung = height.astype(int)
    return rung, height - rung
