"""AUC as a mean over folds, with DeLong's variance as Obuchowski extended it to clusters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from penux_bench.stats.auc import beaten
from penux_bench.stats.intervals import UNDEFINED, Estimate, Spread, Z, around, wilson
from penux_bench.stats.sample import Sample, distinct
from penux_bench.stats.variance import bessel, full_overlap, total_spread


@dataclass(frozen=True)
class Area:
    """An AUC, or a difference of two, broken into what each fold and each patient adds."""

    sample: Sample
    by_fold: np.ndarray
    """Only the folds that hold both classes."""
    by_patient: np.ndarray
    """Two rows: each patient's influence in each repeat, through events and through the rest."""

    def __sub__(self, other: Area) -> Area:
        return Area(self.sample, self.by_fold - other.by_fold, self.by_patient - other.by_patient)

    @property
    def value(self) -> float:
        return float(self.by_fold.mean()) if len(self.by_fold) else np.nan

    def patient_variance(self) -> float:
        if min(self.sample.class_patients) < 2:
            return 0.0
        as_event, as_other = self.by_patient
        overall, events, others = map(bessel, (self.sample.patients, *self.sample.class_patients))
        shared = overall / np.sqrt(events * others) * (as_event * as_other).sum()
        variance = float(np.square(self.by_patient).sum() + 2 * shared)
        return max(variance, 0.0) * len(self.sample.repeats)

    def _spread(self, overlap: float) -> Spread:
        return total_spread(self.sample, Spread(self.patient_variance()), overlap, self.by_fold)

    def estimate(self) -> Estimate:
        if not len(self.by_fold):
            return UNDEFINED
        # Overlap doubles the variance of a model that fits noise, and spares a stable one.
        spread = self._spread(1 + 4 * self.value * (1 - self.value))
        # No AUC varies more than a proportion of the smaller class does.
        return around(self.value, spread, (0, 1), min(self.sample.class_patients))

    def difference_spread(self) -> Spread:
        """Never zero: two models that agree on every patient seen may differ on the next."""
        spread = self._spread(full_overlap(self.sample))
        if spread.vanishes:
            return Spread((wilson(0, min(self.sample.class_patients)).high / Z) ** 2)
        return spread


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
