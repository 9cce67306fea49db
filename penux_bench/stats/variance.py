"""How uncertain an estimate is, given how it varies between patients and between folds."""

import numpy as np

from penux_bench.stats.intervals import Spread, corrected_t
from penux_bench.stats.sample import Sample

OVERLAP = 1.5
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
        "patient-level variance widened for the overlap between folds, "
        "with Clopper-Pearson on an effective sample size for proportions"
    )


def clustered_variance(patient: np.ndarray, influence: np.ndarray, patients: int) -> float:
    """The variance of a sum of centred terms, when only different patients are independent."""
    totals = np.bincount(patient, influence)
    return float(np.square(totals).sum()) * patients / max(patients - 1, 1)


def total_spread(sample: Sample, between_patients: Spread, fold_values: np.ndarray) -> Spread:
    """Add what refitting the model contributes to what the choice of test patients does."""
    if sample.frozen:
        return between_patients
    between_folds = corrected_t(fold_values, sample.test_share)
    return Spread(max(OVERLAP * between_patients.variance, between_folds.variance), 20)
