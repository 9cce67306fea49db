"""The stages of a run: select, evaluate, then lock, explain and describe the cohort."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from penux_bench.digests import digest
from penux_bench.errors import RunFailed
from penux_bench.execute.task import Failure, Perform, Result, Task
from penux_bench.model.decisions import best_of_each_model
from penux_bench.model.evaluating import evaluate, select_columns
from penux_bench.model.explaining import explain, narrow
from penux_bench.model.pipeline import Pipeline, Split
from penux_bench.plan import costs
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.fingerprint import core_fingerprint
from penux_bench.plugin_api.model import Params
from penux_bench.results.description.cohort_tables import describe
from penux_bench.stats.auc import auc

EXPLAINED_ROWS = 300


@dataclass
class Fitted:
    """What the workers returned, by pipeline. Lists follow the order of the outer splits."""

    selections: dict[str, dict[str, Result]] = field(default_factory=dict)
    """By `Inputs.name`, then by fit."""
    evaluations: dict[str, list[Result]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    """AUC on development rows. It picks the pipelines to lock and explain."""
    locked: dict[str, Result] = field(default_factory=dict)
    explanations: dict[str, list[Result]] = field(default_factory=dict)
    narrowed: dict[str, list[Result]] = field(default_factory=dict)
    description: Result = field(default_factory=dict)
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    """By pipeline and stage: `evaluate`, `lock` or `explain`; and `cohort`, `describe`."""

    def require_a_result(self) -> None:
        if not self.evaluations:
            reasons = "".join(f"\n  {name}: {why}" for (name, _), why in self.failures.items())
            raise RunFailed(f"Every pipeline failed.{reasons}")


class Stages:
    def __init__(self, plan: Plan, perform: Perform, describe: bool = True) -> None:
        self.plan, self.perform, self.fitted = plan, perform, Fitted()
        self.describes = describe

    def run(self) -> Fitted:
        self._select()
        self._evaluate()
        self._lock_and_explain()
        return self.fitted

    def _together(
        self, groups: dict[tuple[str, str], list[Task]]
    ) -> dict[tuple[str, str], list[Result]]:
        """A group with one failed task has no results at all."""
        outcomes = iter(self.perform([task for tasks in groups.values() for task in tasks]))
        finished = {}
        for name, tasks in groups.items():
            own = [next(outcomes) for _ in tasks]
            if failures := [outcome for outcome in own if isinstance(outcome, Failure)]:
                pipeline, stage = name
                self.fitted.failures[pipeline, "explain" if stage == "narrow" else stage] = (
                    failures[0].reason
                )
            else:
                finished[name] = [outcome for outcome in own if isinstance(outcome, dict)]
        return finished

    def _select(self) -> None:
        plan = self.plan
        users = {p.inputs.name: p for p in plan.runnable if p.inputs.selectors}
        fits = list(plan.splits.fits)
        groups = {}
        for name, pipeline in users.items():
            key = plan.inputs_key(pipeline.inputs)
            groups[name, "select"] = [
                Task(
                    digest(key, fit),
                    select_columns,
                    {"pipeline": pipeline.name, "fit": fit},
                    name,
                    costs.selection_seconds(plan, pipeline.inputs),
                )
                for fit in fits
            ]
        for (name, _), results in self._together(groups).items():
            self.fitted.selections[name] = dict(zip(fits, results, strict=True))
        reasons = {name: self.fitted.failures.pop((name, "select"), None) for name in users}
        for pipeline in plan.runnable:
            if reason := reasons.get(pipeline.inputs.name):
                self.fitted.failures[pipeline.name, "evaluate"] = f"selection failed: {reason}"

    def _task(
        self, pipeline: Pipeline, split: Split, stage: str, cost: float, **more: object
    ) -> Task:
        index = next(i for i, known in enumerate(self.plan.splits.all) if known is split)
        selections = self.fitted.selections.get(pipeline.inputs.name, {})
        fits = [fit.name for fit in (split.outer, *split.inner) if fit.name in selections]
        return Task(
            digest(self.plan.keys[pipeline.name], stage, index, more),
            {"explain": explain, "narrow": narrow}.get(stage, evaluate),
            {"pipeline": pipeline.name, "split": index, **more},
            f"{stage} {pipeline.name} {split.repeat}",
            cost,
            {(pipeline.inputs.name, fit): selections[fit]["kept"] for fit in fits},
        )

    def _evaluate(self) -> None:
        plan, fitted = self.plan, self.fitted
        groups = {
            (pipeline.name, "evaluate"): [
                self._task(pipeline, split, "evaluate", costs.evaluation_seconds(plan, pipeline))
                for split in plan.splits.outer
            ]
            for pipeline in plan.runnable
            if (pipeline.name, "evaluate") not in fitted.failures
        }
        for (name, _), results in self._together(groups).items():
            fitted.evaluations[name] = results
            pairs = zip(plan.splits.outer, results, strict=True)
            outer_aucs = [auc(plan.cohort.y[s.outer.scored], r["output"]) for s, r in pairs]
            # A hold-out's test rows are no part of development.
            holdout = plan.splits.is_holdout
            fitted.scores[name] = (
                results[0]["inner_auc"] if holdout else float(np.nanmean(outer_aucs))
            )

    def _description(self) -> Task:
        cohort = self.plan.cohort
        others = {
            str(name): values.to_numpy(float) for name, values in cohort.other_outcomes.items()
        }
        arguments = {
            "columns": cohort.table_columns,
            "other_outcomes": others,
            "excluded": cohort.excluded,
            "excluded_patient": cohort.excluded_patient,
        }
        key = digest(self.plan.data_hash, core_fingerprint(), arguments)
        return Task(key, describe, arguments, "describe", costs.description_seconds(self.plan))

    def _lock_and_explain(self) -> None:
        plan, fitted = self.plan, self.fitted
        best = best_of_each_model(
            fitted.scores, {n: p.model.name for n, p in plan.pipelines.items()}
        )
        sets = {n: p.inputs.feature_set or "" for n, p in plan.pipelines.items()}
        locked = {*best, *best_of_each_model(fitted.scores, sets), plan.reference}
        explained = [name for name in best if not plan.pipelines[name].model.images]
        groups = {("cohort", "describe"): [self._description()]} if self.describes and best else {}
        for name in (name for name in fitted.scores if name in locked):
            pipeline, results = plan.pipelines[name], fitted.evaluations[name]
            cost, only = costs.locking_seconds(plan, pipeline), _favourite(results)
            groups[name, "lock"] = [
                self._task(pipeline, plan.splits.final, "lock", cost, only=only, keep=True)
            ]
            if plan.experiment.explain and name in explained:
                first = [split for split in plan.splits.outer if split.repeat == 0]
                cost = costs.explanation_seconds(plan, pipeline)
                rows = -(-EXPLAINED_ROWS // len(first))
                folds = list(zip(first, (result["params"] for result in results), strict=False))
                groups[name, "explain"] = [
                    self._task(pipeline, split, "explain", cost, params=params, rows=rows)
                    for split, params in folds
                ]
                if name == explained[0]:
                    groups[name, "narrow"] = [
                        self._task(pipeline, split, "narrow", cost, params=params)
                        for split, params in folds
                    ]
        for (name, stage), results in self._together(groups).items():
            if stage == "lock":
                fitted.locked[name] = results[0]
            elif stage == "describe":
                fitted.description = results[0]
            elif stage == "narrow":
                fitted.narrowed[name] = results
            else:
                fitted.explanations[name] = results


def _favourite(results: list[Result]) -> Params:
    """The trial that most outer folds chose; between equals, the one with the best inner AUC."""
    votes = Counter(digest(result["trial"]) for result in results)
    return max(results, key=lambda r: (votes[digest(r["trial"])], r["inner_auc"]))["trial"]
