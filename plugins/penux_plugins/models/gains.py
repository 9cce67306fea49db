"""Each boosting library's account of what its trees gained from each column."""

from typing import Any

import numpy as np

from penux_bench import Gains
from penux_plugins.models.boosted_trees import catboost_trees

Totals = tuple[np.ndarray, np.ndarray, int]


def _xgboost(fitted: Any) -> Totals:
    booster = fitted.get_booster()
    gain, splits = (
        np.array([scores.get(f"f{j}", 0) for j in range(booster.num_features())])
        for scores in (booster.get_score(importance_type=kind) for kind in ("total_gain", "weight"))
    )
    return gain, splits, booster.num_boosted_rounds()


def _lightgbm(fitted: Any) -> Totals:
    booster = fitted.booster_
    importance = booster.feature_importance
    return importance("gain"), importance("split"), booster.num_trees()


def _catboost(fitted: Any) -> Totals:
    booster = fitted.booster_
    change = booster.get_feature_importance(type="PredictionValuesChange", thread_count=1)
    # A level's nodes share one split, which is counted once: at the level's first node.
    used = [
        tree.column[2**depth - 1]
        for tree in catboost_trees(fitted)
        for depth in range(len(tree.left).bit_length() - 1)
    ]
    splits = np.bincount(used, minlength=len(change))
    return np.nan_to_num(change), splits, booster.tree_count_


XGBOOST_GAINS = Gains(_xgboost)
LIGHTGBM_GAINS = Gains(_lightgbm)
CATBOOST_GAINS = Gains(_catboost, "the change in the model's output (CatBoost stores no loss)")
