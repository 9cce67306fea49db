"""Hand tasks to workers, longest first, and store each result as it arrives."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib.util import find_spec
from itertools import filterfalse
from typing import TYPE_CHECKING, Protocol

from penux_bench.errors import InputError, describe
from penux_bench.execute.limits import Limits, Overrun
from penux_bench.execute.task import CRASHED, Answer, Failure, Task

if TYPE_CHECKING:
    from penux_bench.execute.pool import Pool
    from penux_bench.execute.progress import Tally
    from penux_bench.execute.stored_results import StoredResults
    from penux_bench.plan.plan import Plan


class Workers(Protocol):
    slots: int
    crash: type[Exception]

    def prepare(self, plan: Plan) -> None: ...
    def submit(self, slot: int, task: Task) -> Future[Answer]: ...
    def stop(self, slot: int) -> None: ...
    def close(self) -> None: ...


def chosen_workers(plan: Plan, pool: Pool) -> Workers:
    if (scheduler := plan.experiment.scheduler) is None:
        return pool.share()
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs the dask extra: pip install ".[dask]" in the checkout.')
    from penux_bench.execute.cluster import Cluster

    return Cluster(scheduler)


class Queue:
    """A worker stays with a family, whose fits it has cached, and joins another's at the end."""

    def __init__(self, tasks: list[Task]) -> None:
        self._families: dict[str, deque[Task]] = {}
        self._last: dict[int, str] = {}
        for task in tasks:
            self._families.setdefault(task.family, deque()).append(task)

    def take(self, slot: int) -> Task | None:
        waiting = [family for family, tasks in self._families.items() if tasks]
        if not waiting:
            return None
        if self._last.get(slot) not in waiting:
            untouched = [family for family in waiting if family not in self._last.values()]
            self._last[slot] = max(
                untouched or waiting, key=lambda f: sum(task.cost for task in self._families[f])
            )
        return self._families[self._last[slot]].popleft()

    def cancel(self, doomed: Callable[[Task], bool]) -> list[Task]:
        cancelled = [task for tasks in self._families.values() for task in tasks if doomed(task)]
        self._families = {f: deque(filterfalse(doomed, t)) for f, t in self._families.items()}
        return cancelled


class Dispatcher:
    def __init__(
        self, workers: Workers, results: StoredResults, progress: Tally, limits: Limits
    ) -> None:
        self.limits = limits
        self.workers, self.results, self.progress = workers, results, progress
        self.performed = self.reused = 0

    def __call__(self, tasks: list[Task]) -> list[Answer]:
        stored = ((task, self.results.load(task.key)) for task in tasks)
        answers: dict[str, Answer] = {t.key: t.returns(**found) for t, found in stored if found}
        self.reused += len(answers)
        self.progress.skip(sum(task.cost for task in tasks if task.key in answers))
        queue = Queue([task for task in tasks if task.key not in answers])
        running: dict[Future[Answer], tuple[int, Task]] = {}
        retried: set[str] = set()

        def start(slot: int, task: Task | None) -> None:
            if task:
                running[self.workers.submit(slot, self.limits.applied(task))] = slot, task

        def give_up(failed: Task, failure: Failure) -> None:
            """On the rest of its group or, so that a hang costs one limit, on all like it."""
            if isinstance(failure, Overrun):
                doomed = self.limits.would_hang_too(failed, failure.step)
                begun = [future for future, (_, task) in running.items() if doomed(task)]
            else:
                doomed, begun = lambda task: task.group == failed.group, []
            stopped = dict(running.pop(future) for future in begun if not future.done())
            cancelled = [*queue.cancel(doomed), *stopped.values()]
            answers.update({task.key: failure for task in cancelled})
            self.progress.skip(sum(task.cost for task in cancelled))
            for slot in stopped:
                self.workers.stop(slot)
                start(slot, queue.take(slot))

        for slot in range(self.workers.slots):
            start(slot, queue.take(slot))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, task = running.pop(future)
                answer = self._answer(future)
                # One crash may be the machine's doing, not the model's.
                if answer is CRASHED and task.key not in retried:
                    retried.add(task.key)
                    start(slot, task)
                    continue
                answers[task.key] = answer
                if isinstance(answer, Failure):
                    give_up(task, answer)
                start(slot, queue.take(slot))
                if not isinstance(answer, Failure):
                    self.results.save(task.key, vars(answer))
                self.performed += 1
                self.progress.advance(task.cost)
        return [answers[task.key] for task in tasks]

    def _answer(self, future: Future[Answer]) -> Answer:
        try:
            return future.result()
        except self.workers.crash:
            return CRASHED
        except InputError:
            raise
        except Exception as error:
            return Failure(describe(error))
