"""Stop a fit that hangs: how long it may take, who watches it, and what stops with it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from queue import Empty
from typing import TYPE_CHECKING

from penux_bench.execute.task import Answer, Failure, Task
from penux_bench.phrases import counted

if TYPE_CHECKING:
    from penux_bench.model.timing import Step
    from penux_bench.plan.plan import Plan

TICK_SECONDS = 0.25
LEAST_LIMIT = 30 * 60
MARGIN = 100
# A plugin may not have stated its cost, so none is believed to be quicker than this.
LEAST_COST = 1000


@dataclass(frozen=True)
class Overrun(Failure):
    step: Step


def in_words(seconds: float) -> str:
    """In small numbers, since long ones are cut from a message that is shared."""
    left, parts = ceil(seconds), []
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, size)
        parts += [counted(count, unit)] if count else []
    return " ".join(parts)


def watch(next_step: Callable[[float], Step | None], limit: Callable[[], float]) -> Overrun | None:
    """Follow a worker until one step outlasts the limit, or `next_step` raises EOFError.

    Waits are counted, and no clock is read, so that a machine that slept has used up nothing.
    """
    step, waited = None, 0.0
    while step is None or waited < limit():
        try:
            step, waited = next_step(TICK_SECONDS), 0.0
        except Empty:
            waited += TICK_SECONDS
        except EOFError:
            return None
    said = f"the {step} was stopped, as one fit or prediction ran past the time limit"
    return Overrun(f"{said} of {in_words(limit())}. To allow longer, use --fit-timeout", step)


def settle(future: Future[Answer], outcome: Answer | BaseException) -> None:
    """Of a task and its watcher, the first to finish counts."""
    with suppress(InvalidStateError):
        if isinstance(outcome, BaseException):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)


@dataclass(frozen=True)
class Limits:
    plan: Plan

    def applied(self, task: Task) -> Task:
        return replace(task, limit=self.plan.experiment.fit_timeout or self._generous(task))

    def _generous(self, task: Task) -> float:
        from penux_bench.plan.costs import fit_seconds

        seconds = task.cost
        if task.pipeline:
            pipeline = self.plan.pipelines[task.pipeline]
            slow = replace(pipeline.model, cost=max(pipeline.model.cost, LEAST_COST))
            seconds = fit_seconds(self.plan, replace(pipeline, model=slow))
        return LEAST_LIMIT * max(1, ceil(MARGIN * seconds / LEAST_LIMIT))

    def would_hang_too(self, hung: Task, step: Step) -> Callable[[Task], bool]:
        """Picks the tasks of the same stage that use the same plugin."""

        def plugin(task: Task) -> str:
            used = self.plan.pipelines.get(task.pipeline or "")
            if used and step in ("model", "handler"):
                return used.model.name if step == "model" else used.imbalance.name
            if (inputs := used.inputs if used else task.arguments.get("inputs")) is None:
                return ""
            imputer = inputs.imputer or self.plan.imputer
            return imputer.name if step == "imputer" else inputs.selector

        return lambda task: task.group[1] == hung.group[1] and plugin(task) == plugin(hung)
