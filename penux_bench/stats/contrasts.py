"""Differences beyond one pipeline's AUC: in the worth of its risks, its inputs and its patients."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.stats.comparisons import Row, verdict
from penux_bench.stats.discrimination import Area, difference, mean_area
from penux_bench.stats.intervals import Gap
from penux_bench.stats.multiplicity import holm
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.variance import mean_spread, never_zero, paired_overlap

CHOICES = ("model", "imbalance", "selector", "features", "imputer")
"""The columns of `pipelines` that say how one was made."""
INPUTS = ("features", "imputer")
BETWEEN_GROUPS = ("auc", "sensitivity", "specificity", "ppv", "npv", "calibration_intercept")


def _table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=None if rows else ["pipeline"])


def _shared_threshold(sample: Sample, predicted: Mapping[str, Predicted]) -> float:
    """Net benefit weighs a false alert by the threshold, so all rows must be given the same."""
    cuts = {float(np.median(one.locked(sample))) for one in predicted.values()}
    return cuts.pop() if len(cuts) == 1 and 0 < min(cuts) < 1 else float(sample.y.mean())


def risk_table(
    sample: Sample,
    predicted: Mapping[str, Predicted],
    reference: str | None,
) -> pd.DataFrame:
    """Brier score and net benefit against the reference, patient by patient."""
    risks = {name: one for name, one in predicted.items() if one.is_probability}
    if reference is None or reference not in risks:
        return _table([])
    cut = _shared_threshold(sample, risks)
    worth = np.where(sample.event, 1, -cut / (1 - cut))

    def by_row(name: str) -> dict[str, np.ndarray]:
        risk = risks[name].risk
        return {"brier": np.square(risk - sample.y), "net_benefit": worth * (risk >= cut)}

    rows, theirs, overlap = [], by_row(reference), paired_overlap(sample)
    for name in (name for name in risks if name != reference):
        for metric, ours in by_row(name).items():
            apart = ours - theirs[metric]
            gap = Gap(
                apart.mean(), never_zero(mean_spread(sample, apart, overlap), sample.patients)
            )
            row = {"pipeline": name, "baseline": reference, "metric": metric}
            values = {"value": ours.mean(), "baseline_value": theirs[metric].mean()}
            at = {"threshold": cut if metric == "net_benefit" else np.nan}
            rows.append(row | at | values | gap.columns(bound=np.inf))
    return _table(rows)


def twins(pipelines: pd.DataFrame, choice: str) -> dict[Any, dict[tuple[str, ...], str]]:
    """The pipelines at each level of `choice`, keyed by all their other choices."""
    others = [name for name in CHOICES if name != choice and name in pipelines]
    found: dict[Any, dict[tuple[str, ...], str]] = {}
    for row in pipelines.to_dict("records") if choice in pipelines else ():
        key = tuple(str(row[name]) for name in others)
        found.setdefault(row[choice], {})[key] = row["pipeline"]
    return found


def _matched(pipelines: pd.DataFrame, choice: str) -> Iterator[tuple[Row, list[tuple[str, str]]]]:
    for (before, theirs), (level, ours) in combinations(twins(pipelines, choice).items(), 2):
        if pairs := [(name, theirs[key]) for key, name in ours.items() if key in theirs]:
            yield {"choice": choice, "level": level, "baseline_level": before}, pairs


def input_table(pipelines: pd.DataFrame, areas: Mapping[str, Area]) -> pd.DataFrame:
    """AUC between pipelines that differ in one input alone. `pipelines` are ranked models."""
    means, singles = [], []
    for choice in INPUTS:
        family: list[Row] = []
        for about, pairs in _matched(pipelines, choice):
            sides = (mean_area([areas[name] for name in side]) for side in zip(*pairs, strict=True))
            unnamed = {"pipeline": None, "baseline": None, "pairs": len(pairs)}
            family.append(about | unnamed | difference(*sides).columns())
            singles += [
                about
                | {"pipeline": name, "baseline": other, "pairs": 1}
                | difference(areas[name], areas[other]).columns()
                for name, other in pairs
            ]
        means += [
            row | {"p_adjusted": p, "verdict": verdict(row["difference"], p)}
            for row, p in zip(family, holm(np.array([row["p"] for row in family])), strict=True)
        ]
    return _table(means + singles)


def _between_groups(ours: Row, theirs: Row, metric: str) -> Row:
    """Newcombe's interval: each group's own margins, added in quadrature."""
    low, high, gap = f"{metric}_low", f"{metric}_high", ours[metric] - theirs[metric]
    below = np.hypot(ours[metric] - ours[low], theirs[high] - theirs[metric])
    above = np.hypot(ours[high] - ours[metric], theirs[metric] - theirs[low])
    return {"metric": metric, "difference": gap, "low": gap - below, "high": gap + above}


def group_table(subgroups: pd.DataFrame) -> pd.DataFrame:
    """Each level against its variable's largest. It shows nothing that `subgroups` does not."""
    levels: dict[tuple[str, str], list[Any]] = {}
    for row in subgroups.to_dict("records"):
        levels.setdefault((row["pipeline"], row["variable"]), []).append(row)
    rows = []
    for groups in levels.values():
        largest = max(groups, key=lambda group: group["n"])
        rows += [
            {key: group[key] for key in ("pipeline", "variable", "level")}
            | {"baseline_level": largest["level"]}
            | _between_groups(group, largest, metric)
            | {"exploratory": group["exploratory"] or largest["exploratory"]}
            for group in groups
            for metric in BETWEEN_GROUPS
            if group is not largest and metric in group
        ]
    return _table(rows)
