"""The tables of the explained pipelines: SHAP values, and AUC by rows and by predictors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted
from penux_bench.model.calibration import Link
from penux_bench.model.decisions import Decision
from penux_bench.model.outputs import Evaluated, Explained, Refits
from penux_bench.plan.plan import Plan
from penux_bench.results import shap_tables
from penux_bench.results.predictor_tables import Parts, labelled, stacked
from penux_bench.stats.discrimination import area
from penux_bench.stats.sample import Sample


def explanation_tables(
    plan: Plan, fitted: Fitted, decisions: list[dict[str, Decision]]
) -> dict[str, pd.DataFrame]:
    parts: Parts = {}
    sample = _held_out(plan)
    for name, results in fitted.explanations.items():
        evaluations = fitted.evaluations[name]
        folds = zip(results, evaluations, decisions, strict=False)
        stretched = [
            _recalibrated(result, fold, chosen[name].members[name])
            for result, fold, chosen in folds
        ]
        explained = shap_tables.Gathered.gather(_one_method(stretched), plan.cohort.person)
        tables = {
            "learning_curve": _curve(sample, results, evaluations, "training_rows"),
            "predictor_curve": _curve(
                sample, fitted.narrowed.get(name, []), evaluations, "predictors"
            ),
            "shap_importance": shap_tables.importance(plan, explained),
            "shap_beeswarm": shap_tables.beeswarm(plan, explained),
            "shap_dependence": shap_tables.dependence(plan, explained),
            "shap_ranks": shap_tables.rank_stability(plan, explained),
        }
        for table_name, table in tables.items():
            parts.setdefault(table_name, []).append(labelled(table, pipeline=name))
    return stacked(parts)


def _one_method(results: list[Explained]) -> list[Explained]:
    """Exact only if every fold is. A fold whose model is constant has no say."""
    telling = [result for result in results if result.shap.any()]
    method = "exact" if all(result.method == "exact" for result in telling) else "sampled"
    return [replace(result, method=method if result.shap.any() else "") for result in results]


def _recalibrated(result: Explained, evaluation: Evaluated, link: Link) -> Explained:
    """Stretch a fold's SHAP values as recalibration stretches its output.

    Without this, a heavily penalised fold would count for far less than the others.
    """
    output, scale = evaluation.output, result.scale
    if link.calibrator is None or not np.ptp(output):
        return result
    if scale == "probability":
        return replace(result, shap=result.shap * link(output).std() / output.std())
    if scale == "score" and evaluation.probability:
        # The calibrator reads the model's probability, which is on another scale.
        return result
    if (line := link.line) is None:
        # No one factor stands for a curve, so the values stay on the model's own scale.
        return result
    return replace(result, shap=result.shap * line[0], scale="log-odds")


def _held_out(plan: Plan) -> Sample:
    """The first repeat's test rows, which are the ones explained."""
    splits = [split for split in plan.splits.outer if split.repeat == 0]
    rows = np.concatenate([split.outer.scored for split in splits])
    fold = np.repeat(np.arange(len(splits)), [len(split.outer.scored) for split in splits])
    y, patient = plan.cohort.y[rows].astype(int), pd.factorize(plan.cohort.patient[rows])[0]
    frozen = plan.splits.is_holdout
    return Sample(rows, np.zeros_like(rows), fold, y, patient, plan.splits.test_share, frozen)


def _curve(
    sample: Sample, results: Sequence[Refits], evaluations: list[Evaluated], along: str
) -> pd.DataFrame:
    """The points that every fold has, then the whole pipeline's own AUC."""
    shared = min((len(result.outputs) for result in results), default=0)
    if not shared:
        return pd.DataFrame()
    sizes = np.mean([[*result.sizes[:shared], result.sizes[-1]] for result in results], axis=0)
    outputs = np.hstack(
        [
            np.vstack([result.outputs[:shared], evaluation.output])
            for result, evaluation in zip(results, evaluations, strict=False)
        ]
    )
    rows = [
        (round(size), *area(sample, output).estimate())
        for size, output in zip(sizes, outputs, strict=True)
        if not np.isnan(output).any()
    ]
    return pd.DataFrame(rows, columns=[along, "auc", "auc_low", "auc_high"])
