"""The tables of the explained pipelines: SHAP values, and AUC by rows and by predictors."""

import numpy as np
import pandas as pd

from penux_bench.description.associations import fixed_auc
from penux_bench.planning.plan import Plan
from penux_bench.running import shap_tables
from penux_bench.running.stages import Fitted
from penux_bench.running.task import Result
from penux_bench.running.weight_tables import Parts, labelled, stacked
from penux_bench.stats.intervals import auc_interval


def explanation_tables(plan: Plan, fitted: Fitted) -> dict[str, pd.DataFrame]:
    parts: Parts = {}
    for name, results in fitted.explanations.items():
        explained, evaluations = shap_tables.Explained.gather(results), fitted.evaluations[name]
        tables = {
            "learning_curve": _curve(plan, results, evaluations, "training_rows"),
            "predictor_curve": _curve(plan, results, evaluations, "predictors"),
            "shap_importance": shap_tables.importance(plan, explained),
            "shap_beeswarm": shap_tables.beeswarm(plan, explained),
            "shap_dependence": shap_tables.dependence(plan, explained),
            "shap_ranks": shap_tables.rank_stability(plan, explained),
        }
        for table_name, table in tables.items():
            parts.setdefault(table_name, []).append(labelled(table, pipeline=name))
    return stacked(parts)


def _curve(
    plan: Plan, results: list[Result], evaluations: list[Result], along: str
) -> pd.DataFrame:
    """The points that every fold has, then the whole pipeline's own AUC."""
    shared = min(len(result[f"aucs by {along}"]) for result in results)
    if not shared:
        return pd.DataFrame()
    sizes, estimates = [], []
    for split, result, evaluation in zip(plan.splits.outer, results, evaluations, strict=False):
        test = split.outer.scored
        whole = fixed_auc(plan.cohort.y[test], evaluation["output"], plan.cohort.patient[test])
        if not np.isnan(whole.value):
            sizes.append([*result[along][:shared], result[along][-1]])
            estimates.append([*result[f"aucs by {along}"][:shared], whole])
    rows = [
        # One hold-out has no spread between folds, so its interval is over its patients.
        (
            round(size),
            *(folds[0] if len(folds) == 1 else auc_interval(folds[:, 0], plan.splits.test_share)),
        )
        for size, folds in zip(np.mean(sizes, axis=0), np.swapaxes(estimates, 0, 1), strict=True)
        if not np.isnan(folds[:, 0]).any()
    ]
    return pd.DataFrame(rows, columns=[along, "auc", "auc_low", "auc_high"])
