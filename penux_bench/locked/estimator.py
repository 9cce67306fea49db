"""A locked model as a scikit-learn classifier."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from penux_bench.errors import InputError
from penux_bench.locked.mapping import MappingLike, read_mapping
from penux_bench.locked.models import Locked, notify
from penux_bench.locked.prediction import APPROXIMATE, Predictor
from penux_bench.locked.reading import open_table
from penux_bench.store.run import Run


class LockedModel(ClassifierMixin, BaseEstimator):
    """Takes a DataFrame as the cohort was written, columns in any order. Class 1 is the event."""

    def __init__(
        self,
        folder: str | Path,
        pipeline: str = "auto",
        mapping: MappingLike = None,
        accept_shift: str | Iterable[str] = (),
        plugins: Iterable[object] = (),
    ) -> None:
        self.folder = folder
        self.pipeline = pipeline
        self.mapping = mapping
        self.accept_shift = accept_shift
        self.plugins = plugins

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Loads the locked model. Like scikit-learn's `FrozenEstimator`, it learns nothing."""
        locked = Locked.of(Run(self.folder), self.plugins)
        mapping = read_mapping(self.mapping, locked.recipe)
        self.predictor_ = Predictor(locked, locked.named(self.pipeline), mapping)
        self.classes_, self.threshold_ = np.array([0, 1]), self.predictor_.threshold
        self.feature_names_in_ = np.array(self.predictor_.features, object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The development rows stay in the run's folder, wherever a pickle of this travels."""
        return self.get_params()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.fit()

    def _rows(self, X: pd.DataFrame) -> np.ndarray:
        predictor = self.predictor_
        table = open_table(X, predictor.locked, predictor.mapping, {})
        return predictor.rows(table, self.accept_shift)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        risk = self.predictor_.risk(self._rows(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """1 where the risk is at or above the locked threshold."""
        risk = self.predict_proba(X)[:, 1]
        if (blank := np.flatnonzero(np.isnan(risk))).size:
            raise InputError(f"Row {blank[0]} has no class: every predictor is empty. Drop it.")
        return (risk >= self.threshold_).astype(int)

    def contributions(self, X: pd.DataFrame, exact: bool = False) -> pd.DataFrame:
        """Each predictor's SHAP value and the `(base)`. A row adds up to its risk's log-odds."""
        found = self.predictor_.explain(self._rows(X), exact)
        if found.method == "additive":
            notify([APPROXIMATE.format("exact=True")])
        columns = [*self.feature_names_in_, "(base)"]
        return pd.DataFrame(np.column_stack([found.values, found.base]), X.index, columns)

    def interval(self, X: pd.DataFrame) -> pd.DataFrame:
        """The 10th, 25th, 75th and 90th percentiles of each risk over 100 bootstrap refits."""
        return self.predictor_.interval(self._rows(X)).set_axis(X.index)
