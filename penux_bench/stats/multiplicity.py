"""P values and margins that hold for a whole family of comparisons at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from penux_bench.stats.intervals import ALPHA

# A large family gets fewer draws, which bounds its time.
FEWEST_DRAWS, MOST_DRAWS, MOST_CELLS = 2_000, 20_000, 10_000_000
# Below this share of the terms, a difference is only rounding.
ROUNDING = 1e-12


class Joint(NamedTuple):
    p: np.ndarray
    alpha: float
    """The level at which each comparison's interval makes all of them hold together."""


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def gap_variances(covariance: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The variance of each `first` minus its `second`."""
    apart = covariance[first, first] + covariance[second, second]
    variance = apart - 2 * covariance[first, second]
    return np.where(variance > ROUNDING * apart, variance, 0.0)


def _null_estimates(covariance: np.ndarray, draws: int) -> np.ndarray:
    # The symmetric root is unique, so every machine makes the same draws of it.
    values, vectors = np.linalg.eigh(covariance)
    root = (vectors * np.sqrt(values.clip(0))) @ vectors.T
    return root @ np.random.default_rng(0).standard_normal((len(root), draws))


def max_t(p: np.ndarray, covariance: np.ndarray, first: np.ndarray, second: np.ndarray) -> Joint:
    """Westfall and Young's step-down, for the `p` of each estimate `first` against its `second`.

    Estimates that err together give fewer chances of a false call than Holm's method allows for.
    """
    errors = np.sqrt(gap_variances(covariance, first, second))
    scale = np.divide(1, errors, out=np.zeros(len(p)), where=errors > 0)
    draws = int(np.clip(MOST_CELLS // len(p), FEWEST_DRAWS, MOST_DRAWS))
    null, observed = _null_estimates(covariance, draws), -ndtri(p / 2)
    weakest_first = np.argsort(observed, kind="stable")
    largest, reached = np.zeros(draws), np.empty(len(p))
    for pair in weakest_first:
        by_chance = np.abs(null[first[pair]] - null[second[pair]]) * scale[pair]
        np.maximum(largest, by_chance, out=largest)
        reached[pair] = np.count_nonzero(largest >= observed[pair])
    strongest_first = weakest_first[::-1]
    reached[strongest_first] = np.maximum.accumulate(reached[strongest_first])
    # The exact answers lie within these bounds, which also serve where the draws are too coarse.
    alpha = np.clip(2 * ndtr(-np.quantile(largest, 1 - ALPHA)), ALPHA / len(p), ALPHA)
    return Joint(np.clip((reached + 1) / (draws + 1), p, holm(p)), float(alpha))
