"""Patients as the models see them, in development and in any later table alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from penux_bench.data.audit.report import Audit
from penux_bench.data.census import Census
from penux_bench.plugin_api.extractor import Weights

NO_KEY = ""
Dtype = Literal["bool", "int", "float", "str", "category", "object"]


@dataclass(frozen=True)
class Column:
    """A predictor, under the user's own name. `levels` is None for a numeric one."""

    name: str
    levels: tuple[str, ...] | None = None
    missing_codes: tuple[str, ...] = ()
    """The user's codes that were read as gaps, so that a new table is read alike."""
    derived_by: str | None = field(default=None, repr=False)
    """An extractor. The table's own have None, and come first."""
    dtype: Dtype | None = field(default=None, repr=False, compare=False)
    """How a DataFrame held it."""


def derived_by(columns: Sequence[Column], origin: str | None) -> np.ndarray:
    return np.flatnonzero([column.derived_by == origin for column in columns])


@dataclass(frozen=True)
class Scans:
    """What one extractor read of each row's image, for the models that train on it."""

    pixels: np.ndarray
    """One array for each row, so that taking rows copies none."""
    checkpoint: Weights | None


@dataclass(frozen=True)
class Study:
    """How a development table became a cohort."""

    audit: Audit
    census: Census
    event_values: list[str]
    other_values: list[str]
    """The outcome's labels in full. The audit withholds a rare one."""
    excluded: np.ndarray
    """Like `X`, for the rows left out: no outcome, or a gap in a complete-case analysis."""
    excluded_patient: np.ndarray
    thirds: dict[str, dict[str, float]]
    """By subgroup column: each label's upper end, if its numbers were cut into thirds."""
    image_columns: dict[str, Column] = field(default_factory=dict)
    """By role: `image` and `pixel size`."""


def _nothing() -> np.ndarray:
    return np.empty(0, object)


@dataclass(frozen=True)
class Cohort:
    """Every field but `columns` and `origin` has an entry for each row, or is empty."""

    X: np.ndarray
    """float64, rows by predictors. A category is its index in `levels`; a gap is NaN."""
    columns: tuple[Column, ...]
    y: np.ndarray
    """1 for the event, 0 otherwise, and -1 for a new patient whose outcome is not known."""
    patient: np.ndarray
    """Rows that share a code stay on one side of every split."""
    rows: np.ndarray
    """Each row's 0-based position among the source's data rows."""
    key: np.ndarray = field(default_factory=_nothing)
    """Patient keys as a locked run hashes them, or `NO_KEY`."""
    images: np.ndarray = field(default_factory=_nothing)
    """Each row's `Image`; None in a new table's empty row."""
    scans: dict[str, Scans] = field(default_factory=dict)
    roles: dict[str, pd.Series] = field(default_factory=dict)
    """The columns named by `group`, `site`, `time`, `folds_from` and `subtype`, by setting."""
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Text labels, with a numeric column cut into thirds."""
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    other_outcomes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """1 for that outcome's event, 0 otherwise, NaN for a gap."""
    origin: Study | None = None
    linked: np.ndarray = field(default_factory=_nothing)
    """Codes that also join rows which merely may be one patient's. Read it through `person`."""

    @classmethod
    def unlabelled(cls, X: np.ndarray, columns: Sequence[Column]) -> Self:
        """New rows, of which nothing else is known."""
        places = np.arange(len(X))
        keys = np.full(len(X), NO_KEY, object)
        return cls(X, tuple(columns), np.full(len(X), -1), places, places, keys)

    @classmethod
    def joined(cls, parts: Sequence["Cohort"]) -> Self:
        """Different parts hold different patients. Only scores and scans that all have are kept."""

        def stacked(name: str) -> np.ndarray:
            arrays = [getattr(part, name) for part in parts]
            return np.concatenate(arrays) if all(map(len, arrays)) else arrays[0][:0]

        parts = [part for part in parts if len(part)] or parts[:1]
        which = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        scans = {
            name: replace(found, pixels=np.concatenate([p.scans[name].pixels for p in parts]))
            for name, found in parts[0].scans.items()
            if all(name in part.scans for part in parts)
        }
        people = np.concatenate([part.person for part in parts])
        arrays: dict[str, Any] = {n: stacked(n) for n in ("X", "y", "rows", "key", "images")}
        return cls(
            columns=parts[0].columns,
            patient=pd.factorize(stacked("patient") * len(parts) + which)[0],
            linked=pd.factorize(people * len(parts) + which)[0],
            scans=scans,
            subgroups=pd.concat([part.subgroups for part in parts], ignore_index=True),
            scores=pd.concat([part.scores for part in parts], join="inner", ignore_index=True),
            **arrays,
        )

    def __len__(self) -> int:
        return len(self.y)

    def take(self, chosen: np.ndarray) -> Self:
        """`chosen` holds flags or positions."""

        def cut(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: cut(item) for key, item in value.items()}
            if isinstance(value, Scans):
                return replace(value, pixels=value.pixels[chosen])
            if isinstance(value, pd.Series | pd.DataFrame) and len(value):
                return value.iloc[chosen].reset_index(drop=True)
            return value[chosen] if isinstance(value, np.ndarray) and len(value) else value

        return replace(self, **{each.name: cut(getattr(self, each.name)) for each in fields(self)})

    def for_workers(self) -> "Cohort":
        """With no key, path or date."""
        arrays = self.y, self.patient, self.rows
        return Cohort(self.X, self.columns, *arrays, scans=self.scans, linked=self.linked)

    def derived_by(self, origin: str | None) -> np.ndarray:
        return derived_by(self.columns, origin)

    @property
    def person(self) -> np.ndarray:
        """Whom the disclosure rule counts. Folds and intervals go by `patient`."""
        return self.linked if len(self.linked) else self.patient

    @property
    def study(self) -> Study:
        assert self.origin is not None, "only a development cohort was audited"
        return self.origin

    @property
    def audit(self) -> Audit:
        return self.study.audit

    @property
    def categorical(self) -> np.ndarray:
        return np.array([column.levels is not None for column in self.columns], bool)

    @property
    def table_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.derived_by is None)
