"""The metrics again: by fold, by subgroup, and by imbalance handler before recalibration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from penux_bench.plugin_api.metric import Metric
from penux_bench.stats.auc import auc
from penux_bench.stats.contrasts import twins
from penux_bench.stats.discrimination import Area, area, difference
from penux_bench.stats.estimates import fold_scores, guarded, metric_columns, pooled_score
from penux_bench.stats.intervals import UNDEFINED, Estimate
from penux_bench.stats.sample import Predicted, Sample, distinct
from penux_bench.stats.small_groups import SMALLEST_GROUP, Cells, merged_name
from penux_bench.stats.variance import is_exploratory

NO_HANDLER = "none"
MOST_LEVELS = 30
MISSING = "(missing)"


def fold_table(
    sample: Sample, predicted: Mapping[str, Predicted], metrics: Sequence[Metric]
) -> pd.DataFrame:
    rows = []
    for name, one in predicted.items():
        scores = {metric.name: fold_scores(metric, sample, one) for metric in metrics}
        for index, part in enumerate(sample.splits):
            y, first = sample.y[part], part.start
            row = {"pipeline": name, "repeat": sample.repeat[first], "fold": sample.fold[first]}
            row |= {"n": len(y), "events": y.sum(), "threshold": one.threshold[first]}
            row["auc"] = auc(y, one.risk[part])
            rows.append(row | {metric: values[index] for metric, values in scores.items()})
    return pd.DataFrame(rows, columns=None if rows else ["pipeline"])


def _levels(
    sample: Sample, person: np.ndarray, labels: pd.Series
) -> Iterator[tuple[str, np.ndarray]]:
    """Each level and its entries. Levels merge as in the baseline table, whose small cells
    would otherwise show here. So does a level of a few patients, which could identify them."""
    codes, names = pd.factorize(labels.loc[sample.row].astype("string").fillna(MISSING), sort=True)
    sizes = Cells(codes, 0, person, len(names)).counts[:, 0]
    cells, few = Cells(codes, sample.event, person, len(names)), sizes < SMALLEST_GROUP
    merged = cells.pooled(already=few, most=MOST_LEVELS, among=names.to_numpy() != MISSING)
    merged = cells.pooled(already=merged | few, most=len(names))
    for code in np.flatnonzero(~merged):
        yield names[code], np.flatnonzero(codes == code)
    rest = np.flatnonzero(merged[codes])
    if distinct(person[rest]) >= SMALLEST_GROUP:
        yield merged_name(names.to_numpy()[merged], sizes[merged] >= SMALLEST_GROUP), rest


def subgroup_table(
    sample: Sample,
    predicted: Mapping[str, Predicted],
    metrics: Sequence[Metric],
    subgroups: pd.DataFrame,
    person: np.ndarray,
    seed: int,
) -> pd.DataFrame:
    rows = []
    for variable in subgroups.columns if predicted else ():
        for level, entries in _levels(sample, person, subgroups[variable]):
            group = sample.subset(entries)
            about = {"variable": variable, "level": level, "n": group.n, "events": group.events}
            about["exploratory"] = is_exploratory(group)
            for name, whole in predicted.items():
                one = whole.subset(entries)
                found = area(group, one.risk, pooled=True).estimate().columns("auc")
                found |= metric_columns(metrics, group, one, seed)[0]
                rows.append({"pipeline": name} | about | found)
    return pd.DataFrame(rows, columns=None if rows else ["pipeline"])


def handler_table(
    sample: Sample,
    predicted: Mapping[str, Predicted],
    metrics: Sequence[Metric],
    pipelines: pd.DataFrame,
    areas: Mapping[str, Area],
) -> pd.DataFrame:
    """`pipelines` are ranked models."""
    by_handler = twins(pipelines, "imbalance")
    plain = by_handler.get(NO_HANDLER, {})
    baselines = {name: plain.get(key) for each in by_handler.values() for key, name in each.items()}
    rows = []
    for record in pipelines.to_dict("records"):
        name, baseline = record["pipeline"], baselines.get(record["pipeline"])
        one = predicted[name]
        row = {key: record[key] for key in ("pipeline", "model", "imbalance")}
        row |= {"baseline": baseline, "auc": areas[name].value}
        found = UNDEFINED
        if baseline and baseline != name:
            gap = difference(areas[name], areas[baseline])
            found = Estimate(gap.value, *gap.limits())
        row |= found.columns("difference")
        row |= {"prevalence": sample.y.mean(), "mean_risk": one.risk.mean()}
        row["raw_mean_risk"] = one.raw_risk.mean()
        raw = replace(one, risk=one.raw_risk)
        for metric in (metric for metric in metrics if metric.reads == "risks"):
            value = guarded(pooled_score, metric, sample, raw)[0] if one.has_raw_risk else None
            row[f"raw_{metric.name}"] = np.nan if value is None else value
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else ["pipeline"])
