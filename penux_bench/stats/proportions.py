"""Shares such as sensitivity: pooled over folds, with intervals on an effective sample size."""

from typing import NamedTuple

import numpy as np

from penux_bench.plugin_api.metric import Counts
from penux_bench.stats.auc import alerts_at
from penux_bench.stats.intervals import (
    UNDEFINED,
    Estimate,
    Spread,
    Z,
    agresti_coull,
    clopper_pearson,
    wilson,
)
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.variance import NONE, clustered_variance, fold_scatter, scatter, total_spread

# The event and the alert in each cell of a confusion table: TP, FP, FN, TN.
CELLS = np.array([True, False, True, False]), np.array([True, True, False, False])
# The share of `Predicted.slack` that is one standard deviation of a refit, found by simulation.
REFIT = 0.35
# With fewer hits or misses than this, only the exact interval holds after refitting.
FEWEST_FOR_APPROXIMATION = 10


class Share(NamedTuple):
    value: float
    size: float
    """The number of independent trials that would be as informative."""
    frozen: bool
    possible: tuple[float, ...] = ()
    """Values that the interval must reach."""

    def estimate(self) -> Estimate:
        if not self.size:
            return UNDEFINED
        is_sparse = min(self.value, 1 - self.value) * self.size < FEWEST_FOR_APPROXIMATION
        method = wilson if self.frozen else clopper_pearson if is_sparse else agresti_coull
        _, *ends = method(self.value, self.size)
        ends += self.possible
        return Estimate(self.value, min(ends), max(ends))


def share_of(
    sample: Sample,
    hits: np.ndarray,
    trials: np.ndarray,
    between_cuts: Spread = NONE,
    refit: float = 0.0,
) -> Share:
    """`refit` is the variance that the final model's own calibration adds."""
    count = np.count_nonzero(trials)
    if not count:
        return Share(np.nan, 0, sample.frozen)
    value, size = np.count_nonzero(hits) / count, count * sample.weight
    if sample.frozen and sample.patients == sample.n:
        return Share(value, size, True)
    per_patient = np.bincount(sample.patient[trials])
    influence = (hits - value * trials) / count
    patients = int(np.count_nonzero(per_patient))
    variance = clustered_variance(sample, influence, patients)
    if Spread(variance).vanishes:
        # Nothing shows how alike a patient's rows are, so each patient counts once (Kish).
        return Share(value, min(size, count**2 / np.square(per_patient).sum()), sample.frozen)
    # Refitting moves a share mostly through the threshold, which has its own terms.
    overlap, by_fold = 1 + sample.test_share, fold_scatter(sample, influence)
    own = Spread(variance + refit / overlap, np.inf if sample.frozen else max(patients - 1, 1))
    spread = total_spread(sample, own, overlap, by_fold, between_cuts)
    return Share(value, min(size, value * (1 - value) * (Z / spread.margin()) ** 2), sample.frozen)


def _at_thresholds(
    counts: Counts, sample: Sample, risk: np.ndarray, cuts: np.ndarray
) -> np.ndarray:
    """The share over all rows, at each cut where it is defined."""
    true, false = alerts_at(sample.y, risk, cuts)
    events = np.count_nonzero(sample.event)
    cells = np.array([true, false, events - true, len(sample.y) - events - false])
    hits, trials = (cells[chosen].sum(axis=0) for chosen in counts(*CELLS))
    return hits[trials > 0] / trials[trials > 0]


def alert_share(counts: Counts, sample: Sample, predicted: Predicted) -> Share:
    """A share at the locked thresholds, allowing for where a refit may draw its own line."""
    hits, trials = counts(sample.event, predicted.alert)
    if sample.frozen:
        return share_of(sample, hits, trials)
    by_threshold = _at_thresholds(counts, sample, predicted.risk, predicted.locked(sample))
    above = predicted.risk - predicted.threshold
    moved = _at_thresholds(counts, sample, above, np.array([0, *predicted.slack]))
    refit = (REFIT * np.ptp(moved) / 2) ** 2 if len(moved) else 0.0
    share = share_of(sample, hits, trials, scatter(by_threshold), refit)
    if not predicted.extremes:
        return share
    possible = _at_thresholds(counts, sample, predicted.risk, np.array(predicted.extremes))
    return share._replace(possible=tuple(possible.tolist()))
