"""Coverage and averages. Their uncertainty counts cohorts, whose draws share patients."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

UPPER = 0.975
Z = stats.norm.ppf(UPPER)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def text(self, form: str) -> str:
        limits = "" if np.isnan(self.low) else f" ({self.low:{form}} to {self.high:{form}})"
        return f"{self.value:{form}}{limits}"


def judged(intervals: pd.DataFrame) -> pd.DataFrame:
    """Whether each interval held its truth. One that has no truth cannot be judged.

    `held` takes the leftover's value as exact, which counts its noise against the interval.
    `allowed` adds that noise to each arm in quadrature, so an exact interval scores 95%.
    """
    table = intervals.dropna(subset="truth")
    value, low, high, truth = (table[name] for name in ("value", "low", "high", "truth"))
    noise = Z * table["error"]
    wider = value - np.hypot(value - low, noise), value + np.hypot(high - value, noise)
    return table.assign(
        held=truth.between(low, high),
        allowed=truth.between(*wider),
        flattered=truth < wider[0],
        width=high - low,
    )


def mean(table: pd.DataFrame, values: pd.Series) -> Estimate:
    """Each cohort counts once, with Student's 95% interval over cohorts."""
    means = values.groupby(table["cohort"]).mean().dropna()
    margin = stats.t.ppf(UPPER, len(means) - 1) * means.sem()
    return Estimate(means.mean(), means.mean() - margin, means.mean() + margin)


def percent(table: pd.DataFrame, hits: pd.Series) -> Estimate:
    """Pooled, with Clopper-Pearson's interval on the size that the cohorts' spread implies.

    That size is at most the number of draws, since the models of one draw err together.
    """
    share = hits.astype(float).mean()
    totals = (hits.astype(float) - share).groupby(table["cohort"]).sum()
    if len(totals) < 2:
        return Estimate(100 * share, np.nan, np.nan)
    size = draws_in(table)
    if variance := len(totals) * totals.var() / len(hits) ** 2:
        few_cohorts = (Z / stats.t.ppf(UPPER, len(totals) - 1)) ** 2
        size = min(size, few_cohorts * share * (1 - share) / variance)
    yes, no = share * size, (1 - share) * size
    low = stats.beta.ppf(1 - UPPER, yes, no + 1) if yes else 0
    high = stats.beta.ppf(UPPER, yes + 1, no) if no else 1
    return Estimate(100 * share, 100 * low, 100 * high)


def draws_in(table: pd.DataFrame) -> int:
    return table.groupby(["cohort", "draw"]).ngroups
