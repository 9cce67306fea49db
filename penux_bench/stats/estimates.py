"""A metric's estimate and interval, by the best route that its description allows."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from penux_bench.errors import describe
from penux_bench.hooks.metric import Metric
from penux_bench.stats.intervals import (
    UNDEFINED,
    Estimate,
    Spread,
    Z,
    around,
    clopper_pearson,
    wilson,
)
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.variance import clustered_variance, total_spread

T = TypeVar("T")
JACKKNIFE_GROUPS = 20


def proportion(sample: Sample, hits: np.ndarray, trials: np.ndarray) -> Estimate:
    """The share of `trials` that are `hits`, pooled over folds, on an effective sample size."""
    entries = np.flatnonzero(trials)
    if not len(entries):
        return UNDEFINED
    hit, patient = hits[entries].astype(float), sample.patient[entries]
    share, size = float(hit.mean()), len(entries) * sample.weight
    if sample.frozen and sample.patients == sample.n:
        return wilson(share, size)
    per_patient = np.bincount(patient)
    patients = int(np.count_nonzero(per_patient))
    influence = (hit - share) / len(entries)
    between_patients = Spread(clustered_variance(patient, influence, patients))
    spread = total_spread(sample, between_patients, _by_fold(sample, influence, entries))
    if between_patients.vanishes:
        # Nothing shows how alike a patient's rows are, so each patient counts once (Kish).
        size = min(size, len(entries) ** 2 / float(np.square(per_patient).sum()))
    if not spread.vanishes:
        size = min(size, share * (1 - share) * (Z / spread.margin()) ** 2)
    return (wilson if sample.frozen else clopper_pearson)(share, size)


def _by_fold(sample: Sample, influence: np.ndarray, entries: np.ndarray | slice) -> np.ndarray:
    """How far each fold is from the estimate, with small folds counting for less."""
    totals = np.bincount(sample.split[entries], influence, len(sample.splits))
    return totals * len(totals)


def _from_rows(metric: Metric, sample: Sample, values: np.ndarray) -> Estimate:
    value = float(values.mean())
    if not np.isfinite(value):
        return UNDEFINED
    influence = (values - value) / len(values)
    between_patients = Spread(clustered_variance(sample.patient, influence, sample.patients))
    spread = total_spread(sample, between_patients, _by_fold(sample, influence, slice(None)))
    return around(value, spread, metric.bounds, min(sample.class_patients))


def score_part(
    metric: Metric, sample: Sample, predicted: Predicted, part: slice | np.ndarray
) -> float:
    value = float(metric.score(sample.y[part], predicted.risk[part], predicted.alert[part]))
    return value if np.isfinite(value) else np.nan


def pooled_score(
    metric: Metric, sample: Sample, predicted: Predicted, kept: np.ndarray | None = None
) -> float:
    """The metric on each repeat's predictions taken together, averaged over repeats."""
    parts = [
        part if kept is None else part.start + np.flatnonzero(kept[part]) for part in sample.repeats
    ]
    return float(np.mean([score_part(metric, sample, predicted, part) for part in parts]))


def _jackknife(metric: Metric, sample: Sample, predicted: Predicted, seed: int) -> Estimate:
    value = pooled_score(metric, sample, predicted)
    if np.isnan(value):
        return UNDEFINED
    groups = min(JACKKNIFE_GROUPS, sample.patients)
    group = (np.random.default_rng(seed).permutation(sample.patients) % groups)[sample.patient]
    without = np.array(
        [guarded(pooled_score, metric, sample, predicted, group != g)[0] for g in range(groups)],
        dtype=float,
    )
    if groups < 2 or np.isnan(without).any():
        return Estimate(value, np.nan, np.nan)
    by_fold = fold_scores(metric, sample, predicted)
    between_patients = Spread(float(without.var()) * (groups - 1), groups - 1)
    spread = total_spread(sample, between_patients, by_fold[np.isfinite(by_fold)])
    return around(value, spread, metric.bounds, min(sample.class_patients))


def _estimate(metric: Metric, sample: Sample, predicted: Predicted, seed: int) -> Estimate:
    if metric.counts:
        share = proportion(sample, *metric.counts(sample.event, predicted.alert))
        return Estimate(*map(metric.rescale, share))
    if metric.per_row:
        values = [
            metric.per_row(sample.y[part], predicted.risk[part], predicted.alert[part])
            for part in sample.repeats
        ]
        return _from_rows(metric, sample, np.concatenate(values))
    return _jackknife(metric, sample, predicted, seed)


def guarded(compute: Callable[..., T], *arguments: object) -> tuple[T | None, str]:
    """A metric plugin that raises must cost its own cell only, never the run."""
    try:
        with np.errstate(all="ignore"):
            return compute(*arguments), ""
    except Exception as error:
        return None, describe(error)


def _applies(metric: Metric, predicted: Predicted) -> bool:
    return metric.reads != "risks" or predicted.is_probability


def fold_scores(metric: Metric, sample: Sample, predicted: Predicted) -> np.ndarray:
    if not _applies(metric, predicted):
        return np.full(len(sample.splits), np.nan)
    scores = [guarded(score_part, metric, sample, predicted, part)[0] for part in sample.splits]
    return np.array(scores, dtype=float)


def metric_columns(
    metrics: Sequence[Metric], sample: Sample, predicted: Predicted, seed: int
) -> tuple[dict[str, float], dict[str, str]]:
    """NAME, NAME_low and NAME_high for each metric, and the reason for each that is undefined."""
    columns, reasons = {}, {}
    for metric in metrics:
        found, reason = None, "the score is not a probability"
        if _applies(metric, predicted):
            found, reason = guarded(_estimate, metric, sample, predicted, seed)
        found = found or UNDEFINED
        columns.update(found.columns(metric.name))
        if np.isnan(found.value):
            reasons[metric.name] = reason or "not defined for these predictions"
    return columns, reasons
