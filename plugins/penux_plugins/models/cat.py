"""CatBoost on rows that are binned beforehand."""

from typing import Any, Self

import catboost
import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

FIXED = {
    "loss_function": "Logloss",
    "boosting_type": "Plain",
    "leaf_estimation_iterations": 1,
    "boost_from_average": True,
    "thread_count": 1,
    "logging_level": "Silent",
    "allow_writing_files": False,
}
SUBSAMPLED = {"bootstrap_type": "Bernoulli"}
# With no sampling, the frequency changes no tree, and this one is quicker.
WHOLE = {"bootstrap_type": "No", "sampling_frequency": "PerTreeLevel"}


class Trial(catboost.CatBoost):
    def get_feature_importance(self, *_: Any, **__: Any) -> None:
        """Each fit ends by asking for it, on every core. Nobody reads a trial's."""


class CatBoost(ClassifierMixin, BaseEstimator):
    def __init__(self, params: dict[str, Any]) -> None:
        self.params = params

    def binned(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> catboost.Pool:
        pool = catboost.Pool(np.array(X, order="F"), y, weight=weights, thread_count=1)
        pool.quantize(border_count=self.params["border_count"], random_seed=0)
        return pool

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        return self.fit_binned(self.binned(X, y, sample_weight))

    def fit_binned(self, pool: catboost.Pool, learner: type = catboost.CatBoost) -> Self:
        self.classes_ = np.array([0, 1])
        sampling = SUBSAMPLED if "subsample" in self.params else WHOLE
        self.booster_ = learner({**FIXED, **sampling, **self.params}).fit(pool)
        return self

    def margins(self, X: np.ndarray, segments: list[tuple[int, int]]) -> np.ndarray:
        """What each run of trees adds to the log-odds."""
        pool = catboost.Pool(np.array(X, order="F"), thread_count=1)
        predict = self.booster_.predict
        return np.array(
            [predict(pool, ntree_start=a, ntree_end=b, thread_count=1) for a, b in segments]
        )

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = expit(self.margins(X, [(0, 0)])[0])
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)
