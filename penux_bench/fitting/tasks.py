"""The units of work. Each takes a workspace and returns arrays and JSON values to store."""

from typing import Any

import numpy as np
from joblib.externals.loky.backend.reduction import dumps

from penux_bench.fitting.estimators import final_params, gives_probability, output
from penux_bench.fitting.tuning import tune
from penux_bench.fitting.workspace import Workspace
from penux_bench.hooks.model import Params

Result = dict[str, Any]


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
    choice = tune(workspace, chosen, rows, only)
    params = final_params(chosen.model, choice.params)
    fitted = workspace.fitted(chosen, rows.outer, params)
    result = {
        "trial": choice.trial,
        "params": params,
        "inner_auc": float(choice.fold_aucs.mean()),
        "inner_output": choice.inner_output,
        "output": output(fitted.estimator, workspace.prepared(chosen, rows.outer).scored),
        "probability": gives_probability(fitted.estimator),
    }
    if keep:
        result["pickle"] = np.frombuffer(dumps(fitted), np.uint8)
    return result
