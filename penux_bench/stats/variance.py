"""How uncertain an estimate is. docs/statistics.md gives the reasoning."""

import numpy as np

from penux_bench.stats.intervals import Spread, Z, wilson
from penux_bench.stats.sample import Sample

# The intervals are checked by simulation from this many events upwards.
FEWEST_EVENTS = 25
NONE = Spread(0.0)
# Dealt folds differ by chance alone, so only a scatter this many times the expected one counts.
BEYOND_CHANCE = 2


def is_exploratory(sample: Sample) -> bool:
    return min(sample.class_patients) < FEWEST_EVENTS


def method(sample: Sample) -> str:
    """The interval method in words."""
    if sample.frozen:
        repeated = ", allowing for repeated patients" if sample.patients < sample.n else ""
        return f"DeLong for AUC and Wilson for proportions{repeated}"
    return (
        "patient-level variance (DeLong for AUC), widened for the overlap between folds and for "
        "refitting, with Agresti-Coull (Clopper-Pearson for small counts) on an effective sample "
        "size for proportions"
    )


def full_overlap(sample: Sample) -> float:
    """Nadeau and Bengio's factor for K folds: 1 + K / (K - 1)."""
    return 2 + sample.test_share


def paired_overlap(sample: Sample) -> float:
    """For a difference between two pipelines, which share much of what training changes."""
    return 1.5 + sample.test_share


def bessel(count: int) -> float:
    return count / max(count - 1, 1)


def welch_df(sample: Sample) -> float:
    """The degrees of freedom of a variance to which each class brings its own part."""
    return _satterthwaite(*(Spread(1 / n, max(n - 1, 1)) for n in sample.class_patients)).df


def clustered_variance(sample: Sample, influence: np.ndarray, patients: int) -> float:
    """The variance of a sum of centred terms, when only different patients are independent.

    It is that of a single repeat: more repeats steady an estimate, but bring no new patient.
    """
    totals = np.bincount(sample.unit, influence)
    return float(np.square(totals).sum()) * bessel(patients) * len(sample.repeats)


def scatter(values: np.ndarray) -> Spread:
    """The variance among a few values, such as one for each fold."""
    return Spread(float(values.var(ddof=1)), len(values) - 1) if len(values) > 1 else NONE


def total_spread(
    sample: Sample,
    between_patients: Spread,
    overlap: float,
    between_folds: Spread,
    between_cuts: Spread = NONE,
) -> Spread:
    """Add what refitting the model contributes to what the choice of test patients does.

    `overlap` is the factor by which sharing training rows between folds widens the variance.
    `between_cuts` comes from the final model's own threshold, and so never averages out.
    """
    if sample.frozen:
        return between_patients
    shared = Spread(overlap * between_patients.variance, between_patients.df)
    refitting = Spread(overlap * between_cuts.variance, between_cuts.df)
    if between_folds.variance:
        # Folds that differ by more than chance, as sites do, get the corrected t on the excess.
        folds = (between_folds.df + 1) / len(sample.repeats)
        chance = BEYOND_CHANCE * shared.variance if sample.is_dealt else between_patients.variance
        excess = (between_folds.variance - folds * chance) * (1 / folds + sample.test_share)
        refitting = max(refitting, Spread(excess, between_folds.df))
    return _satterthwaite(shared, refitting)


def mean_spread(sample: Sample, values: np.ndarray, overlap: float) -> Spread:
    """Of the mean of one value for each entry."""
    influence = (values - values.mean()) / len(values)
    between_patients = Spread(clustered_variance(sample, influence, sample.patients))
    return total_spread(sample, between_patients, overlap, fold_scatter(sample, influence))


def never_zero(spread: Spread, patients: int) -> Spread:
    """Two models that agree on every patient seen may differ on the next."""
    return Spread((wilson(0, patients).high / Z) ** 2) if spread.vanishes else spread


def _satterthwaite(*parts: Spread) -> Spread:
    total = sum(part.variance for part in parts)
    doubt = sum((part.variance / total) ** 2 / part.df for part in parts) if total else 0.0
    return Spread(total, 1 / doubt if doubt else np.inf)


def fold_scatter(sample: Sample, influence: np.ndarray) -> Spread:
    """How far the folds are from a pooled estimate, with small folds counting for less."""
    return scatter(np.bincount(sample.split, influence) * len(sample.splits))
