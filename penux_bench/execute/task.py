"""A task, and the one function that performs it in any kind of worker."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from penux_bench.errors import describe

if TYPE_CHECKING:
    import numpy as np

    from penux_bench.model.workspace import Workspace

Result = dict[str, Any]


@dataclass(frozen=True)
class Task:
    key: str
    """Covers all that the result depends on, and names its file."""
    function: Callable[..., Result]
    arguments: dict[str, Any]
    family: str
    """Tasks of one family share cached fits, and fail together."""
    cost: float
    selections: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    reason: str


CRASHED = Failure("the worker process crashed or ran out of memory, and did so again on retry")
Outcome = Result | Failure
Perform = Callable[[list[Task]], list[Outcome]]


def perform(workspace: Workspace, task: Task) -> Outcome:
    import sklearn

    started = time.process_time()
    workspace.selections.update(task.selections)
    try:
        # Core has filled every gap, so scikit-learn need not look for them at each call.
        with warnings.catch_warnings(action="ignore"), sklearn.config_context(assume_finite=True):
            result = task.function(workspace, **task.arguments)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))
    return {**result, "seconds": time.process_time() - started}
