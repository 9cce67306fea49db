"""The contracts of the plugins other than models."""

import inspect

import numpy as np
import pandas as pd

from penux_bench.errors import InputError
from penux_bench.plan.folds import repeats_of
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.plugin_api.metric import Metric
from penux_bench.plugin_api.steps import (
    Dataset,
    Imbalance,
    Imputer,
    Selector,
    SplitRequest,
    Splitter,
)
from penux_bench.testing.common import BrokenContract, easy_cohort, repeatable, require, round_trip

SEED = 7


def check_dataset(dataset: Dataset) -> None:
    table = dataset.load()
    require(isinstance(table, pd.DataFrame), "`load` must return a DataFrame")
    require(table.equals(dataset.load()), "it is not deterministic")
    outcome = dataset.settings.get("outcome")
    require(outcome is None or outcome in table, f"it has no column {outcome!r}")


def check_splitter(splitter: Splitter) -> None:
    _, y = easy_cohort()
    patient = np.arange(len(y)) // 2
    column = pd.Series(patient % 5, name="column") if splitter.needs else None

    def request(y: np.ndarray, patient: np.ndarray, seed: int) -> SplitRequest:
        return SplitRequest(y, patient, column, 5, 0.2, seed)

    def sides(y: np.ndarray, patient: np.ndarray, seed: int = SEED) -> np.ndarray:
        """Folds by training and test by rows."""
        try:
            repeats = repeats_of(splitter, request(y, patient, seed))
        except InputError as error:
            raise BrokenContract(str(error)) from None
        return np.array(
            [
                [each.training.get(fold, each.labels != fold), each.labels == fold]
                for each in repeats
                for fold in np.unique(each.labels[each.labels >= 0]).tolist()
            ]
        )

    folds = repeatable(sides, y, patient)
    require(folds.any(axis=2).all(), "it must test some rows, train on some")
    require((folds[:, 1, ::2] == folds[:, 1, 1::2]).all(), "it puts one patient in two folds")
    if splitter.needs == "time" and len(folds) > 1:
        first = next(iter(splitter.split(request(y, patient, SEED))))
        require(
            isinstance(first, tuple | list),
            "it numbers several folds by time, and a numbered fold could train on later rows: "
            "give (training rows, test rows) for each",
        )
    if splitter.repeatable:
        again = sides(y, patient, SEED + 1)
        require(not np.array_equal(folds, again), "repeatable, but it ignores the seed")


def check_imputer(imputer: Imputer) -> None:
    X, new = easy_cohort()[0].astype(float), easy_cohort(40, seed=1)[0].astype(float)
    X[::7, 0] = new[::3, 0] = new[::5, 1] = np.nan

    def fill(X: np.ndarray, new: np.ndarray) -> np.ndarray:
        return np.asarray(round_trip(imputer.build(SEED).fit(X), "it").transform(new))

    filled, known = repeatable(fill, X, new), ~np.isnan(new)
    require(filled.shape == new.shape and np.isfinite(filled).all(), "it must fill every gap")
    require(np.allclose(filled[known], new[known]), "it changed values that were not gaps")
    require(
        np.allclose(fill(X, new[:7].copy()), filled[:7]), "it learns from the rows that it fills"
    )


def check_extractor(extractor: Extractor) -> None:
    """Only its description: the kit has no image of the kind that it reads."""
    try:
        inspect.signature(extractor.read).bind(None, **extractor.options)
    except TypeError as error:
        raise BrokenContract(f"`read` must take the files and each option: {error}") from None


def check_imbalance(handler: Imbalance) -> None:
    X, y = easy_cohort()
    if resample := handler.resample:
        categorical = np.arange(X.shape[1]) == X.shape[1] - 1
        more, labels = repeatable(
            lambda X, y, kinds: tuple(resample(X, y, kinds, SEED)), X, y, categorical
        )
        require(more.shape == (len(labels), X.shape[1]), "it must keep the columns, one y a row")
        require(set(labels) == {0, 1} and np.isfinite(more).all(), "it must keep both classes")
        require(np.isin(more[:, -1], X[:, -1]).all(), "it invented a level of a category")
    if pick := handler.rows:
        rows = np.asarray(repeatable(lambda y: pick(y, SEED), y))
        require(np.isin(rows, range(len(y))).all(), "`rows` must be positions in y")
        require(set(y[rows]) == {0, 1}, "it must keep both classes")
    if handler.weigh:
        weights = np.asarray(repeatable(handler.weigh, y))
        require(
            weights.shape == y.shape and (weights > 0).all(), "each row needs a positive weight"
        )


def check_selector(selector: Selector) -> None:
    X, y = easy_cohort()

    def keep(X: np.ndarray, y: np.ndarray, patient: np.ndarray) -> np.ndarray:
        return np.asarray(selector.select(X, y, patient, SEED, **selector.options).keep)

    kept = repeatable(keep, X.astype(float), y, np.arange(len(y)))
    require(kept.dtype == bool and kept.shape == (X.shape[1],), "`keep` needs a flag a column")
    require(kept[:2].any(), "it drops both of two strong predictors")


def check_metric(metric: Metric) -> None:
    X, y = easy_cohort()
    risk = 1 / (1 + np.exp(2.0 - X[:, 0].astype(float)))
    value = repeatable(metric.score, y, risk, risk >= 0.25)
    low, high = metric.bounds
    require(np.isfinite(value) and low <= value <= high, f"it gave {value}, outside its bounds")
    backwards = metric.score(y[::-1], risk[::-1], risk[::-1] >= 0.25)
    require(np.isclose(value, backwards), "it depends on the order of the rows")
