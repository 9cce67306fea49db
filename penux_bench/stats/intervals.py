"""Two-sided 95% intervals from an estimate and its variance or sample size.

The quantiles come from scipy.special, which loads much faster than scipy.stats or statsmodels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtri, stdtr, stdtrit

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


class Spread(NamedTuple):
    """The variance of an estimate, and the degrees of freedom behind that variance."""

    variance: float
    df: float = np.inf

    def margin(self, alpha: float = ALPHA) -> float:
        return float(stdtrit(self.df, 1 - alpha / 2) * np.sqrt(self.variance))

    @property
    def vanishes(self) -> bool:
        return not self.variance > 1e-24


class Gap(NamedTuple):
    """A paired difference."""

    value: float
    spread: Spread

    def limits(self, alpha: float = ALPHA, bound: float = 1.0) -> tuple[float, float]:
        margin = self.spread.margin(alpha)
        return max(self.value - margin, -bound), min(self.value + margin, bound)

    def columns(self, bound: float = 1.0) -> dict[str, float]:
        low, high = self.limits(bound=bound)
        return {"difference": self.value, "low": low, "high": high, "p": p_values([self])[0]}


def p_values(gaps: Sequence[Gap]) -> np.ndarray:
    value, variance, df = np.array([(gap.value, *gap.spread) for gap in gaps]).T
    return 2 * stdtr(df, -np.abs(value) / np.sqrt(variance))


def wilson(share: float, n: float) -> Estimate:
    pull = Z**2 / n
    centre = (share + pull / 2) / (1 + pull)
    margin = Z * np.sqrt((share * (1 - share) + pull / 4) / n) / (1 + pull)
    return Estimate(
        share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0
    )


def agresti_coull(share: float, n: float) -> Estimate:
    padded = n + Z**2
    centre = (share * n + Z**2 / 2) / padded
    margin = Z * float(np.sqrt(centre * (1 - centre) / padded))
    return Estimate(share, max(centre - margin, 0.0), min(centre + margin, 1.0))


def clopper_pearson(share: float, n: float) -> Estimate:
    hits, misses = share * n, (1 - share) * n
    low = betaincinv(hits, misses + 1, ALPHA / 2) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses else 1.0
    return Estimate(share, float(low), float(high))


def around(value: float, spread: Spread, bounds: tuple[float, float], size: float) -> Estimate:
    """An interval inside `bounds`, on the logit scale where both are finite.

    A sample with no variation (a perfect AUC, say) proves little, so a bounded metric then gets
    the widest spread that `size` observations allow, and an unbounded one gets no interval.
    """
    floor, ceiling = bounds
    span = ceiling - floor
    if np.isinf(span):
        margin = np.nan if spread.vanishes else spread.margin()
        return Estimate(value, *np.clip([value - margin, value + margin], floor, ceiling))
    share = min(max((value - floor) / span, 0.0), 1.0)
    if spread.vanishes or not 1e-12 < share < 1 - 1e-12:
        _, low, high = wilson(share, max(size, 1))
    else:
        margin = spread.margin() / (span * share * (1 - share))
        low, high = expit(logit(share) + np.array([-margin, margin]))
    return Estimate(value, float(floor + span * low), float(floor + span * high))
