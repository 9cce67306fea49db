"""What each kind of work returns. Fields are arrays or JSON values, so that they can be stored."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from penux_bench.plugin_api.model import Params

Columns = dict[str, list[Any]]
"""A table, by column."""


@dataclass(frozen=True)
class Result:
    seconds: float = field(default=0.0, kw_only=True)


@dataclass(frozen=True)
class Selected(Result):
    kept: np.ndarray
    """Columns of the imputed table."""
    chosen: np.ndarray
    """The cohort columns behind them."""
    tables: list[dict[str, Any]]


@dataclass(frozen=True)
class Tuned(Result):
    params: Params
    """To be fitted: with the value on the path, and after any `refit`."""
    inner_auc: float
    inner_output: np.ndarray
    """In the order of `Split.inner_rows`."""
    probability: bool
    tuned_params: Params = field(default_factory=dict, kw_only=True)
    """Before `refit`, and so quicker to fit."""


@dataclass(frozen=True)
class Evaluated(Tuned):
    output: np.ndarray
    epochs: list[dict[str, Any]]


@dataclass(frozen=True)
class Kept(Result):
    """A final fit, with what can be read from it."""

    params: Params
    pickle: np.ndarray
    check: np.ndarray
    """Its output on the first training rows."""
    predictors: np.ndarray
    """The cohort columns that it needs."""
    given: list[int] = field(default_factory=list)
    """The cohort columns that it was fitted to."""
    formula: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    """A `PlainModel` as JSON, if it has one."""
    background: np.ndarray = field(default_factory=lambda: np.empty(0))
    """If it has trees too, its output on the rows against which a new patient is explained."""
    odds: list[dict[str, Any]] = field(default_factory=list)
    gain: np.ndarray = field(default_factory=lambda: np.empty(0))
    split_count: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    trees: int = 0
    scale_pos_weight: float = 1.0


@dataclass(frozen=True)
class Refits(Result):
    """One fold's test rows, predicted after training on less."""

    sizes: list[int]
    """Of each refit, then of the whole."""
    outputs: np.ndarray


@dataclass(frozen=True)
class Explained(Refits):
    rows: np.ndarray
    columns: np.ndarray
    shap: np.ndarray
    scale: str
    method: str
    background: np.ndarray
    """The output on the rows that the values start from. Empty if the model declines."""


@dataclass(frozen=True)
class Described(Result):
    shared: dict[str, Columns] = field(default_factory=dict)
    """With no small cell."""
    private: dict[str, Columns] = field(default_factory=dict)
