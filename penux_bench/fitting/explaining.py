"""The task behind the explanations: one outer fold's SHAP values and AUC curves."""

from dataclasses import replace

import numpy as np

from penux_bench.fitting.estimators import output
from penux_bench.fitting.pipeline import Fit, Inputs, Pipeline
from penux_bench.fitting.shap_values import Attribution, Explainer, background_rows
from penux_bench.fitting.tasks import Result
from penux_bench.fitting.workspace import Workspace
from penux_bench.hooks.model import Params

TRAINING_SHARES = (0.15, 0.3, 0.6)
FEWEST_PER_CLASS = 3
PREDICTOR_COUNTS = (1, 2, 3, 5, 10, 20, 40)
RANKING_ROWS = 100


def explain(
    workspace: Workspace, pipeline: str, split: int, params: Params, rows: int, top: bool
) -> Result:
    """All use the settings that the fold's own inner folds chose, and its held-out rows.

    `top` adds the refits on the leading predictors.
    """
    job = workspace.job
    chosen, fit = job.pipelines[pipeline], job.splits[split].outer
    fitted = workspace.fitted(chosen, fit, params)
    rng = np.random.default_rng(workspace.seed("explain", fit.name))
    explained = np.sort(rng.permutation(fit.scored)[:rows])
    seed, steps = workspace.seed("shap", fit.name), fitted.preparation
    real = workspace.imputed(chosen.inputs, fit).train
    background = steps.encode(steps.scale(real[background_rows(len(real), seed)]))
    by_risk = background[np.argsort(output(fitted.estimator, background), kind="stable")]
    explainer = Explainer(fitted, chosen.model, by_risk, len(background) == len(fit.train))
    attribution = explainer.attribute(steps.design(job.X[explained]), seed)
    if not np.isfinite(attribution.values).all():
        raise ValueError("the SHAP values are NaN or infinite")
    smaller = [_smaller(workspace, fit, share) for share in TRAINING_SHARES]
    # Ranked on training rows: the held-out ones would flatter the few predictors that they chose.
    narrower = (
        _narrower(chosen, explainer.attribute(background[:RANKING_ROWS], seed)) if top else []
    )
    return {
        "rows": explained,
        "columns": attribution.columns,
        "shap": attribution.values.astype(np.float32),
        "scale": attribution.scale,
        "method": attribution.method,
        "training_rows": [len(part.train) for part in (*smaller, fit)],
        "outputs by training_rows": np.array(
            [held_out(workspace, chosen, part, params) for part in smaller]
        ),
        "predictors": [*(len(each.inputs.columns) for each in narrower), len(attribution.columns)],
        "outputs by predictors": np.array(
            [held_out(workspace, each, fit, params) for each in narrower]
        ),
    }


def _narrower(pipeline: Pipeline, attribution: Attribution) -> list[Pipeline]:
    """Each sees its own predictors alone, so that the others cannot fill its gaps."""
    ranked = attribution.columns[
        np.argsort(-np.abs(attribution.values).mean(axis=0), kind="stable")
    ]
    tops = [np.sort(ranked[:count]) for count in PREDICTOR_COUNTS if count < len(ranked)]
    return [replace(pipeline, inputs=Inputs(str(top.tolist()), top)) for top in tops]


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


def held_out(workspace: Workspace, pipeline: Pipeline, fit: Fit, params: Params) -> np.ndarray:
    """NaN where these rows are too few for the model; that point of the curve is left out."""
    try:
        estimator = workspace.fitted(pipeline, fit, params).estimator
        return output(estimator, workspace.prepared(pipeline, fit).scored)
    except ValueError:
        return np.full(len(fit.scored), np.nan)
