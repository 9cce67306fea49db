"""Samplers, splitters, imputers and selectors of scikit-learn's kind, as plugins."""

import copy
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import TimeSeriesSplit

from penux_bench.api.objects.estimators import seeded
from penux_bench.errors import InputError
from penux_bench.plugin_api.steps import (
    Folds,
    Imbalance,
    Imputer,
    Selection,
    Selector,
    SplitRequest,
    Splitter,
)


def _resample(
    template: Any, X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    sampler = seeded(template, seed)
    if "categorical_features" in sampler.get_params():
        sampler.set_params(categorical_features=np.flatnonzero(categorical).tolist())
    more, labels = sampler.fit_resample(X.copy(), y.copy())
    more, codes = np.array(more), np.flatnonzero(categorical)
    # A sampler that takes codes for numbers makes up levels. Use the nearest real row's.
    made_up = ~np.all([np.isin(more[:, at], X[:, at]) for at in codes], axis=0)
    for label in np.unique(labels[made_up]) if len(codes) else ():
        rows, real = np.flatnonzero(made_up & (labels == label)), X[y == label]
        more[np.ix_(rows, codes)] = real[pairwise_distances_argmin(more[rows], real)][:, codes]
    return more, labels


def as_imbalance(name: str, sampler: Any) -> Imbalance:
    return Imbalance(name, resample=partial(_resample, sampler), about=type(sampler).__name__)


def as_imputer(name: str, imputer: Any) -> Imputer:
    """Core adds the missing indicators, since it must know each column's origin."""
    flagged = bool(getattr(imputer, "add_indicator", False))
    plain = copy.copy(imputer).set_params(add_indicator=False) if flagged else imputer
    return Imputer(name, partial(seeded, plain), indicators=flagged, about=type(imputer).__name__)


def _select(
    template: Any, X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int
) -> Selection:
    return Selection(seeded(template, seed).fit(X, y).get_support())


def as_selector(name: str, selector: Any) -> Selector:
    return Selector(name, partial(_select, selector), about=type(selector).__name__)


def _split(template: Any, by_site: bool, request: SplitRequest) -> Folds:
    splitter, column = copy.deepcopy(template), request.column
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = request.seed
    in_time = column is not None and not by_site
    order = np.argsort(np.asarray(column), kind="stable") if in_time else np.arange(len(request.y))
    groups = np.asarray(column) if by_site else request.patient[order]
    try:
        # Splitters that take no groups say so in a warning.
        with warnings.catch_warnings(action="ignore"):
            folds = list(splitter.split(order[:, None], request.y[order], groups))
        return [(order[train], order[test]) for train, test in folds]
    except (ValueError, IndexError, TypeError) as error:
        raise InputError(
            f"{type(template).__name__} cannot split the {len(order):,} analysed rows: {error}"
        ) from None


def as_splitter(name: str, splitter: Any, settings: Mapping[str, Any]) -> Splitter:
    """Groups are sites where the user names those, and else patients. `time` orders a series."""
    kind, is_listed = type(splitter).__name__, isinstance(getattr(splitter, "cv", None), list)
    by_site = "Group" in kind and bool(settings.get("site"))
    in_time = isinstance(splitter, TimeSeriesSplit) and bool(settings.get("time"))
    return Splitter(
        name,
        partial(_split, splitter, by_site),
        needs="site" if by_site else "time" if in_time else None,
        about="Folds that the researcher listed" if is_listed else f"scikit-learn's {kind}",
    )
