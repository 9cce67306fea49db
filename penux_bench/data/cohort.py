"""A typed cohort: numbers for the models, and the record of how the table became them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.census import Census

# Two columns that go with images and are no predictors. No extractor can have such a name.
IMAGE_KEY = "(image)"
PIXEL_SIZE = "(pixel size)"


@dataclass(frozen=True)
class Column:
    """A predictor, under the user's own name. `levels` is None for a numeric one."""

    name: str
    levels: tuple[str, ...] | None = None
    missing_codes: tuple[str, ...] = ()
    """The user's codes that were read as gaps, so that a new table is read alike."""
    derived_by: str | None = field(default=None, repr=False)
    """An extractor, `IMAGE_KEY` or `PIXEL_SIZE`. The table's own have None, and come first."""

    @property
    def is_predictor(self) -> bool:
        return self.derived_by not in (IMAGE_KEY, PIXEL_SIZE)


def derived_by(columns: Sequence[Column], origin: str | None) -> np.ndarray:
    return np.flatnonzero([column.derived_by == origin for column in columns])


@dataclass(frozen=True)
class Cohort:
    name: str
    X: np.ndarray
    """float64, rows by predictors. A category is its index in `levels`; a gap is NaN."""
    columns: tuple[Column, ...]
    y: np.ndarray
    """1 for the event, 0 otherwise."""
    patient: np.ndarray
    """Codes from 0. Rows that share a code stay on one side of every split."""
    rows: np.ndarray
    """Each row's 0-based position among the source's data rows."""
    roles: dict[str, pd.Series]
    """The columns named by `group`, `site`, `time` and `folds_from`, by setting, in row order."""
    subgroups: pd.DataFrame
    """Text labels, with a numeric column cut into thirds."""
    scores: pd.DataFrame
    audit: dict[str, Any]
    """JSON values only, and nothing patient-level: it is shown on the page. See `Audit`."""
    census: Census
    event_values: list[str]
    other_values: list[str]
    """The outcome's labels in full. The audit withholds a rare one."""
    other_outcomes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """1 for that outcome's event, 0 otherwise, NaN for a gap."""
    subtype: pd.Series | None = None
    """Text labels, with gaps."""
    excluded: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    """Like `X`, for the rows left out: no outcome, or a gap in a complete-case analysis."""
    excluded_patient: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    images: pd.Series = field(default_factory=pd.Series)
    """Each row's `Image`; empty for a plain table."""

    def derived_by(self, origin: str | None) -> np.ndarray:
        return derived_by(self.columns, origin)

    @property
    def table_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.derived_by is None)
