"""Gather the folds' SHAP values and learning curves into tables that hold no patient's row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.digests import seed_from
from penux_bench.planning.plan import Plan
from penux_bench.running.stages import Fitted
from penux_bench.running.task import Result
from penux_bench.stats.auc import auc
from penux_bench.stats.intervals import auc_interval

MOST_RANKED = 100
MOST_IN_BEESWARM = 15
BEESWARM_POINTS = 200
COLOUR_STEPS = 5


@dataclass(frozen=True)
class Explained:
    """One pipeline's SHAP values on held-out rows, strongest column first."""

    rows: np.ndarray
    fold: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    scale: str
    method: str

    @classmethod
    def gather(cls, results: list[Result]) -> "Explained":
        columns = np.unique(np.concatenate([result["columns"] for result in results]))
        fold = np.repeat(np.arange(len(results)), [len(result["rows"]) for result in results])
        values = np.zeros((len(fold), len(columns)), np.float32)
        for index, result in enumerate(results):
            values[np.ix_(fold == index, columns.searchsorted(result["columns"]))] = result["shap"]
        importance = np.abs(values).mean(axis=0)
        order = np.argsort(-importance, kind="stable")[
            : min(MOST_RANKED, np.count_nonzero(importance))
        ]
        rows = np.concatenate([result["rows"] for result in results])
        stated = next((result for result in results if result["method"]), results[0])
        return cls(rows, fold, columns[order], values[:, order], stated["scale"], stated["method"])


def explanation_tables(plan: Plan, fitted: Fitted) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[pd.DataFrame]] = {}
    for name, results in fitted.explanations.items():
        explained = Explained.gather(results)
        tables = {
            "learning_curve": _learning_curve(plan, results, fitted.evaluations[name]),
            "shap_importance": _importance(plan, explained),
            "shap_beeswarm": _beeswarm(plan, explained),
        }
        for table_name, table in tables.items():
            if len(table):
                table.insert(0, "pipeline", name)
                parts.setdefault(table_name, []).append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _learning_curve(plan: Plan, results: list[Result], evaluations: list[Result]) -> pd.DataFrame:
    sizes, aucs = [], []
    for split, result, evaluation in zip(plan.splits.outer, results, evaluations, strict=False):
        full = auc(plan.cohort.y[split.outer.scored], evaluation["output"])
        if not np.isnan(full):
            sizes.append([*result["training_rows"], len(split.outer.train)])
            aucs.append([*result["aucs"], full])
    rows = [
        (round(size), *auc_interval(fold_aucs, plan.splits.test_share))
        for size, fold_aucs in zip(np.mean(sizes, axis=0), np.transpose(aucs), strict=True)
        if not np.isnan(fold_aucs).any()
    ]
    return pd.DataFrame(rows, columns=["training_rows", "auc", "auc_low", "auc_high"])


def _names(plan: Plan, columns: np.ndarray) -> list[str]:
    return [plan.cohort.columns[column].name for column in columns]


def _importance(plan: Plan, explained: Explained) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "feature": _names(plan, explained.columns),
            "mean_abs_shap": np.abs(explained.values).mean(axis=0, dtype=float),
            "scale": explained.scale,
            "method": explained.method,
            "rows": len(explained.rows),
        }
    )


def _beeswarm(plan: Plan, explained: Explained) -> pd.DataFrame:
    """Each feature has its own sample in its own order, so no row can be put back together."""
    columns = explained.columns[:MOST_IN_BEESWARM]
    values = plan.cohort.X[np.ix_(explained.rows, columns)]
    ranks = pd.DataFrame(values).rank(pct=True).to_numpy()
    steps = (np.ceil(ranks * COLOUR_STEPS) - 1) / (COLOUR_STEPS - 1)
    # The seed covers the private values, so that a reader cannot replay the shuffle.
    rng = np.random.default_rng(seed_from(plan.experiment.seed, explained.values, values))
    shown = min(BEESWARM_POINTS, len(values))
    picks = rng.permuted(np.indices(values.shape)[0], axis=0)[:shown]
    unordered = [len(plan.cohort.columns[column].levels or ()) > 2 for column in columns]
    steps[:, unordered] = np.nan
    return pd.DataFrame(
        {
            "feature": np.repeat(_names(plan, columns), shown),
            "shap": [
                float(f"{v:.2g}")
                for v in np.take_along_axis(explained.values[:, : len(columns)], picks, 0).T.flat
            ],
            "value_rank": np.take_along_axis(steps, picks, 0).T.ravel(),
        }
    )
