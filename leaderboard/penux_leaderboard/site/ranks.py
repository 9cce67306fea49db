"""Mean ranks, with Friedman's test and Nemenyi's critical difference (Demšar, 2006)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2, studentized_range

from penux_bench.stats.intervals import ALPHA

FEWEST_COHORTS = 5


@dataclass(frozen=True)
class Ranks:
    table: pd.DataFrame
    """`pipeline`, `mean_rank` and `mean_auc`, best first."""
    cohorts: int
    p: float
    critical_difference: float
    """NaN, like `p`, with too few cohorts for a test."""

    def groups(self) -> list[tuple[float, float]]:
        """The spans of mean rank within which no two pipelines can be told apart."""
        ranks = self.table["mean_rank"].to_numpy()
        if self.p >= ALPHA:
            return [(ranks[0], ranks[-1])]
        ends = ranks.searchsorted(ranks + self.critical_difference) - 1
        new = np.diff(ends, prepend=-1) > 0
        return [(ranks[at], ranks[end]) for at, end in enumerate(ends) if new[at] and end > at]


def mean_ranks(aucs: pd.DataFrame) -> Ranks | None:
    """`aucs` is pipelines by cohorts. Only a pipeline that finished in every cohort is ranked."""
    aucs = aucs.dropna()
    methods, cohorts = aucs.shape
    if min(methods, cohorts) < 2:
        return None
    ranks = aucs.round(12).rank(ascending=False)
    table = pd.DataFrame({"mean_rank": ranks.mean(axis=1), "mean_auc": aucs.mean(axis=1)})
    table = table.rename_axis("pipeline").reset_index().sort_values("mean_rank", kind="stable")
    if cohorts < FEWEST_COHORTS:
        return Ranks(table, cohorts, np.nan, np.nan)
    # This form of Friedman's statistic allows for ties, and for as few as two pipelines.
    centred = ranks.to_numpy() - (methods + 1) / 2
    statistic = (methods - 1) * (centred.sum(axis=1) ** 2).sum() / ((centred**2).sum() or 1)
    q = studentized_range.ppf(1 - ALPHA, methods, np.inf) / np.sqrt(2)
    difference = q * np.sqrt(methods * (methods + 1) / (6 * cohorts))
    return Ranks(table, cohorts, float(chi2.sf(statistic, methods - 1)), float(difference))
