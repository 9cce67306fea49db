"""Two-sided tests between two groups, for the baseline table and for univariate screening."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

NORMALITY_ALPHA = 0.05
# Shapiro-Wilk's P value is tabulated up to here.
MOST_SHAPIRO_ROWS = 5000
FEWEST_EXPECTED = 5
T_TEST, MANN_WHITNEY = "Welch's t", "Mann-Whitney"


class Tested(NamedTuple):
    test: np.ndarray
    p: np.ndarray


def rank_sum_p(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each column, with corrections for ties and continuity."""
    from scipy.stats import mannwhitneyu

    return mannwhitneyu(first, second, method="asymptotic").pvalue


def _expected(counts: np.ndarray) -> np.ndarray:
    levels, groups = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2, keepdims=True)
    return levels * groups / levels.sum(axis=-2, keepdims=True)


def chi_squared_p(counts: np.ndarray) -> np.ndarray:
    """Pearson's test of tables of levels by two groups, on the last two axes."""
    expected = _expected(counts)
    statistic = (np.square(counts - expected) / np.maximum(expected, 1e-300)).sum(axis=(-2, -1))
    return chdtrc(np.maximum(np.count_nonzero(counts.sum(axis=-1), axis=-1) - 1, 1), statistic)


def count_test(counts: np.ndarray) -> tuple[str, float]:
    """Chi-squared for a table of levels by two groups, or Fisher's test for a sparse 2 by 2."""
    from scipy.stats import fisher_exact

    counts = counts[counts.any(axis=1)]
    if len(counts) < 2 or not counts.any(axis=0).all():
        return "", np.nan
    if len(counts) == 2 and _expected(counts).min() < FEWEST_EXPECTED:
        return "Fisher's exact", float(fisher_exact(counts).pvalue)
    return "Chi-squared", float(chi_squared_p(counts))


def _looks_normal(values: np.ndarray) -> bool:
    from scipy.stats import shapiro

    if len(values) < 3 or not np.ptp(values):
        return False
    thinned = values[:: -(-len(values) // MOST_SHAPIRO_ROWS)]
    return bool(shapiro(thinned).pvalue >= NORMALITY_ALPHA)


def group_tests(first: np.ndarray, second: np.ndarray, near: float | None = None) -> Tested:
    """For each column of two tables with no gaps: a test of counts if it has two values, Welch's
    t-test if both groups pass Shapiro-Wilk, and otherwise Mann-Whitney.

    `near` saves time in screening: normality is checked only where it decides whether P < `near`.
    """
    from scipy.stats import ttest_ind

    both = np.vstack([first, second])
    high = both == both.max(axis=0)
    two_valued = (high | (both == both.min(axis=0))).all(axis=0)
    test = np.full(both.shape[1], MANN_WHITNEY, object)
    p, welch = rank_sum_p(first, second), ttest_ind(first, second, equal_var=False).pvalue
    undecided = ~two_valued if near is None else ~two_valued & ((p < near) != (welch < near))
    for j in np.flatnonzero(undecided):
        if _looks_normal(first[:, j]) and _looks_normal(second[:, j]):
            test[j], p[j] = T_TEST, welch[j]
    for j in np.flatnonzero(two_valued):
        sides = np.split(high[:, j], [len(first)])
        test[j], p[j] = count_test(np.transpose([np.bincount(s, minlength=2) for s in sides]))
    return Tested(test, p)


def kolmogorov_smirnov_p(first: np.ndarray, second: np.ndarray) -> float:
    """Exact up to 10,000 values a group. Ties make it conservative."""
    from scipy.stats import ks_2samp

    return float(ks_2samp(first, second).pvalue)
