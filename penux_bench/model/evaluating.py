"""Tune a pipeline on one split, fit it and predict the test rows."""

from dataclasses import replace

import numpy as np
from cloudpickle import dumps

from penux_bench.model.estimators import FittedPipeline, final_params, gives_probability
from penux_bench.model.judging import Goal
from penux_bench.model.odds import odds_ratios
from penux_bench.model.outputs import Evaluated, Kept
from penux_bench.model.params import restored, stored
from penux_bench.model.pipeline import Fit, Pipeline, Split
from penux_bench.model.search import Search
from penux_bench.model.tuning import tune
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params

CHECKED_ROWS = 200
CHECKED_IMAGES = 8


def _tuned_and_fitted(
    workspace: Workspace,
    pipeline: Pipeline,
    split: Split,
    search: Search,
    only: Params | None,
    goal: Goal | None,
) -> tuple[Evaluated, FittedPipeline]:
    only = only and restored(pipeline.model, only)
    choice = tune(workspace, pipeline, split, search, only, goal)
    params = final_params(pipeline.model, choice.params)
    fitted, epochs = workspace.trained(pipeline, split.outer, params)
    evaluated = Evaluated(
        trial=stored(choice.trial),
        params=stored(params),
        inner_auc=float(choice.fold_aucs.mean()),
        inner_output=choice.inner_output,
        output=workspace.held_out(pipeline, split.outer, fitted),
        probability=gives_probability(fitted.estimator),
        epochs=epochs,
        merit=choice.merit,
    )
    return evaluated, fitted


def evaluate(
    workspace: Workspace, pipeline: Pipeline, split: Split, search: Search, goal: Goal | None = None
) -> Evaluated:
    return _tuned_and_fitted(workspace, pipeline, split, search, None, goal)[0]


def lock(
    workspace: Workspace,
    pipeline: Pipeline,
    split: Split,
    search: Search,
    only: Params,
    goal: Goal | None = None,
) -> Kept:
    """`only` is the one trial to run."""
    evaluated, fitted = _tuned_and_fitted(workspace, pipeline, split, search, only, goal)
    checked = split.outer.train[: CHECKED_IMAGES if pipeline.model.images else CHECKED_ROWS]
    kept = Kept(
        **vars(evaluated),
        pickle=np.frombuffer(dumps(fitted), np.uint8),
        check=fitted.output(workspace.cohort.take(checked)),
    )
    return _with_insides(kept, workspace, pipeline, split.outer, fitted)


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
        imputed, cohort = workspace.imputed(pipeline.inputs, fit).train, workspace.cohort
        rows = (each[fit.train] for each in (cohort.y, cohort.patient, cohort.person))
        odds = odds_ratios(fitted, imputed, *rows)
        return replace(kept, odds=odds)
    return kept
