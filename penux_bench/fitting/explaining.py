"""The task behind the explanations: one outer fold's SHAP values and learning curve."""

import numpy as np

from penux_bench.fitting.estimators import output
from penux_bench.fitting.pipeline import Fit, Pipeline
from penux_bench.fitting.shap_values import attribute
from penux_bench.fitting.tasks import Result
from penux_bench.fitting.workspace import Workspace
from penux_bench.hooks.model import Params
from penux_bench.stats.auc import auc

TRAINING_SHARES = (0.15, 0.3, 0.6)
FEWEST_PER_CLASS = 3
BACKGROUND_ROWS = 500


def explain(workspace: Workspace, pipeline: str, split: int, params: Params, rows: int) -> Result:
    """Both use the settings that the fold's own inner folds chose, and its held-out rows."""
    job = workspace.job
    chosen, fit = job.pipelines[pipeline], job.splits[split].outer
    fitted = workspace.fitted(chosen, fit, params)
    rng = np.random.default_rng(workspace.seed("explain", fit.name))
    explained = np.sort(rng.permutation(fit.scored)[:rows])
    background = rng.permutation(fit.train)[:BACKGROUND_ROWS]
    design = fitted.preparation.design
    attribution = attribute(
        fitted,
        chosen.model.shap,
        design(job.X[explained]),
        design(job.X[background]),
        workspace.seed("shap", fit.name),
    )
    if not np.isfinite(attribution.values).all():
        raise ValueError("the SHAP values are NaN or infinite")
    smaller = [_smaller(workspace, fit, share) for share in TRAINING_SHARES]
    return {
        "rows": explained,
        "columns": attribution.columns,
        "shap": attribution.values.astype(np.float32),
        "scale": attribution.scale,
        "method": attribution.method,
        "training_rows": np.array([len(part.train) for part in smaller]),
        "aucs": np.array([held_out_auc(workspace, chosen, part, params) for part in smaller]),
    }


def _smaller(workspace: Workspace, fit: Fit, share: float) -> Fit:
    """Whole patients, drawn within outcome. A smaller share lies inside each larger one."""
    patient = workspace.job.patient[fit.train]
    everyone = np.random.default_rng(workspace.seed("curve", fit.name)).permutation(
        np.unique(patient)
    )
    had_event = np.isin(everyone, patient[workspace.job.y[fit.train] == 1])
    drawn = [
        side[: max(FEWEST_PER_CLASS, round(share * len(side)))]
        for side in (everyone[had_event], everyone[~had_event])
    ]
    return Fit(
        f"{fit.name} at {share}", fit.train[np.isin(patient, np.concatenate(drawn))], fit.scored
    )


def held_out_auc(workspace: Workspace, pipeline: Pipeline, fit: Fit, params: Params) -> float:
    """NaN where these rows are too few for the model; that point of the curve is left out."""
    try:
        estimator = workspace.fitted(pipeline, fit, params).estimator
        scores = output(estimator, workspace.prepared(pipeline, fit).scored)
    except ValueError:
        return float("nan")
    return auc(workspace.job.y[fit.scored], scores)
