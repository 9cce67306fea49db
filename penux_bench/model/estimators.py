"""Fit a model plugin's classifier, and read its output for the event class."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from penux_bench.data.cohort import Cohort
from penux_bench.model.answers import checked_output
from penux_bench.model.named_table import Header, OnTable
from penux_bench.model.params import restored
from penux_bench.model.preparation import Preparation
from penux_bench.model.timing import timed
from penux_bench.plugin_api.extractor import Examples
from penux_bench.plugin_api.model import Model, Params, Training


class NoPredictors:
    """Stands in where no column varies or a selector keeps none: everyone gets one risk."""

    def __init__(self, y: np.ndarray) -> None:
        self.risk = float(y.mean())

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.tile([1 - self.risk, self.risk], (len(X), 1))


@timed("model")
def fit_estimator(
    model: Model, params: Params, training: Training, seed: int, header: Header | None = None
) -> Any:
    """`header` names the columns for a model that takes the table."""
    if not training.X.shape[1]:
        return NoPredictors(training.y)

    def fit(X: Any) -> Any:
        estimator = model.build(restored(model, params), seed)
        estimator.fit(X, training.y.copy(), **fit_keywords(estimator, training))
        return estimator

    # Copies, since a classifier may write to its input and these rows serve other fits.
    return OnTable(fit, header, training.X) if header else fit(training.X.copy())


def fit_keywords(estimator: Any, training: Training) -> dict[str, np.ndarray]:
    """A scikit-learn Pipeline takes them only under the name of its last step."""
    from sklearn.pipeline import Pipeline

    step = ""
    while isinstance(estimator, Pipeline):
        name, estimator = estimator.steps[-1]
        step += f"{name}__"
    given = {"sample_weight": training.weights, "groups": training.groups}
    given["sources"] = training.sources
    return {step + name: values.copy() for name, values in given.items() if values is not None}


def gives_probability(estimator: Any) -> bool:
    return hasattr(estimator, "predict_proba")


@timed("model")
def output(estimator: Any, design: np.ndarray) -> np.ndarray:
    """The probability of the event or, from a model that gives none, its score."""
    if not len(design):
        return np.empty(0)
    with _one_thread():
        if not gives_probability(estimator):
            return checked_output(estimator.decision_function(design.copy()), (len(design),))
        return _risks(estimator.predict_proba(design.copy()), len(design))


def _one_thread() -> AbstractContextManager[Any]:
    """As in the workers: with more, a search for neighbours settles ties another way."""
    if os.environ.get("OMP_NUM_THREADS") == "1":
        return nullcontext()
    return _openmp(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _openmp(modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, and only an import can add one."""
    return ThreadpoolController().select(user_api="openmp")


def _risks(both_classes: Any, rows: int) -> np.ndarray:
    risk = checked_output(np.asarray(both_classes)[:, 1], (rows,))
    if risk.min() < -1e-6 or risk.max() > 1 + 1e-6:
        raise ValueError("the model gave probabilities outside 0 to 1")
    return risk.clip(0, 1)


def path_values(model: Model) -> tuple[Any, ...]:
    return model.path.values if model.path else (None,)


def at_path_value(model: Model, params: Params, index: int) -> Params:
    return {**params, model.path.name: model.path.values[index]} if model.path else params


def final_params(model: Model, params: Params) -> Params:
    return model.refit(dict(params)) if model.refit else params


@timed("model")
def path_outputs(
    model: Model,
    params: Params,
    training: Training,
    seed: int,
    design: np.ndarray,
    header: Header | None = None,
) -> np.ndarray:
    """One row of output for each value on the model's path."""
    values = path_values(model)
    if model.path and training.X.shape[1]:
        outputs = model.path.predict(training, dict(params), seed, values, design)
        return checked_output(outputs, (len(values), len(design)))
    single = output(fit_estimator(model, params, training, seed, header), design)
    return np.tile(single, (len(values), 1))


@dataclass(frozen=True)
class FittedPipeline:
    preparation: Preparation
    estimator: Any
    images: str | None = None
    """For a model of images, the extractor whose scans it reads."""
    sampled_shap: bool = True

    def examples(self, rows: Cohort) -> Examples:
        scans, table = rows.scans[self.images or ""], self.preparation.design(rows.X)
        return Examples(np.stack(scans.pixels.tolist()), table.astype(float), scans.checkpoint)

    def output(self, rows: Cohort) -> np.ndarray:
        if self.images and len(rows):
            with timed("model"):
                return _risks(self.estimator.predict_proba(self.examples(rows)), len(rows))
        return output(self.estimator, self.preparation.design(rows.X))
