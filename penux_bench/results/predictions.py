"""Combine the workers' outputs into the table of predictions that every figure comes from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted, blendable, candidates, decider_for
from penux_bench.model.decisions import Candidate, Decision
from penux_bench.model.outputs import Evaluated
from penux_bench.model.pipeline import Split
from penux_bench.plan.plan import Plan
from penux_bench.plan.reference import score_name
from penux_bench.stats.auc import auc
from penux_bench.stats.predictions import Predictions

BLENDS = ("auto", "ensemble")


@dataclass(frozen=True)
class Combined:
    predictions: pd.DataFrame
    inner_predictions: pd.DataFrame
    pipelines: pd.DataFrame
    decisions: list[dict[str, Decision]]
    """For each outer split, by leaderboard row."""
    locked: dict[str, Decision]


def fill_and_sign(plan: Plan, split: Split, column: str) -> tuple[float, int]:
    """An existing score's stand-in for a gap and its direction, from the training rows."""
    values = plan.cohort.scores[column].iloc[split.outer.train]
    fill = float(np.nan_to_num(values.median()))
    rises = auc(plan.cohort.y[split.outer.train], values.fillna(fill).to_numpy(float)) >= 0.5
    return fill, 1 if rises else -1


def _clinical_score(plan: Plan, split: Split, column: str) -> Evaluated:
    """An existing score, as if a model had given it."""
    fill, sign = fill_and_sign(plan, split, column)
    values = sign * plan.cohort.scores[column].fillna(fill).to_numpy(float)
    inner, test = values[split.inner_rows], values[split.outer.scored]
    return Evaluated({}, np.nan, inner, probability=False, output=test, epochs=[])


def _decisions(
    plan: Plan, fitted: Fitted, split: Split, offered: dict[str, Candidate], usable: Collection[str]
) -> dict[str, Decision]:
    """For the `usable` pipelines and their blends."""
    usual = blendable(plan, fitted, split, offered)
    return decider_for(plan, split).all({name: offered[name] for name in usable}, usual)


def combine(plan: Plan, fitted: Fitted) -> Combined:
    outer, inner, every_decision, cohort = Predictions(), Predictions(), [], plan.cohort
    for index, split in enumerate(plan.splits.outer):
        results = {name: folds[index] for name, folds in fitted.evaluations.items()}
        decider = decider_for(plan, split)
        decisions = _decisions(plan, fitted, split, candidates(plan, split, results), results)
        for column in cohort.scores:
            name = score_name(column)
            results[name] = _clinical_score(plan, split, column)
            decisions[name] = decider.single(name, results[name].inner_output, probability=False)
        tested, known = (
            (cohort.rows[at], cohort.y[at]) for at in (split.outer.scored, split.inner_rows)
        )
        place: dict[str, Any] = {"repeat": split.repeat, "fold": split.fold}
        for name, decision in decisions.items():
            members, cut = (
                {member: results[member] for member in decision.members},
                decision.threshold,
            )
            risk = decision.risk({member: r.output for member, r in members.items()})
            raw = own.output if (own := results.get(name)) and own.probability else np.nan
            outer.add(name, *tested, risk, cut, raw_risk=raw, **place)
            risk = decision.risk({member: r.inner_output for member, r in members.items()})
            inner.add(name, *known, risk, cut, **place)
        every_decision.append(decisions)
    final, usable = plan.splits.final, fitted.locked
    locked = _decisions(plan, fitted, final, fitted.candidates, usable) if usable else {}
    inner_table = inner.table().drop(columns=["threshold", "raw_risk"])
    return Combined(
        outer.table(), inner_table, pipeline_table(plan, fitted), every_decision, locked
    )


def pipeline_table(plan: Plan, fitted: Fitted) -> pd.DataFrame:
    rows = []
    for name, pipeline in plan.pipelines.items():
        failure = fitted.failures.get((name, "evaluate"))
        results = fitted.evaluations.get(name, [])
        rows.append(
            {
                "pipeline": name,
                "model": pipeline.model.name,
                "imbalance": pipeline.imbalance.name,
                "selector": pipeline.inputs.selector,
                "features": pipeline.inputs.feature_set or "",
                "imputer": (pipeline.inputs.imputer or plan.imputer).name,
                "kind": "model",
                "status": "ok" if results else "failed" if failure else "skipped",
                "reason": failure or plan.skipped.get(name, ""),
                "seconds": sum(result.seconds for result in results) if results else np.nan,
            }
        )
    kinds = {name: name for name in BLENDS} | {score_name(c): "score" for c in plan.cohort.scores}
    blank = dict.fromkeys(("imbalance", "selector", "features", "imputer", "reason"), "")
    rows += [
        {"pipeline": name, "model": name, "kind": kind, "status": "ok", **blank}
        for name, kind in (kinds.items() if fitted.evaluations else ())
    ]
    return pd.DataFrame(rows)
