"""The stages of a run: select, evaluate, then lock, explain and describe the cohort."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from penux_bench.digests import digest
from penux_bench.errors import InputError, RunFailed
from penux_bench.execute.blending import usual_shares
from penux_bench.execute.task import Failure, Perform, Task
from penux_bench.model.decisions import Candidate, Decider, best_of_each_model
from penux_bench.model.evaluating import evaluate, lock, settle
from penux_bench.model.explaining import explain, narrow
from penux_bench.model.halves import HALVES, Halved, halve
from penux_bench.model.judging import Goal, inner_standing
from penux_bench.model.outputs import (
    Described,
    Evaluated,
    Explained,
    Kept,
    Refits,
    Result,
    Selected,
    Tuned,
)
from penux_bench.model.pipeline import Inputs, Pipeline, Split
from penux_bench.model.rules import chosen_rules
from penux_bench.model.workspace import Workspace
from penux_bench.plan import costs
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.metric import AUC
from penux_bench.stats.ranking import Standing, best_first

EXPLAINED_ROWS = 300
STAGES: dict[str, tuple[Callable[..., Result], type[Result]]] = {
    "evaluate": (evaluate, Evaluated),
    "settle": (settle, Tuned),
    "lock": (lock, Kept),
    "explain": (explain, Explained),
    "narrow": (narrow, Refits),
    "halve": (halve, Halved),
}
Groups = dict[tuple[str, str], list[Task]]


@dataclass
class Fitted:
    """What the workers returned, by pipeline. Lists follow the order of the outer splits."""

    selections: dict[str, dict[str, Selected]] = field(default_factory=dict)
    """By `Inputs.name`, then by fit."""
    evaluations: dict[str, list[Evaluated]] = field(default_factory=dict)
    final: dict[str, Tuned] = field(default_factory=dict)
    """Each pipeline, tuned on all development rows."""
    candidates: dict[str, Candidate] = field(default_factory=dict)
    locked: dict[str, Kept] = field(default_factory=dict)
    explanations: dict[str, dict[int, Explained]] = field(default_factory=dict)
    """Then by outer split. A member of the recommended row has only those that it is one in."""
    featured: list[str] = field(default_factory=list)
    """The pipelines that are explained for their own sake: each model's best, and the reference."""
    narrowed: dict[str, list[Refits]] = field(default_factory=dict)
    halves: dict[str, Halved] = field(default_factory=dict)
    description: Described = field(default_factory=Described)
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    """By pipeline and stage: `evaluate`, `lock` or `explain`; and `cohort`, `describe`."""

    @property
    def standings(self) -> dict[str, Standing]:
        """By `rank_by`, on the final inner folds. They pick the pipelines to lock and explain."""
        return {name: candidate.standing for name, candidate in self.candidates.items()}

    def selected(self, inputs: Inputs, split: Split) -> Selected | None:
        return self.selections.get(inputs.name, {}).get(split.outer.name)

    def require_a_result(self) -> None:
        if not self.evaluations:
            reasons = "".join(f"\n  {name}: {why}" for (name, _), why in self.failures.items())
            raise RunFailed(f"Every pipeline failed.{reasons}")


def decider_for(plan: Plan, split: Split) -> Decider:
    return Decider(plan.cohort.y[split.inner_rows], chosen_rules(plan.experiment, plan.registry))


def candidates(plan: Plan, split: Split, results: Mapping[str, Tuned]) -> dict[str, Candidate]:
    rules, y = chosen_rules(plan.experiment, plan.registry), plan.cohort.y[split.inner_rows]
    return {
        name: Candidate(
            inner_standing(rules, y, result),
            result.inner_output,
            result.probability,
        )
        for name, result in results.items()
    }


def blendable(
    plan: Plan, fitted: Fitted, split: Split, offered: Mapping[str, Candidate]
) -> dict[str, float]:
    standings = {name: candidate.standing for name, candidate in offered.items()}
    return usual_shares(plan, standings, lambda inputs: inputs.read(fitted.selected(inputs, split)))


