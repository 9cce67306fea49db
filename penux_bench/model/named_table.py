"""For a model that takes the user's own table. Inside core its rows stay a matrix of numbers,
with codes for labels and NaN for gaps; they become a DataFrame only at the estimator's edge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from penux_bench.data.cohort import Column
from penux_bench.model.answers import checked_output
from penux_bench.model.dtypes import as_held
from penux_bench.model.imputation import Imputation
from penux_bench.model.preparation import Preparation

# It passes a logarithm and a division.
WITHHELD_NUMBER = 1.0


class _KeepGaps:
    def transform(self, X: np.ndarray) -> np.ndarray:
        return X


@dataclass(frozen=True)
class AsRecorded(Preparation):
    """Takes some of the cohort's columns, and changes no value."""

    @classmethod
    def of(cls, offered: np.ndarray, chosen: np.ndarray) -> Self:
        nothing = Imputation(offered, _KeepGaps(), offered[:0], {})
        return cls(nothing, (), np.flatnonzero(np.isin(offered, chosen)))

    def scale(self, imputed: np.ndarray) -> np.ndarray:
        return imputed.take(self.kept, axis=1)


@dataclass(frozen=True)
class Header:
    """The cohort's columns, and the places of those that the design holds."""

    columns: Sequence[Column]
    given: np.ndarray
    own_dtypes: bool = False

    def frame(self, design: np.ndarray, whole: bool) -> pd.DataFrame:
        """If `whole`, the withheld columns are there too, with one value for everyone."""
        given = dict(zip(self.given.tolist(), design.T, strict=True))
        cells: dict[str, Any] = {}
        for at in range(len(self.columns)) if whole else given:
            name, levels = self.columns[at].name, self.columns[at].levels
            values = given.get(at, np.full(len(design), 0 if levels else WITHHELD_NUMBER))
            if levels is None:
                cells[name] = values.astype(float)
            else:
                codes = np.nan_to_num(values, nan=-1).astype(int)
                cells[name] = pd.Categorical.from_codes(codes, pd.Index(levels))
            if self.own_dtypes:
                cells[name] = as_held(pd.Series(cells[name]), self.columns[at].dtype)
        return pd.DataFrame(cells)


class OnTable:
    """A fitted estimator of DataFrames, which predicts rows of the design."""

    def __init__(
        self, fit: Callable[[pd.DataFrame], Any], header: Header, design: np.ndarray
    ) -> None:
        self.header, self.whole = header, False
        with _looking_for_gaps():
            try:
                self.estimator = fit(header.frame(design, whole=False))
            except (AttributeError, LookupError, ValueError):
                if len(header.given) == len(header.columns):
                    raise
                # It may name a column that a selector or a feature set has withheld.
                self.estimator, self.whole = fit(header.frame(design, whole=True)), True
        self._seen, self._typical = [], np.empty(design.shape[1])
        for place, values in enumerate(design.T):
            known, labelled = values[~np.isnan(values)], header.columns[header.given[place]].levels
            self._seen.append(np.unique(values) if labelled else None)
            middle = np.median(known) if len(known) else np.nan
            commonest = labelled and len(known)
            self._typical[place] = np.bincount(known.astype(int)).argmax() if commonest else middle
        self._had_gaps = np.isnan(design).any(axis=0)

    def __getattr__(self, name: str) -> Callable[[np.ndarray], np.ndarray]:
        """It has whichever of the two that the estimator has."""
        if name in ("predict_proba", "decision_function") and hasattr(self.estimator, name):
            return partial(self._predict, name)
        raise AttributeError(name)

    def _ask(self, method: str, design: np.ndarray) -> np.ndarray:
        with _looking_for_gaps():
            given = getattr(self.estimator, method)(self.header.frame(design, self.whole))
        return checked_output(given, np.shape(given))

    def _predict(self, method: str, design: np.ndarray) -> np.ndarray:
        try:
            return self._ask(method, design)
        except ValueError:
            return self._ask(method, self._acceptable(method, design))

    def _acceptable(self, method: str, design: np.ndarray) -> np.ndarray:
        """A gap or a label that training lacked, and that the estimator refuses, gives way to
        the column's typical value. Each is tried alone, so no row depends on another."""
        design = design.copy()
        for place, (values, seen) in enumerate(zip(design.T, self._seen, strict=True)):
            gaps = np.isnan(values)
            labels = np.zeros(len(values), bool) if seen is None else ~np.isin(values, seen)
            for new in (gaps & ~self._had_gaps[place], labels & ~gaps):
                if new.any() and self._refuses(method, place, values[new][0]):
                    values[new] = self._typical[place]
        return design

    def _refuses(self, method: str, place: int, value: float) -> bool:
        probe = np.where(np.arange(len(self._typical)) == place, value, self._typical)
        try:
            self._ask(method, probe[None])
        except ValueError:
            return True
        return False


def _looking_for_gaps() -> Any:
    """Workers tell scikit-learn that there are none."""
    from sklearn import config_context

    return config_context(assume_finite=False)
