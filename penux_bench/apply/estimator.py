"""A locked model as a scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score

from penux_bench.apply.export.opening import open_models
from penux_bench.apply.intake.mapping import MappingLike, read_mapping
from penux_bench.apply.intake.reading import encode, open_table
from penux_bench.apply.packing import holds, packed, unpacked
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.apply.validation.overlap import find_overlap
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import Cohort
from penux_bench.data.files.reading import read_table
from penux_bench.data.outcome import code_outcome
from penux_bench.errors import InputError
from penux_bench.notes import notify
from penux_bench.phrases import counted, listing
from penux_bench.settings.cohort import CohortSettings

HONEST_FIGURES = "For cross-validated figures, read the run's leaderboard."


def _are_classes(y: Any) -> bool:
    return set(np.ravel(y).tolist()) <= {0, 1}


class LockedModel(ClassifierMixin, BaseEstimator):
    """Takes a DataFrame as the cohort was written, columns in any order. Class 1 is the event."""

    def __init__(
        self,
        folder: str | Path,
        pipeline: str | None = None,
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
        """Loads the locked model, and learns nothing. So it refuses development's rows, which
        cross-validation would go on to score as if the model had never seen them."""
        if not hasattr(self, "predictor_"):
            self._open()
        if y is not None and not _are_classes(y):
            raise InputError("Class 1 is the event: give y as 1 for the event and 0 otherwise.")
        if X is not None and (seen := self._seen(X)):
            raise InputError(
                f"A locked model cannot be fitted again, and it was trained on "
                f"{counted(seen, 'row')} of these, so their score would be too good. "
                f"{HONEST_FIGURES}"
            )
        return self

    def set_params(self, **params: Any) -> Self:
        super().set_params(**params)
        if params:
            self._open()
        return self

    def _open(self) -> None:
        _, locked = open_models(self.folder, self.plugins)
        mapping = read_mapping(self.mapping, locked.recipe)
        self.predictor_ = Predictor(locked, locked.named(self.pipeline), mapping)
        self.classes_, self.threshold_ = np.array([0, 1]), self.predictor_.threshold
        given = (locked.recipe.columns[at].name for at in locked.given([self.predictor_.name]))
        self.feature_names_in_ = np.array(list(given), object)
        self.n_features_in_ = len(self.feature_names_in_)

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        predictor = self.predictor_
        own = {"folder": Path(self.folder).resolve(), "mapping": predictor.mapping.model_dump()}
        return self.get_params() | own | {"files": packed(predictor.locked, predictor.name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The run's own folder serves while it holds this model, since it has the patients."""
        files = state.pop("files", None)
        self.__dict__.update(state)
        if files and not holds(Path(self.folder), files):
            self._unpacked = unpacked(files)
            self.folder = self._unpacked.name
        self._open()

    def _table(self, X: pd.DataFrame) -> Table:
        return open_table(X, self.predictor_.locked, self.predictor_.mapping, {}, every_row=True)

    def _rows(self, X: pd.DataFrame) -> Cohort:
        return self.predictor_.rows(self._table(X), self.accept_shift)

    def _seen(self, X: pd.DataFrame) -> int:
        """How many rows are copies of development's."""
        predictor, old = self.predictor_, self.predictor_.locked.patients
        new = encode(self._table(X), predictor.locked, [predictor.name], predictor.mapping)
        before = replace(old, y=np.full(len(old), -1))
        return int(find_overlap(before, new.cohort, new.read, False).by_values.sum())

    def score(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. `y` holds development's labels, or 1 for the event and 0 otherwise."""
        if self.predictor_.locked.has_patients and (seen := self._seen(X)):
            notify([f"The model was trained on {counted(seen, 'row')} of these. {HONEST_FIGURES}"])
        return float(accuracy_score(self._events(y), self.predict(X), sample_weight=sample_weight))

    def _events(self, y: Any) -> np.ndarray:
        recipe, given = self.predictor_.locked.recipe, pd.Series(np.ravel(y)).infer_objects()
        if given.dtype == bool:
            return given.to_numpy(int)
        table = read_table(given.to_frame("y"), CohortSettings())
        try:
            events = code_outcome(
                table, "y", recipe.event_values, other_values=recipe.other_values
            ).y
        except InputError:
            events = given.to_numpy(float) if _are_classes(given) else np.array([np.nan])
        if np.isnan(events).any() or (_are_classes(given) and (events != given).any()):
            raise InputError(
                f"It is not clear which rows of y have the event, which development wrote as "
                f"{listing(recipe.event_values)}. Give y as True for the event and False otherwise."
            )
        return events.astype(int)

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
        """Each predictor's SHAP value and the `(base)`. A row adds up to its risk's log-odds.

        Calling this asks for them however long they take, as `exact=True` does.
        """
        found = self.predictor_.explain(self._rows(X))
        values = pd.DataFrame(found.values, X.index, self.predictor_.features)
        values = values.reindex(columns=list(self.feature_names_in_), fill_value=0.0)
        values.loc[np.isnan(found.base)] = np.nan
        return values.assign(**{"(base)": found.base})

    def interval(self, X: pd.DataFrame) -> pd.DataFrame:
        """The 10th, 25th, 75th and 90th percentiles of each risk over other development samples."""
        return self.predictor_.interval(self._rows(X)).set_axis(X.index)
