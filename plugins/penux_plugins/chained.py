"""Iterative imputation by chained ridge regressions."""

import numpy as np

from penux_bench import Filling

ROUNDS = 5
INPUTS = 12
MOST_COLUMNS = 500
MOST_ROWS = 5000
# In rows: it matters for a column that few patients have, and fades as they grow in number.
RIDGE = 10.0
TAIL, FEWEST_IN_TAIL = 0.01, 5


def _bounds(X: np.ndarray, medians: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Inside the tails, so that no outlier steers a regression and no extreme value is kept."""
    ordered, known = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
    tail = np.maximum(FEWEST_IN_TAIL - 1, TAIL * known).astype(int)
    low, high = (
        ordered[place.clip(0, len(X) - 1), np.arange(X.shape[1])]
        for place in (tail, known - 1 - tail)
    )
    enough = known > 2 * tail
    return np.where(enough, low, medians), np.where(enough, high, medians)


def _closest(Z: np.ndarray, columns: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """For each of `columns`, the others that go with it most. Gaps count against a pair."""
    likeness = np.abs(Z[:, columns].T @ Z[:, offered])
    likeness[columns[:, None] == offered] = -1
    return offered[np.argsort(-likeness, axis=1, kind="stable")[:, : min(INPUTS, len(offered) - 1)]]


def chained(X: np.ndarray, medians: np.ndarray, seed: int) -> Filling:
    """On a wide table the emptiest columns get a regression, on the fullest ones."""
    low, high = _bounds(X, medians)
    X = X[np.random.default_rng(seed).permutation(len(X))[:MOST_ROWS]].clip(low, high)
    gaps, start = np.isnan(X), medians.clip(low, high)
    varied = np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X))
    if len(varied) < 2:
        return Filling(medians)
    fullest_first = varied[np.argsort(gaps.sum(axis=0)[varied], kind="stable")]
    columns, offered = fullest_first[-MOST_COLUMNS:], fullest_first[:MOST_COLUMNS]
    centre, spread = start.copy(), np.ones(X.shape[1])
    centre[varied], spread[varied] = np.nanmean(X[:, varied], 0), np.nanstd(X[:, varied], 0)
    Z = np.asfortranarray((np.where(gaps, start, X) - centre) / spread)
    inputs = _closest(np.where(gaps, 0, Z), columns, offered)
    weights, intercepts = np.empty(inputs.shape), np.empty(len(columns))
    floor, ceiling = (low - centre) / spread, (high - centre) / spread
    ridge = RIDGE * np.eye(inputs.shape[1])
    # A column with no gap changes nothing, so its regression waits for the last round.
    changing = np.flatnonzero(gaps.any(axis=0)[columns]).tolist()
    for at in [*changing * (ROUNDS - 1), *range(len(columns))]:
        column, others = columns[at], Z[:, inputs[at]]
        empty = gaps[:, column]
        known, target = others[~empty], Z[~empty, column]
        known -= (middle := known.mean(axis=0))
        weights[at] = np.linalg.solve(known.T @ known + ridge, known.T @ target)
        intercepts[at] = -middle @ weights[at]
        guess = intercepts[at] + others[empty] @ weights[at]
        Z[empty, column] = guess.clip(floor[column], ceiling[column])
    weights *= spread[columns, None] / spread[inputs]
    intercepts = centre[columns] + spread[columns] * intercepts - (weights * centre[inputs]).sum(1)
    return Filling(start, ROUNDS, low, high, columns, intercepts, inputs, weights)
