"""A metric's estimate and interval, by the best route that its description allows."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from penux_bench.errors import describe
from penux_bench.plugin_api.metric import Metric
from penux_bench.stats.intervals import UNDEFINED, Estimate, Spread, around
from penux_bench.stats.proportions import alert_share
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.variance import full_overlap, mean_spread, scatter, total_spread

T = TypeVar("T")
JACKKNIFE_GROUPS = 20


def _interval(metric: Metric, sample: Sample, value: float, spread: Spread) -> Estimate:
    found = around(value, spread, metric.bounds, min(sample.class_patients))
    if metric.quotient and not sample.frozen and found.low <= 0:
        # A refit may find next to no signal, and a quotient by that has no limit (Fieller).
        return found._replace(high=metric.bounds[1])
    return found


def _from_rows(metric: Metric, sample: Sample, values: np.ndarray) -> Estimate:
    value = float(values.mean())
    if not np.isfinite(value):
        return UNDEFINED
    return _interval(metric, sample, value, mean_spread(sample, values, full_overlap(sample)))


def _score_part(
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
    return float(np.mean([_score_part(metric, sample, predicted, part) for part in parts]))


def _jackknife(metric: Metric, sample: Sample, predicted: Predicted, seed: int) -> Estimate:
    value = pooled_score(metric, sample, predicted)
    if np.isnan(value):
        return UNDEFINED
    groups = min(JACKKNIFE_GROUPS, sample.patients)
    group = (np.random.default_rng(seed).permutation(sample.patients) % groups)[sample.patient]
    without = _scores(
        pooled_score, [(metric, sample, predicted, group != g) for g in range(groups)]
    )
    if groups < 2 or np.isnan(without).any():
        return Estimate(value, np.nan, np.nan)
    between_patients = Spread(float(without.var()) * (groups - 1), groups - 1)
    y, risk = sample.y[sample.repeats[0]], predicted.risk[sample.repeats[0]]
    by_threshold = _scores(metric.score, [(y, risk, risk >= t) for t in predicted.locked(sample)])
    by_fold = fold_scores(metric, sample, predicted)
    defined = (scatter(values[np.isfinite(values)]) for values in (by_fold, by_threshold))
    spread = total_spread(sample, between_patients, full_overlap(sample), *defined)
    return _interval(metric, sample, value, spread)


def _estimate(metric: Metric, sample: Sample, predicted: Predicted, seed: int) -> Estimate:
    if metric.counts:
        share = alert_share(metric.counts, sample, predicted).estimate()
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


def _scores(compute: Callable[..., float], calls: list[tuple]) -> np.ndarray:
    """NaN for each call that raises."""
    return np.array([guarded(compute, *arguments)[0] for arguments in calls], dtype=float)


def _applies(metric: Metric, predicted: Predicted) -> bool:
    return metric.reads != "risks" or predicted.is_probability


def point_value(metric: Metric, sample: Sample, predicted: Predicted) -> float:
    """The value of `metric_columns`, with no jackknife for an interval."""
    if not _applies(metric, predicted):
        return np.nan
    if metric.counts or metric.per_row:
        return (guarded(_estimate, metric, sample, predicted, 0)[0] or UNDEFINED).value
    return float(_scores(pooled_score, [(metric, sample, predicted)])[0])


def fold_scores(metric: Metric, sample: Sample, predicted: Predicted) -> np.ndarray:
    if not _applies(metric, predicted):
        return np.full(len(sample.splits), np.nan)
    return _scores(_score_part, [(metric, sample, predicted, part) for part in sample.splits])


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
