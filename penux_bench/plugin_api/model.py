"""The description of a model, and of the optional shortcuts that make it quick."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from penux_bench.errors import InputError
from penux_bench.plugin_api.formula import Formula, Tree

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

Params = dict[str, Any]
Scaling = Literal["standard", "robust", "zero-one", "symmetric", "none"]
T = TypeVar("T")
# Shortcuts work on the prepared matrix, and a path is scored without `build`.
_EXCLUSIVE = {
    "takes_table": ("path", "shap", "trees", "formula", "gains", "images"),
    "takes_groups": ("images",),
    "takes_sources": ("takes_table", "images"),
    "checkpoint": ("path",),
}


@dataclass(frozen=True)
class Training:
    """Prepared training rows. They serve every trial, so they are read-only."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    """Each row's patient, for a model that `takes_groups`."""
    sources: np.ndarray | None = None
    """Each column's predictor, for a model that `takes_sources`."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep work that depends on these rows alone, such as binning, for later trials."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]


@dataclass(frozen=True)
class Path:
    """A parameter whose values can all be scored for about the price of one fit."""

    name: str
    values: tuple[Any, ...]
    """Simplest model first: ties go to the earlier value."""
    predict: Callable[[Training, Params, int, tuple[Any, ...], np.ndarray], np.ndarray]
    """`predict(training, params, seed, values, X)`: one row of the model's output per value."""


@dataclass(frozen=True)
class Shap:
    """Interventional Shapley values: `values(fitted, X, background)` has the shape of X."""

    values: Callable[[Any, np.ndarray, np.ndarray], np.ndarray]
    scale: Literal["log-odds", "probability", "score"]


@dataclass(frozen=True)
class Gains:
    """What a sum of trees gained from each column, for `model-weights.json`."""

    read: Callable[[Any], tuple[np.ndarray, np.ndarray, int]]
    """`read(fitted)`: each column's total gain, each column's splits, and the number of trees."""
    measure: str = "the fall in training loss"
    """What this library counts as a split's gain."""


@dataclass(frozen=True)
class Model:
    """`build(params, seed)` gives an unfitted scikit-learn classifier that uses one thread."""

    name: str
    build: Callable[..., Any]
    _: KW_ONLY
    space: Mapping[str, BaseDistribution] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The first trial. Keys that are not in `space` stay fixed."""
    for_rows: Callable[[int], Params] | None = None
    """Further defaults for a cohort of this many rows."""
    other_parameters: tuple[str, ...] | None = None
    """What `spaces` may set besides `space`, `defaults` and the path. None allows any name."""
    scaling: Scaling = "standard"
    takes_weights: bool = False
    takes_table: bool = False
    """`X` is a DataFrame under the user's names, with its gaps, its units and its labels."""
    own_dtypes: bool = False
    """That DataFrame has the user's own dtypes, in place of floats and categoricals."""
    takes_groups: bool = False
    """`fit` gets `groups`, a code for each row's patient, to split its rows by."""
    takes_sources: bool = False
    """`fit` gets `sources`, a code for the predictor behind each column: a category's levels share
    one, as do a number and its missing indicator. The run's `scaling` does not apply."""
    only_when_named: bool = False
    """No preset includes it."""
    sampled_shap: bool = True
    """False if predicting is too slow to sample SHAP values. Exact ones are still given."""
    checkpoint: Callable[[pathlib.Path | None], pathlib.Path] | None = None
    """`checkpoint(folder)` finds a file of weights in the user's folder or, with no folder,
    downloads it. The model is then made by `build(params, seed, weights)`."""
    libraries: tuple[str, ...] = ()
    """The distributions that it needs. Their versions are part of each result's key."""
    extra: str | None = None
    """The extra that installs them."""
    most_rows: int | None = None
    """With more training rows than this, the model is skipped."""
    most_columns: int | None = None
    """With more columns than this, each training set is screened down to its strongest ones."""
    quick: bool = False
    """Part of the `quick` preset."""
    reference: bool = False
    """With no imbalance handler, the pipeline that all others are compared with."""
    blend_share: float = 1.0
    """Its usual weight in `ensemble`, beside about 8 for all built-in models. 0 keeps it out."""
    simple: bool = False
    """Small enough to work out by hand. The page says what that costs against the recommended."""
    cost: float = 20.0
    """Rough milliseconds a fit on 1,000 rows by 50 columns. It orders tasks and estimates time."""
    path: Path | None = None
    glimpse: Mapping[str, Any] = field(default_factory=dict)
    """Settings that make a fit far cheaper, such as few trees. A trial is first fitted with them,
    and dropped unless it is ahead of the best trial fitted likewise."""
    refit: Callable[[Params], Params] | None = None
    """Turns tuned settings into slower, steadier ones for the fit that is scored."""
    shap: Shap | None = None
    trees: Callable[[Any], list[Tree]] | None = None
    """`trees(fitted)`, for a model that is a constant plus a sum of trees."""
    formula: Callable[[Any], Formula] | None = None
    """`formula(fitted)`, for a model that can be exported."""
    holds_patients: bool = False
    """The fitted model keeps training rows, so it cannot be exported."""
    gains: Gains | None = None
    images: str | None = None
    """For a model that trains on images, the extractor that reads them. What `build` gives has
    `train(examples, y, weights)`, which yields after each epoch, and `predict_proba(examples)`."""
    with_table: bool = False
    """A model of images that takes the table's columns too."""
    about: str = ""
    traits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Phrases that name the variant after `about` in the methods text. Each is left out if the
    experiment states one of the parameters beside it."""
    tunes_itself: bool = False
    """It searches its own settings as it fits, and the methods text says so."""
    refit_about: str = ""
    """What `refit` does, as in "200 trees"."""

    def __post_init__(self) -> None:
        if self.images:
            object.__setattr__(self, "only_when_named", True)
        if not 0 <= self.blend_share < np.inf:
            raise InputError(f"The blend_share of {self.name} must be 0 or more.")
        for one, others in _EXCLUSIVE.items():
            for other in others:
                if getattr(self, one) and getattr(self, other):
                    raise InputError(f"{self.name} cannot have both {one} and {other}. Drop one.")

    def scaling_under(self, asked: Scaling | None) -> Scaling:
        """Its scaling in a run that asks for one."""
        return self.scaling if self.takes_sources else asked or self.scaling
