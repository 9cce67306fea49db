"""AUC as a mean over folds, with DeLong's variance as Obuchowski extended it to clusters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penux_bench.stats.auc import beaten
from penux_bench.stats.intervals import UNDEFINED, Estimate, Gap, Spread, around
from penux_bench.stats.multiplicity import gap_variances
from penux_bench.stats.sample import Sample, distinct
from penux_bench.stats.variance import (
    FEWEST_EVENTS,
    bessel,
    never_zero,
    paired_overlap,
    scatter,
    total_spread,
)

# An AUC this many standard errors above chance is half way to being stable.
CLEAR_SIGNAL = 4
# What an unstable model adds to the overlap factor.
UNSTABLE = 0.75


@dataclass(frozen=True)
class Area:
    """An AUC, broken into what each fold and each patient adds."""

    sample: Sample
    by_fold: np.ndarray
    """Only the folds that hold both classes."""
    by_patient: np.ndarray
    """Two rows: each patient's influence in each repeat, through events and through the rest."""

    @property
    def value(self) -> float:
        return float(self.by_fold.mean()) if len(self.by_fold) else np.nan

    def estimate(self) -> Estimate:
        if not len(self.by_fold):
            return UNDEFINED
        own = max(patient_covariance([self]).item(), 0.0)
        overlap = _overlap(self.sample, self.value, own)
        spread = total_spread(self.sample, Spread(own), overlap, scatter(self.by_fold))
        # No AUC varies more than a proportion of the smaller class does.
        return around(self.value, spread, (0, 1), min(self.sample.class_patients))


def _overlap(sample: Sample, auc: float, variance: float) -> float:
    """Overlap between folds doubles the variance of a model that fits noise, or that has few
    events to learn from. It spares a stable one."""
    doubt, signal = CLEAR_SIGNAL**2 * variance, max(auc - 0.5, 0) ** 2
    noise = doubt / (doubt + signal) if signal else 1.0
    few = FEWEST_EVENTS / max(min((sample.whole or sample).class_patients), FEWEST_EVENTS)
    return 1 + sample.test_share + UNSTABLE * max(noise, few)


def patient_covariance(areas: Sequence[Area]) -> np.ndarray:
    sample = areas[0].sample
    if min(sample.class_patients) < 2:
        return np.zeros((len(areas), len(areas)))
    as_event, as_other = np.stack([one.by_patient for one in areas], axis=1)
    overall, events, others = map(bessel, (sample.patients, *sample.class_patients))
    shared = overall / np.sqrt(events * others) * (as_event @ as_other.T)
    return (as_event @ as_event.T + as_other @ as_other.T + shared + shared.T) * len(sample.repeats)


def gaps(areas: Sequence[Area], first: np.ndarray, second: np.ndarray) -> list[Gap]:
    """The area at each place in `first`, minus that in `second`."""
    sample, by_fold = areas[0].sample, np.array([one.by_fold for one in areas])
    values, df = by_fold.mean(axis=1), by_fold.shape[1] - 1
    apart = by_fold[first] - by_fold[second]
    # `auto` is the very same model as another in some folds, but the final one need not be.
    differing = np.count_nonzero(apart, axis=1).clip(1) / (df + 1)
    parts = (
        values[first] - values[second],
        gap_variances(patient_covariance(areas), first, second) / differing,
        apart.var(axis=1) * bessel(df + 1),
    )
    found, fewest, overlap = [], min(sample.class_patients), paired_overlap(sample)
    for value, own, by_folds in np.transpose(parts).tolist():
        spread = total_spread(sample, Spread(own), overlap, Spread(by_folds, df))
        found.append(Gap(value, never_zero(spread, fewest)))
    return found


def difference(first: Area, second: Area) -> Gap:
    return gaps([first, second], np.array([0]), np.array([1]))[0]


def mean_area(areas: Sequence[Area]) -> Area:
    by_fold, by_patient = [one.by_fold for one in areas], [one.by_patient for one in areas]
    return Area(areas[0].sample, np.mean(by_fold, axis=0), np.mean(by_patient, axis=0))


def area(sample: Sample, risk: np.ndarray, *, pooled: bool = False) -> Area:
    """`pooled` compares patients across folds, for groups too small to split by fold."""
    sides, by_fold = [], []
    for part in sample.repeats if pooled else sample.splits:
        event, score, patient = sample.event[part], risk[part], sample.unit[part]
        events, others = score[event], score[~event]
        if len(events) and len(others):
            wins = beaten(events, others) / len(others)
            losses = 1 - beaten(others, events) / len(events)
            sides.append(((patient[event], wins), (patient[~event], losses)))
            by_fold.append(wins.mean())
    by_patient = np.zeros((2, sample.patients * len(sample.repeats)))
    for fold_auc, both in zip(by_fold, sides, strict=True):
        for total, (patient, placement) in zip(by_patient, both, strict=True):
            count = distinct(patient)
            # A lone patient is the fold's mean, so only the other folds can show their spread.
            centre = fold_auc if count > 1 else np.mean(by_fold)
            scale = np.sqrt(bessel(count)) / (len(placement) * len(by_fold))
            total += np.bincount(patient, (placement - centre) * scale, len(total))
    return Area(sample, np.array(by_fold), by_patient)
