"""The task behind the explanations: one outer fold's SHAP values and AUC curves."""

from dataclasses import replace

import numpy as np

from penux_bench.model.estimators import output
from penux_bench.model.outputs import Explained, Refits
from penux_bench.model.pipeline import Fit, Inputs, Pipeline, Split
from penux_bench.model.shap.explainer import Attribution, Explainer, background_rows, declines
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params

TRAINING_SHARES = (0.15, 0.3, 0.6)
FEWEST_PER_CLASS = 3
PREDICTOR_COUNTS = (1, 2, 3, 5, 10, 20, 40)
RANKING_ROWS = 100


def _attribution(
    workspace: Workspace, pipeline: Pipeline, fit: Fit, params: Params, rows: np.ndarray | None
) -> tuple[Attribution, np.ndarray]:
    """Of these cohort rows or, with None, of some training rows; and the background's output.
    Both are empty if the model declines."""
    fitted, seed = workspace.fitted(pipeline, fit, params), workspace.seed("shap", fit.name)
    drawn = background_rows(len(fit.train), seed)
    background = workspace.real_design(pipeline, fit, drawn)
    design = (
        background[:RANKING_ROWS]
        if rows is None
        else fitted.preparation.design(workspace.cohort.X[rows])
    )
    if declines(fitted, pipeline.model, background):
        return Attribution(np.empty(0, int), np.empty((len(design), 0)), "", ""), np.empty(0)
    given = output(fitted.estimator, background)
    by_risk, whole = background[np.argsort(given, kind="stable")], len(drawn) == len(fit.train)
    return Explainer(fitted, pipeline.model, by_risk, whole).attribute(design, seed), given


def explain(
    workspace: Workspace, pipeline: Pipeline, split: Split, params: Params, rows: int
) -> Explained:
    """All use the settings that the fold's own inner folds chose, and its held-out rows."""
    fit = split.outer
    rng = np.random.default_rng(workspace.seed("explain", fit.name))
    explained = np.sort(rng.permutation(fit.scored)[:rows])
    found, background = _attribution(workspace, pipeline, fit, params, explained)
    if not np.isfinite(found.values).all():
        raise ValueError("the SHAP values are NaN or infinite")
    smaller = [_smaller(workspace, fit, share) for share in TRAINING_SHARES]
    return Explained(
        rows=explained,
        columns=found.columns,
        shap=found.values.astype(np.float32),
        scale=found.scale,
        method=found.method,
        background=background,
        sizes=[len(part.train) for part in (*smaller, fit)],
        outputs=np.array([held_out(workspace, pipeline, part, params) for part in smaller]),
    )


def narrow(workspace: Workspace, pipeline: Pipeline, split: Split, params: Params) -> Refits:
    """Refits on the leading predictors. Training rows rank them: the held-out ones would flatter
    the few predictors that they chose."""
    fit = split.outer
    ranking, _ = _attribution(workspace, pipeline, fit, params, None)
    narrower = _narrower(pipeline, ranking)
    return Refits(
        sizes=[*(len(each.inputs.columns) for each in narrower), len(ranking.columns)],
        outputs=np.array([held_out(workspace, each, fit, params) for each in narrower]),
    )


def _narrower(pipeline: Pipeline, attribution: Attribution) -> list[Pipeline]:
    """Each sees its own predictors alone, so that the others cannot fill its gaps."""
    ranked = attribution.columns[
        np.argsort(-np.abs(attribution.values).mean(axis=0), kind="stable")
    ]
    tops = [np.sort(ranked[:count]) for count in PREDICTOR_COUNTS if count < len(ranked)]
    inputs = (Inputs(str(top.tolist()), top, imputer=pipeline.inputs.imputer) for top in tops)
    return [replace(pipeline, inputs=each) for each in inputs]


def _smaller(workspace: Workspace, fit: Fit, share: float) -> Fit:
    """Whole patients, drawn within outcome. A smaller share lies inside each larger one."""
    patient = workspace.cohort.patient[fit.train]
    everyone = np.random.default_rng(workspace.seed("curve", fit.name)).permutation(
        np.unique(patient)
    )
    had_event = np.isin(everyone, patient[workspace.cohort.y[fit.train] == 1])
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
        return workspace.held_out(pipeline, fit, workspace.fitted(pipeline, fit, params))
    except ValueError:
        return np.full(len(fit.scored), np.nan)
