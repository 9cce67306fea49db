"""Cut one column into a few bands, at round numbers."""

import numpy as np
from scipy.special import ndtr

MOST_BANDS = 5
FEWEST_ROWS = 10
# Each stretch of half an SD, by rank, offers its roundest number as a cut.
STRETCHES = ndtr(np.arange(-3.25, 3, 0.125) + np.array([[0], [0.5]]))
# 10, 5, 1, 0.5 and so on, down to the six digits that a float32 holds.
STEPS = np.outer(10.0 ** -np.arange(7), [10, 5]).ravel()[:-1]


def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct values, each row's place among them, and each one's share of the ranks.

    A spike in the middle is mostly filled gaps. It is levelled, or it would get a band of its own.
    """
    distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    if 0 < (spike := counts.argmax()) < len(counts) - 1:
        counts[spike] = np.delete(counts, spike).max()
    return distinct, which, counts / counts.sum()


def round_cuts(values: np.ndarray) -> np.ndarray:
    """In the values' own dtype, so that a value of exactly 2.1 is not below a cut at 2.1."""
    distinct, _, shares = ranked(values)
    low, high = distinct[shares.cumsum().searchsorted(STRETCHES)].astype(float)
    low, high = low[low < high, None], high[low < high, None]
    steps = 10 ** np.floor(np.log10(np.maximum(-low, high))) * STEPS.repeat(2)
    multiples = np.floor((low + high) / 2 / steps) + np.tile([0, 1], len(STEPS))
    offers = (multiples * steps).astype(values.dtype)
    inside = (low < offers) & (offers <= high)
    roundest = offers[np.arange(len(offers)), inside.argmax(axis=1)]
    # Adding 0 turns a cut at -0 into one at 0.
    return np.unique(roundest[inside.any(axis=1)]) + 0


def best_bands(
    values: np.ndarray, curve: np.ndarray, weights: np.ndarray, price: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cuts and heights of the steps that follow `curve` best, if each cut costs `price`."""
    cuts = round_cuts(values)
    place, ends = np.searchsorted(cuts, values, "right") + 1, len(cuts) + 2
    running = (np.bincount(place, each, ends).cumsum() for each in (None, weights, weights * curve))
    # From each edge to each later one.
    rows, mass, total = (each - each[:, None] for each in running)
    heights = total / np.maximum(mass, 1e-300)
    gain = np.where(rows >= FEWEST_ROWS, total * np.where(rows > 0, heights, 0) - price, -np.inf)
    best, before = [gain[0]], []
    for _ in range(MOST_BANDS - 1):
        longer = best[-1][:, None] + gain
        before.append(longer.argmax(axis=0))
        best.append(longer.max(axis=0))
    path = [ends - 1]
    for earlier in before[: np.argmax([each[-1] for each in best])][::-1]:
        path.append(earlier[path[-1]])
    edges = np.array([0, *path[::-1]])
    return cuts[edges[1:-1] - 1], heights[edges[:-1], edges[1:]]
