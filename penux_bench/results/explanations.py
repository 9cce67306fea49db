"""The tables of the explained pipelines: SHAP values, and AUC by rows and by predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted
from penux_bench.model.calibration import Link
from penux_bench.model.decisions import Decision
from penux_bench.model.halves import left_out_risks
from penux_bench.model.outputs import Evaluated, Explained, Refits
from penux_bench.model.shap.blends import blended
from penux_bench.plan.plan import Plan
from penux_bench.results import shap_tables
from penux_bench.results.predictor_tables import Parts, labelled, stacked
from penux_bench.stats.discrimination import area
from penux_bench.stats.sample import Sample

Decisions = list[dict[str, Decision]]
"""For each outer split, by leaderboard row."""
Tables = dict[str, pd.DataFrame]


def explanation_tables(plan: Plan, fitted: Fitted, decisions: Decisions) -> Tables:
    sample, first = _held_out(plan), decisions[: len(plan.splits.first_repeat)]
    found = {plan.recommended: _of_recommended(plan, fitted, first, sample)}
    for name in (name for name in fitted.featured if name in fitted.explanations):
        outputs = [result.output for result in fitted.evaluations[name]]
        found[name] = _of_pipeline(plan, fitted, name, first, sample) | {
            "predictor_curve": _curve(sample, fitted.narrowed.get(name, []), outputs, "predictors")
        }
    parts: Parts = {}
    for name, tables in found.items():
        for table_name, table in tables.items():
            parts.setdefault(table_name, []).append(labelled(table, pipeline=name))
    return stacked(parts)


def _shap_tables(plan: Plan, results: list[Explained]) -> Tables:
    explained = shap_tables.Gathered.gather(results, plan.cohort.person)
    return {
        "shap_importance": shap_tables.importance(plan, explained),
        "shap_beeswarm": shap_tables.beeswarm(plan, explained),
        "shap_dependence": shap_tables.dependence(plan, explained),
        "shap_ranks": shap_tables.rank_stability(plan, explained),
    }


def _of_pipeline(
    plan: Plan, fitted: Fitted, name: str, decisions: Decisions, sample: Sample
) -> Tables:
    results, evaluations = list(fitted.explanations[name].values()), fitted.evaluations[name]
    stretched = [
        _recalibrated(result, fold, chosen[name].members[name])
        for result, fold, chosen in zip(results, evaluations, decisions, strict=False)
    ]
    curve = _curve(sample, results, [fold.output for fold in evaluations], "training_rows")
    return {"learning_curve": curve} | _shap_tables(plan, _one_method(stretched))


def _of_recommended(plan: Plan, fitted: Fitted, decisions: Decisions, sample: Sample) -> Tables:
    """Each fold with its own members, shares and calibrators. Values that left out a member would
    be another model's, so then there are none."""
    chosen = [fold[plan.recommended] for fold in decisions]
    needed = [(name, at) for at, decision in enumerate(chosen) for name in decision.members]
    if not all(at in fitted.explanations.get(name, {}) for name, at in needed):
        return {}
    if len({name for name, _ in needed}) == 1 and not any(each.blend for each in chosen):
        return _of_pipeline(plan, fitted, needed[0][0], decisions, sample)
    folds = [RowInFold.of(plan, fitted, at, decision) for at, decision in enumerate(chosen)]
    refits, risks = [fold.refits() for fold in folds], [fold.risk() for fold in folds]
    tables = {"learning_curve": _curve(sample, refits, risks, "training_rows")}
    if all(len(fitted.explanations[name][at].background) for name, at in needed):
        tables |= _shap_tables(plan, [fold.shap() for fold in folds])
    return tables


@dataclass(frozen=True)
class RowInFold:
    """One outer fold of a row that has members."""

    decision: Decision
    members: dict[str, Explained]
    scored: np.ndarray
    outputs: dict[str, np.ndarray]

    @classmethod
    def of(cls, plan: Plan, fitted: Fitted, at: int, decision: Decision) -> Self:
        members = {name: fitted.explanations[name][at] for name in decision.members}
        outputs = {name: fitted.evaluations[name][at].output for name in members}
        return cls(decision, members, plan.splits.outer[at].outer.scored, outputs)

    def risk(self) -> np.ndarray:
        return self.decision.risk(self.outputs)

    def refits(self) -> Refits:
        """Every member was refitted on the same patients."""
        outputs = {name: member.outputs for name, member in self.members.items()}
        return Refits(
            next(iter(self.members.values())).sizes, left_out_risks(self.decision, outputs)
        )

    def shap(self) -> Explained:
        places = pd.Index(self.scored).get_indexer(next(iter(self.members.values())).rows)
        outputs = {name: output[places] for name, output in self.outputs.items()}
        return blended(self.decision, self.members, outputs)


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
    splits = plan.splits.first_repeat
    rows = np.concatenate([split.outer.scored for split in splits])
    fold = np.repeat(np.arange(len(splits)), [len(split.outer.scored) for split in splits])
    y, patient = plan.cohort.y[rows].astype(int), pd.factorize(plan.cohort.patient[rows])[0]
    frozen = plan.splits.is_holdout
    return Sample(rows, np.zeros_like(rows), fold, y, patient, plan.splits.test_share, frozen)


def _curve(
    sample: Sample, results: Sequence[Refits], whole: list[np.ndarray], along: str
) -> pd.DataFrame:
    """The points that every fold has, then the whole pipeline's own AUC."""
    shared = min((len(result.outputs) for result in results), default=0)
    if not shared:
        return pd.DataFrame()
    sizes = np.mean([[*result.sizes[:shared], result.sizes[-1]] for result in results], axis=0)
    outputs = np.hstack(
        [
            np.vstack([result.outputs[:shared], output])
            for result, output in zip(results, whole, strict=False)
        ]
    )
    rows = [
        (round(size), *area(sample, output).estimate())
        for size, output in zip(sizes, outputs, strict=True)
        if not np.isnan(output).any()
    ]
    return pd.DataFrame(rows, columns=[along, "auc", "auc_low", "auc_high"])
