"""A task, and the one function that performs it in any kind of worker."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from penux_bench.errors import describe

if TYPE_CHECKING:
    from penux_bench.model.outputs import Result, Selected
    from penux_bench.plan.job import Job


@dataclass(frozen=True)
class Task:
    key: str
    """Covers all that the result depends on, and names its file."""
    function: Callable[..., Result]
    """Takes a workspace, then the pipeline and the split if there are any, then `arguments`."""
    returns: type[Result]
    arguments: dict[str, Any]
    family: str
    """Tasks of one family share cached fits."""
    cost: float
    pipeline: str | None = None
    split: int | None = None
    selections: dict[tuple[str, str], Selected] = field(default_factory=dict)
    limit: float = inf
    """The seconds that any one fit or prediction within it may take."""
    group: tuple[str, str] = ("", "")
    """Its subject and its stage. Tasks of one group fail together."""


@dataclass(frozen=True)
class Failure:
    reason: str


CRASHED = Failure("the worker process crashed or ran out of memory, and did so again on retry")
Answer: TypeAlias = "Result | Failure"
Perform = Callable[[list[Task]], list[Answer]]


class Worker:
    """Keeps the work that one job's tasks share."""

    def __init__(self, job: Job) -> None:
        self.job, self.workspace = job, job.workspace()

    def perform(self, task: Task) -> Answer:
        import sklearn

        started = time.process_time()
        self.workspace.selections.update(task.selections)
        subjects: list[Any] = [self.job.pipelines[task.pipeline]] if task.pipeline else []
        subjects += [] if task.split is None else [self.job.splits[task.split]]
        try:
            # Core has filled every gap, so scikit-learn need not look for them at each call.
            with (
                warnings.catch_warnings(action="ignore"),
                sklearn.config_context(assume_finite=True),
            ):
                result = task.function(self.workspace, *subjects, **task.arguments)
        except (Exception, SystemExit) as error:
            return Failure(describe(error))
        return replace(result, seconds=time.process_time() - started)
