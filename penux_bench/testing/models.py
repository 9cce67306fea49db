"""The contract of a model."""

from dataclasses import replace
from typing import Any

import numpy as np
import optuna
from scipy.special import logit

from penux_bench.data.cohort import Column
from penux_bench.model.checkpoints import load_checkpoint, with_weights
from penux_bench.model.estimators import (
    at_path_value,
    final_params,
    fit_estimator,
    output,
    path_outputs,
    path_values,
)
from penux_bench.model.named_table import Header
from penux_bench.model.plain.converting import checked_sum
from penux_bench.model.shap.shortcuts import find_shortcut, keeps_its_word
from penux_bench.plugin_api.model import Model, Params, Training
from penux_bench.stats.auc import auc
from penux_bench.testing.common import BrokenContract, easy_cohort, repeatable, require, round_trip

SEED = 7
SAMPLED_SETTINGS = 3
# Warm starts stop within the solver's tolerance of a cold start, not at the same bits.
PATH_TOLERANCE = 0.01


def _settings(model: Model) -> list[Params]:
    """The first trial, then a few at random."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(SEED))
    drawn = [study.ask(dict(model.space)).params for _ in range(1 + SAMPLED_SETTINGS)]
    return [{**drawn[0], **model.defaults}, *({**model.defaults, **one} for one in drawn[1:])]


def _rows(model: Model, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = easy_cohort(count, seed)
    if model.takes_table:
        X[::11, 2] = X[::13, -1] = np.nan
    return X, y


def _header(model: Model) -> Header | None:
    columns = [*(Column(f"x{at}") for at in range(5)), Column("x5", ("no", "yes"))]
    return Header(columns, np.arange(len(columns)), model.own_dtypes) if model.takes_table else None


def _fit(model: Model, params: Params, training: Training) -> Any:
    try:
        return fit_estimator(model, params, training, SEED, _header(model))
    except (TypeError, ValueError) as error:
        promises = {
            "takes_table": model.takes_table,
            "takes_groups": model.takes_groups,
            "takes_weights": training.weights is not None,
        }
        if declared := [name for name, made in promises.items() if made]:
            raise BrokenContract(f"it declares {' and '.join(declared)}, but: {error}") from error
        raise


def check_model(model: Model) -> None:
    if model.checkpoint:
        model = with_weights(model, load_checkpoint(model.checkpoint(None)))
    (X, y), (new, new_y) = _rows(model, 240, seed=0), _rows(model, 80, seed=1)
    unweighted = Training(X, y, groups=np.arange(len(y)) // 2 if model.takes_groups else None)
    first, *others = _settings(model)
    params = at_path_value(model, first, len(path_values(model)) // 2)

    def predict(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
        if model.takes_table or model.takes_groups:
            estimator = _fit(model, params, unweighted)
        else:
            estimator = model.build(dict(params), SEED)
            estimator.fit(X, y)
        try:
            return output(estimator, new)
        except ValueError as error:
            raise BrokenContract(str(error)) from error

    plain = repeatable(predict, X, y, new)
    require(auc(new_y, plain) > 0.7, "its output does not rise with the risk of the event")
    fitted = _fit(model, final_params(model, params), unweighted)
    whole = output(fitted, new)
    reloaded = round_trip(fitted, "the fitted model")
    require(np.allclose(output(reloaded, new), whole), "it predicts differently after pickling")
    require(
        np.allclose(output(fitted, new[:9]), whole[:9], atol=1e-5),
        "a row's prediction depends on the rows beside it, which would leak between folds",
    )
    trainings = [unweighted]
    if model.takes_weights:
        trainings.append(Training(X, y, np.where(y == 1, 3.0, 1.0), unweighted.groups))
        _check_weights(model, params, trainings[1], new, plain)
    for training in trainings:
        for trial in (first, *others):
            _check_path(model, trial, training, new)
    if model.shap:
        _check_shap(model, fitted, new, X)
    if model.trees:
        shortcut = find_shortcut(fitted, replace(model, shap=None), X, np.arange(X.shape[1]))
        require(shortcut is not None, "its `trees` do not add up to its output")
    if model.formula:
        for trial in (first, *others):
            settings = final_params(model, at_path_value(model, trial, -1))
            _check_formula(model, _fit(model, settings, trainings[-1]), np.vstack([X, new]))
    if model.gains:
        gain, splits, _ = model.gains.read(fitted)
        require(len(gain) == len(splits) == X.shape[1], "`gains` must cover every column")
        require(np.argmax(gain) in (0, 1), "`gains` does not rank the real predictors first")


def _check_weights(
    model: Model, params: Params, weighted: Training, new: np.ndarray, plain: np.ndarray
) -> None:
    raised = output(_fit(model, params, weighted), new).mean() > plain.mean()
    require(raised, "it declares takes_weights, but heavier events do not raise its output")


def _check_path(model: Model, trial: Params, training: Training, new: np.ndarray) -> None:
    outputs = path_outputs(model, trial, training, SEED, new, _header(model))
    for index in {0, len(outputs) - 1} if model.path else ():
        params = at_path_value(model, trial, index)
        plain = output(_fit(model, params, training), new)
        close = np.allclose(outputs[index], plain, atol=PATH_TOLERANCE)
        require(close, f"its path differs from a plain fit with {params}")


def _check_formula(model: Model, fitted: Any, rows: np.ndarray) -> None:
    assert model.formula
    require(not model.holds_patients, "a model that `holds_patients` cannot have a `formula`")
    try:
        checked_sum(model.formula(fitted), fitted, rows.astype(np.float32))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BrokenContract(f"its `formula` is wrong: {error}") from error


def _check_shap(model: Model, fitted: Any, new: np.ndarray, background: np.ndarray) -> None:
    assert model.shap
    values = np.asarray(model.shap.values(fitted, new.copy(), background.copy()))
    require(values.shape == new.shape, "its SHAP values do not have the shape of X")
    target = output(fitted, new)
    target = logit(target) if model.shap.scale == "log-odds" else target
    require(
        np.ptp(target - values.sum(axis=1)) < 1e-3,
        f"its SHAP values do not add up to its output on the {model.shap.scale} scale",
    )
    require(
        keeps_its_word(model.shap, fitted, background),
        "its SHAP values are not Shapley values against the background that it is given",
    )
