"""Approximate SHAP values for many rows, from one curve for each column."""

from collections.abc import Callable

import numpy as np

MIXED_CELLS = 1_200_000
MIXED_ROWS = (4000, 20_000)
EDGES = np.array([0.005, 0.015, 0.04, *np.linspace(0.1, 0.9, 11), 0.96, 0.985, 0.995])
SWEEPS = 3


def additive_values(
    predict: Callable[[np.ndarray], np.ndarray],
    design: np.ndarray,
    development: np.ndarray,
    player: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Fit the closest sum of curves to `predict`, and read each row's terms off them.

    The terms are the SHAP values of an additive model, and otherwise lack only interactions.
    `player` gives the predictor behind each column; the result has one column for each.
    """
    rng = np.random.default_rng(seed)
    count = int(np.clip(MIXED_CELLS // design.shape[1], *MIXED_ROWS))
    # Predictors are drawn independently, or one would get the credit for its correlates.
    donors = rng.integers(len(development), size=(count, player.max() + 1))
    mixed = np.take_along_axis(development, donors[:, player], axis=0)
    rest = predict(mixed)
    rest = rest - rest.mean()
    bins = [_bins(column) for column in mixed.T]
    curves = [np.zeros(place.max() + 1) for place in bins]
    for _ in range(SWEEPS):
        for place, curve in zip(bins, curves, strict=True):
            step = np.bincount(place, rest) / np.bincount(place)
            curve += step
            rest -= step[place]
    values = np.zeros((player.max() + 1, len(design)))
    for at, (place, curve) in enumerate(zip(bins, curves, strict=True)):
        centres = np.bincount(place, mixed[:, at]) / np.bincount(place)
        values[player[at]] += np.interp(design[:, at], centres, curve)
    return values.T


def _bins(column: np.ndarray) -> np.ndarray:
    """A common value, such as 0 in a yes/no column, gets a bin of its own."""
    edges = np.quantile(column, EDGES, method="lower")
    common = edges[1:][edges[1:] == edges[:-1]]
    place = edges.searchsorted(column) + common.searchsorted(column, "right")
    return np.unique(place, return_inverse=True)[1]
