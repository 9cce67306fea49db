"""Each boosting library's account of what its trees gained from each column."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from penux_bench import Gains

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
    # Only its saved form says which column each split uses.
    with TemporaryDirectory() as folder:
        file = Path(folder) / "trees.json"
        booster.save_model(str(file), format="json")
        used: list[int] = []
        json.loads(
            file.read_bytes(),
            object_hook=lambda node: used.append(node.get("float_feature_index", -1)),
        )
    splits = np.bincount([column for column in used if column >= 0], minlength=len(change))
    return np.nan_to_num(change), splits, booster.tree_count_


XGBOOST_GAINS = Gains(_xgboost)
LIGHTGBM_GAINS = Gains(_lightgbm)
CATBOOST_GAINS = Gains(_catboost, "the change in the model's output (CatBoost stores no loss)")