class Stages:
    def __init__(self, plan: Plan, perform: Perform, description: Task | None = None) -> None:
        """`description` describes the cohort, beside the last fits."""
        self.plan, self.perform, self.fitted = plan, perform, Fitted()
        self.description = description
        self.rules = chosen_rules(plan.experiment, plan.registry)
        self.tuning = {"search": plan.search, "goal": Goal.of(self.rules, plan.registry)}

    def run(self) -> Fitted:
        self._select()
        self._evaluate()
        self._lock_and_explain()
        return self.fitted

    def _together(self, groups: Groups) -> dict[tuple[str, str], list[Any]]:
        """A group with one failed task has no results at all."""
        every = [replace(task, group=group) for group, tasks in groups.items() for task in tasks]
        answers = iter(self.perform(every))
        finished = {}
        for (name, stage), tasks in groups.items():
            own = [next(answers) for _ in tasks]
            if failure := next((each for each in own if isinstance(each, Failure)), None):
                reported = "explain" if stage in ("narrow", "halve") else stage
                self.fitted.failures[name, reported] = failure.reason
            else:
                finished[name, stage] = own
        return finished

    def _select(self) -> None:
        plan, fits = self.plan, self.plan.splits.fits
        users = {p.inputs.name: p for p in plan.runnable if p.inputs.are_chosen}
        groups = {}
        for name, pipeline in users.items():
            inputs = pipeline.inputs
            key, cost = plan.inputs_key(inputs), costs.selection_seconds(plan, inputs)
            groups[name, "select"] = [
                Task(
                    digest(key, fit.name),
                    Workspace.select,
                    Selected,
                    {"inputs": inputs, "fit": fit},
                    name,
                    cost,
                )
                for fit in fits.values()
            ]
        for (name, _), results in self._together(groups).items():
            self.fitted.selections[name] = dict(zip(fits, results, strict=True))
        reasons = {name: self.fitted.failures.pop((name, "select"), None) for name in users}
        for pipeline in plan.runnable:
            if reason := reasons.get(pipeline.inputs.name):
                self.fitted.failures[pipeline.name, "evaluate"] = f"selection failed: {reason}"

    def _task(self, pipeline: Pipeline, split: Split, stage: str, cost: float, **more: Any) -> Task:
        index = next(i for i, known in enumerate(self.plan.splits.all) if known is split)
        selections = self.fitted.selections.get(pipeline.inputs.name, {})
        fits = [fit.name for fit in (split.outer, *split.inner) if fit.name in selections]
        return Task(
            digest(self.plan.keys[pipeline.name], stage, index, more),
            *STAGES[stage],
            more,
            f"{stage} {pipeline.name} {split.repeat}",
            cost,
            pipeline.name,
            index,
            {(pipeline.inputs.name, fit): replace(selections[fit], tables=[]) for fit in fits},
        )

    def _evaluate(self) -> None:
        """The locked models' settings are chosen as one more fold's are, by the same code."""
        plan, fitted, groups = self.plan, self.fitted, {}
        outer = plan.splits.outer
        for pipeline in plan.runnable:
            if (pipeline.name, "evaluate") not in fitted.failures:
                cost = costs.evaluation_seconds(plan, pipeline)
                stages = ["evaluate"] * len(outer) + ["settle"]
                groups[pipeline.name, "evaluate"] = [
                    self._task(pipeline, split, stage, cost, **self.tuning)
                    for split, stage in zip(plan.splits.all, stages, strict=False)
                ]
        for (name, _), results in self._together(groups).items():
            fitted.evaluations[name], fitted.final[name] = results[: len(outer)], results[-1]
        fitted.candidates = candidates(plan, plan.splits.final, fitted.final)
        merits = [standing.merit for standing in fitted.standings.values()]
        if merits and self.rules.rank_by.name != AUC and not np.isfinite(merits).any():
            raise InputError(
                f"rank_by cannot be {self.rules.rank_by.name!r}: it fails or is not defined for "
                "every pipeline's predictions. Choose another metric."
            )

    def _members(self, split: Split, offered: Mapping[str, Candidate]) -> Collection[str]:
        """The pipelines behind the recommended row, unless one is a network that trains on
        images: it is too slow to refit."""
        plan, usual = self.plan, blendable(self.plan, self.fitted, split, offered)
        best = best_first({name: each.standing for name, each in offered.items()})[0]
        few = {name: offered[name] for name in (best, *usual)}
        members = decider_for(plan, split).all(few, usual)[plan.recommended].members
        return () if any(plan.pipelines[name].model.images for name in members) else members

    def _explained_folds(self) -> dict[str, list[int]]:
        """Of the first repeat: all for a featured pipeline, and those that a member is one in."""
        plan, evaluations = self.plan, self.fitted.evaluations
        folds: dict[str, list[int]] = {}
        for index, split in enumerate(plan.splits.first_repeat):
            offered = candidates(plan, split, {n: each[index] for n, each in evaluations.items()})
            for name in dict.fromkeys([*self.fitted.featured, *self._members(split, offered)]):
                folds.setdefault(name, []).append(index)
        return folds

    def _explaining(self, name: str, stage: str, folds: list[int], **more: int) -> Groups:
        pipeline, results = self.plan.pipelines[name], self.fitted.evaluations[name]
        cost, outer = costs.explanation_seconds(self.plan, pipeline), self.plan.splits.outer
        tasks = [
            self._task(pipeline, outer[at], stage, cost, params=results[at].params, **more)
            for at in folds
        ]
        return {(name, stage): tasks}

    def _halving(self) -> Groups:
        plan, final, groups = self.plan, self.plan.splits.final, {}
        for name in self._members(final, self.fitted.candidates):
            pipeline, params = plan.pipelines[name], self.fitted.final[name].tuned_params
            cost = HALVES * costs.fit_seconds(plan, pipeline)
            groups[name, "halve"] = [self._task(pipeline, final, "halve", cost, params=params)]
        return groups

    def _explanations(self, best: list[str]) -> Groups:
        plan, fitted, groups = self.plan, self.fitted, self._halving()
        tabular = [name for name in fitted.standings if not plan.pipelines[name].model.images]
        fitted.featured = [name for name in tabular if name in (*best, plan.reference)]
        folds, rows = self._explained_folds(), -(-EXPLAINED_ROWS // len(plan.splits.first_repeat))
        for name, own in folds.items():
            groups |= self._explaining(name, "explain", own, rows=rows)
        if leader := next((name for name in best if name in tabular), None):
            groups |= self._explaining(leader, "narrow", folds[leader])
        return groups

    def _lock_and_explain(self) -> None:
        plan, fitted = self.plan, self.fitted
        models = {n: p.model.name for n, p in plan.pipelines.items()}
        sets = {n: p.inputs.feature_set or "" for n, p in plan.pipelines.items()}
        best = best_of_each_model(fitted.standings, models)
        blended = blendable(plan, fitted, plan.splits.final, fitted.candidates)
        locked = {*best, *best_of_each_model(fitted.standings, sets), plan.reference}
        # The default reference gives the odds ratios, whatever the others are compared with.
        locked |= {*blended, plan.default_reference}
        groups = {("cohort", "describe"): [self.description]} if self.description and best else {}
        for name in (name for name in fitted.standings if name in locked):
            pipeline, params = plan.pipelines[name], fitted.final[name].params
            cost = costs.locking_seconds(plan, pipeline)
            groups[name, "lock"] = [
                self._task(pipeline, plan.splits.final, "lock", cost, params=params)
            ]
        groups |= self._explanations(best) if plan.experiment.explain and best else {}
        for (name, stage), results in self._together(groups).items():
            match stage:
                case "lock":
                    fitted.locked[name] = results[0]
                case "describe":
                    fitted.description = results[0]
                case "halve":
                    fitted.halves[name] = results[0]
                case "narrow":
                    fitted.narrowed[name] = results
                case "explain":
                    folds = [task.split or 0 for task in groups[name, stage]]
                    fitted.explanations[name] = dict(zip(folds, results, strict=True))
