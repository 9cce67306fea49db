"""Gather the folds' SHAP values into tables that hold no patient's row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.digests import seed_from
from penux_bench.model.outputs import Explained
from penux_bench.plan.plan import Plan
from penux_bench.results.description.baseline import NOT_RECORDED
from penux_bench.results.predictor_tables import feature_names
from penux_bench.stats.small_groups import (
    SMALLEST_GROUP,
    can_summarise,
    capped,
    patients_in,
    undominated,
)

MOST_RANKED = 100
MOST_IN_BEESWARM = 15
BEESWARM_POINTS = 200
COLOUR_STEPS = 5
MOST_DEPENDENCES = 6
MOST_BINS = 10
ROWS_PER_BIN = 25
TOP = 5


@dataclass(frozen=True)
class Gathered:
    """One pipeline's SHAP values on held-out rows, strongest column first."""

    rows: np.ndarray
    fold: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    scale: str
    method: str

    @classmethod
    def gather(cls, results: list[Explained], patient: np.ndarray) -> "Gathered":
        columns = np.unique(np.concatenate([result.columns for result in results]))
        fold = np.repeat(np.arange(len(results)), [len(result.rows) for result in results])
        values = np.zeros((len(fold), len(columns)), np.float32)
        for index, result in enumerate(results):
            values[np.ix_(fold == index, columns.searchsorted(result.columns))] = result.shap
        rows = np.concatenate([result.rows for result in results])
        for column in values.T:
            column[:] = undominated(column, patient[rows])
        importance = np.abs(values).mean(axis=0)
        order = np.argsort(-importance, kind="stable")[
            : min(MOST_RANKED, np.count_nonzero(importance))
        ]
        stated = next((result for result in results if result.method), results[0])
        return cls(rows, fold, columns[order], values[:, order], stated.scale, stated.method)


def importance(plan: Plan, explained: Gathered) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "feature": feature_names(plan, explained.columns),
            "mean_abs_shap": np.abs(explained.values).mean(axis=0, dtype=float),
            "scale": explained.scale,
            "method": explained.method,
            "rows": len(explained.rows),
        }
    )


def beeswarm(plan: Plan, explained: Gathered) -> pd.DataFrame:
    """Each feature has its own sample in its own order, so no row can be put back together.

    A linear model's SHAP value is the predictor's own on another scale, so extremes are capped.
    """
    columns, patient = explained.columns[:MOST_IN_BEESWARM], plan.cohort.person[explained.rows]
    if not len(columns) or patients_in(patient) < SMALLEST_GROUP:
        return pd.DataFrame()
    shap = np.transpose([capped(each, patient) for each in explained.values.T[: len(columns)]])
    values = plan.cohort.X[np.ix_(explained.rows, columns)]
    ranks = pd.DataFrame(values).rank()
    # Stretched to both ends, or the commoner of two values would take the middle colour.
    stretched = ((ranks - ranks.min()) / (ranks.max() - ranks.min())).to_numpy()
    steps = np.minimum(np.floor(stretched * COLOUR_STEPS) / (COLOUR_STEPS - 1), 1)
    # The seed covers the private values, so that a reader cannot replay the shuffle.
    rng = np.random.default_rng(seed_from(plan.experiment.seed, explained.values, values))
    shown = min(BEESWARM_POINTS, len(values))
    picks = rng.permuted(np.indices(values.shape)[0], axis=0)[:shown]
    unordered = [len(plan.cohort.columns[column].levels or ()) > 2 for column in columns]
    steps[:, unordered] = np.nan
    return pd.DataFrame(
        {
            "feature": np.repeat(feature_names(plan, columns), shown),
            "shap": [float(f"{v:.2g}") for v in np.take_along_axis(shap, picks, 0).T.flat],
            "value_rank": np.take_along_axis(steps, picks, 0).T.ravel(),
        }
    )


def dependence(plan: Plan, explained: Gathered) -> pd.DataFrame:
    """SHAP values by level, or by bin of the value. A group of a few patients is left out."""
    rows, patient = [], plan.cohort.person[explained.rows]
    for j, shap in zip(explained.columns[:MOST_DEPENDENCES], explained.values.T, strict=False):
        column, values = plan.cohort.columns[j], plan.cohort.X[explained.rows, j]
        place = np.where(np.isnan(values), -1, values if column.levels else _bins(values))
        for code in np.unique(place).astype(int):
            inside = place == code
            summarised = np.nan_to_num(values[inside]), shap[inside]
            if all(can_summarise(each, patient[inside]) for each in summarised):
                level = NOT_RECORDED if code < 0 else column.levels[code] if column.levels else ""
                value = np.nan if level else float(f"{np.median(values[inside]):.3g}")
                spread = np.quantile(shap[inside], (0.5, 0.25, 0.75))
                rows.append((column.name, level, value, inside.sum(), *spread))
    names = ["feature", "level", "value", "rows", "shap", "shap_q1", "shap_q3"]
    return pd.DataFrame(rows, columns=names)


def _bins(values: np.ndarray) -> np.ndarray:
    """Of about equal size; equal values stay together."""
    known = np.sort(values[~np.isnan(values)])
    if len(distinct := np.unique(known)) <= MOST_BINS:
        return distinct.searchsorted(values)
    count = np.clip(len(known) // ROWS_PER_BIN, 3, MOST_BINS)
    return known[np.arange(1, count) * len(known) // count].searchsorted(values, "right")


def rank_stability(plan: Plan, explained: Gathered) -> pd.DataFrame:
    """The leading predictors' ranks in each fold. One that a fold did not use shares last place."""
    by_fold = pd.DataFrame(np.abs(explained.values)).groupby(explained.fold).mean()
    if len(by_fold) < 2:
        return pd.DataFrame()
    ranks = by_fold.rank(axis=1, ascending=False, method="max").iloc[:, :MOST_IN_BEESWARM]
    return pd.DataFrame(
        {
            "feature": feature_names(plan, explained.columns[:MOST_IN_BEESWARM]),
            "rank": ranks.median(),
            "best": ranks.min(),
            "worst": ranks.max(),
            "share_in_top_five": (ranks <= TOP).mean(),
        }
    )
