"""Tune a pipeline on one split, fit it and predict the test rows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from cloudpickle import dumps

from penux_bench.model.estimators import FittedPipeline, final_params, gives_probability
from penux_bench.model.judging import Goal
from penux_bench.model.odds import odds_ratios
from penux_bench.model.outputs import Evaluated, Kept, Tuned
from penux_bench.model.params import stored
from penux_bench.model.pipeline import Fit, Pipeline, Split
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.converting import plain_model
from penux_bench.model.plain.sums import read_columns
from penux_bench.model.search import Search
from penux_bench.model.shap.explainer import background_rows
from penux_bench.model.tuning import Choice, are_probabilities, tune
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Model, Params

CHECKED_ROWS = 200
CHECKED_IMAGES = 8


def _tuned(choice: Choice, params: Params, probability: bool) -> Tuned:
    inner = float(choice.fold_aucs.mean()), choice.inner_output
    return Tuned(stored(params), *inner, probability, tuned_params=stored(choice.params))


def settle(
    workspace: Workspace, pipeline: Pipeline, split: Split, search: Search, goal: Goal | None = None
) -> Tuned:
    """Choose the settings, and fit nothing with them yet."""
    choice = tune(workspace, pipeline, split, search, goal)
    params = final_params(pipeline.model, choice.params)
    probability = workspace.gives_probability(pipeline, split.outer, params)
    return _tuned(choice, params, probability and are_probabilities(choice.inner_output))


def evaluate(
    workspace: Workspace, pipeline: Pipeline, split: Split, search: Search, goal: Goal | None = None
) -> Evaluated:
    choice = tune(workspace, pipeline, split, search, goal)
    params = final_params(pipeline.model, choice.params)
    fitted, epochs = workspace.trained(pipeline, split.outer, params)
    tuned = _tuned(choice, params, gives_probability(fitted.estimator))
    output = workspace.held_out(pipeline, split.outer, fitted)
    return Evaluated(**vars(tuned), output=output, epochs=epochs)


def lock(workspace: Workspace, pipeline: Pipeline, split: Split, params: Params) -> Kept:
    fitted = workspace.fitted(pipeline, split.outer, params)
    checked = split.outer.train[: CHECKED_IMAGES if pipeline.model.images else CHECKED_ROWS]
    kept = Kept(
        params=params,
        pickle=np.frombuffer(dumps(fitted), np.uint8),
        check=fitted.output(workspace.cohort.take(checked)),
        predictors=_needed(pipeline.model, fitted),
        given=np.unique(fitted.preparation.source).tolist(),
    )
    with suppress(NoFormula):
        imputer = pipeline.inputs.imputer or workspace.imputer
        plain = plain_model(fitted, pipeline.model, imputer, workspace.cohort.X[checked])
        kept = replace(kept, formula=np.frombuffer(plain.model_dump_json().encode(), np.uint8))
        if plain.formula.trees:
            rows = background_rows(len(split.outer.train), workspace.seed("contributions"))
            background = fitted.output(workspace.cohort.take(split.outer.train[rows]))
            kept = replace(kept, background=background)
    return _with_insides(kept, workspace, pipeline, split.outer, fitted)


def _needed(model: Model, fitted: FittedPipeline) -> np.ndarray:
    """A simple model is given more columns than it keeps."""
    source = fitted.preparation.source
    if model.simple and model.formula and len(source):
        source = source[read_columns(model.formula(fitted.estimator), len(source))]
    return np.unique(source)


def _with_insides(
    kept: Kept, workspace: Workspace, pipeline: Pipeline, fit: Fit, fitted: FittedPipeline
) -> Kept:
    """The gains of a model's trees, or its odds ratios."""
    model, estimator, source = pipeline.model, fitted.estimator, fitted.preparation.source
    if model.gains and len(source):
        gain, splits, trees = model.gains.read(estimator)
        training = workspace.prepared(pipeline, fit).training
        weights, y = training.weights, training.y
        ratio = 1.0 if weights is None else weights[y == 1].mean() / weights[y == 0].mean()
        return replace(
            kept,
            gain=np.bincount(source, gain),
            split_count=np.bincount(source, splits).astype(int),
            trees=int(trees),
            scale_pos_weight=float(ratio),
        )
    if model.reference and hasattr(estimator, "coef_") and gives_probability(estimator):
        imputed, cohort = workspace.imputed(pipeline.inputs, fit), workspace.cohort
        rows = (each[imputed.rows] for each in (cohort.y, cohort.patient, cohort.person))
        odds = odds_ratios(fitted, imputed.train, *rows)
        return replace(kept, odds=odds)
    return kept
