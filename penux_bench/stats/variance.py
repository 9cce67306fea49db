"""How uncertain an estimate is. docs/statistics.md gives the reasoning and the coverage."""

import numpy as np

from penux_bench.stats.intervals import Spread
from penux_bench.stats.sample import Sample

# The intervals are checked by simulation from this many events upwards.
FEWEST_EVENTS = 25


def is_exploratory(sample: Sample) -> bool:
    return min(sample.class_patients) < FEWEST_EVENTS


def method(sample: Sample) -> str:
    """The interval method in words."""
    if sample.frozen:
        repeated = ", allowing for repeated patients" if sample.patients < sample.n else ""
        return f"DeLong for AUC and Wilson for proportions{repeated}"
    return (
        "patient-level variance (DeLong for AUC), widened for the overlap between folds and for "
        "any choice of threshold, with Clopper-Pearson on an effective sample size for proportions"
    )


def full_overlap(sample: Sample) -> float:
    """Nadeau and Bengio's factor for K folds: 1 + K / (K - 1)."""
    return 2 + sample.test_share


def bessel(count: int) -> float:
    return count / max(count - 1, 1)


def clustered_variance(sample: Sample, influence: np.ndarray, patients: int) -> float:
    """The variance of a sum of centred terms, when only different patients are independent.

    It is that of a single repeat: more repeats steady an estimate, but bring no new patient.
    """
    totals = np.bincount(sample.unit, influence)
    return float(np.square(totals).sum()) * bessel(patients) * len(sample.repeats)


def total_spread(
    sample: Sample,
    between_patients: Spread,
    overlap: float,
    by_fold: np.ndarray,
    by_threshold: np.ndarray | None = None,
) -> Spread:
    """Add what refitting the model contributes to what the choice of test patients does.

    `overlap` is the factor by which sharing training rows between folds widens the variance.
    `by_threshold` is the metric on all rows, at each fold's threshold.
    """
    if sample.frozen:
        return between_patients
    shared = Spread(overlap * between_patients.variance, between_patients.df)
    refitting = Spread(0.0)
    if len(by_fold) > 1:
        # Folds that differ by more than chance, as sites do, get the corrected t on the excess.
        folds = len(by_fold) / len(sample.repeats)
        excess = max(float(by_fold.var(ddof=1)) - folds * shared.variance, 0.0)
        refitting = Spread(excess * (1 / folds + sample.test_share), len(by_fold) - 1)
    if by_threshold is not None and len(by_threshold) > 1:
        # The final model draws a threshold of its own, so this part never averages out.
        refitting = max(refitting, Spread(float(by_threshold.var(ddof=1)), len(by_threshold) - 1))
    return _satterthwaite(shared, refitting)


def _satterthwaite(*parts: Spread) -> Spread:
    total = sum(part.variance for part in parts)
    doubt = sum((part.variance / total) ** 2 / part.df for part in parts) if total else 0.0
    return Spread(total, 1 / doubt if doubt else np.inf)


def influence_by_fold(sample: Sample, influence: np.ndarray) -> np.ndarray:
    """How far each fold is from a pooled estimate, with small folds counting for less."""
    return np.bincount(sample.split, influence) * len(sample.splits)
