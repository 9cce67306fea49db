"""The units of work. Each takes a workspace and returns arrays and JSON values to store."""

from typing import Any

import numpy as np
from cloudpickle import dumps

from penux_bench.model.estimators import FittedPipeline, final_params, gives_probability, output
from penux_bench.model.odds import odds_ratios
from penux_bench.model.params import restored, stored
from penux_bench.model.pipeline import Fit, Pipeline
from penux_bench.model.tuning import tune
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params

Result = dict[str, Any]
CHECKED_ROWS = 200
CHECKED_IMAGES = 8


def select_columns(workspace: Workspace, pipeline: str, fit: str) -> Result:
    fits = (f for split in workspace.job.splits for f in (split.outer, *split.inner))
    found = next(candidate for candidate in fits if candidate.name == fit)
    return workspace.select(workspace.job.pipelines[pipeline].inputs, found)


def evaluate(
    workspace: Workspace, pipeline: str, split: int, only: Params | None = None, keep: bool = False
) -> Result:
    """Tune on the inner folds, fit on the training rows and predict the test rows.

    `only` names the one trial to run, and `keep` returns the fitted pipeline too.
    """
    chosen, rows = workspace.job.pipelines[pipeline], workspace.job.splits[split]
    choice = tune(workspace, chosen, rows, only and restored(chosen.model, only))
    params = final_params(chosen.model, choice.params)
    if chosen.model.images:
        fitted, epochs = workspace.watched(chosen, rows.outer, params)
    else:
        fitted, epochs = workspace.fitted(chosen, rows.outer, params), []
    result = {
        "trial": stored(choice.trial),
        "params": stored(params),
        "inner_auc": float(choice.fold_aucs.mean()),
        "inner_output": choice.inner_output,
        "output": output(fitted.estimator, workspace.prepared(chosen, rows.outer).scored),
        "probability": gives_probability(fitted.estimator),
        "epochs": epochs,
    }
    if keep:
        result["pickle"] = np.frombuffer(dumps(fitted), np.uint8)
        checked = rows.outer.train[: CHECKED_IMAGES if chosen.model.images else CHECKED_ROWS]
        result["check"] = fitted.output(workspace.job.X[checked])
        result |= _weights(workspace, chosen, rows.outer, fitted)
    return result


def _weights(workspace: Workspace, pipeline: Pipeline, fit: Fit, fitted: FittedPipeline) -> Result:
    """What can be read from a locked model: the gains of its trees, or its odds ratios."""
    model, job, source = pipeline.model, workspace.job, fitted.preparation.source
    if model.gains and len(source):
        gain, splits, trees = model.gains.read(fitted.estimator)
        training = workspace.prepared(pipeline, fit).training
        weights, y = training.weights, training.y
        ratio = 1.0 if weights is None else weights[y == 1].mean() / weights[y == 0].mean()
        return {
            "gain": np.bincount(source, gain),
            "split_count": np.bincount(source, splits).astype(int),
            "trees": int(trees),
            "scale_pos_weight": float(ratio),
        }
    if (
        model.reference
        and hasattr(fitted.estimator, "coef_")
        and gives_probability(fitted.estimator)
    ):
        imputed = workspace.imputed(pipeline.inputs, fit).train
        return {"odds": odds_ratios(fitted, imputed, job.y[fit.train], job.patient[fit.train])}
    return {}
