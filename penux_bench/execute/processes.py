"""Worker processes on this machine. Each has an executor of its own, so that a crash
points to one task and costs no other."""

from __future__ import annotations

import gc
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future
from multiprocessing.connection import Connection, Pipe, wait
from typing import TYPE_CHECKING

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from penux_bench.execute.task import Answer, Task, Worker

if TYPE_CHECKING:
    from penux_bench.plan.job import Job
    from penux_bench.plan.plan import Plan

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
MOST_STARTED_EARLY = 8
_worker: Worker | None = None


def let_grow() -> None:
    """loky takes a worker that grows by 300 MB for a leaking one, and replaces it. Ours grow on
    purpose, by their bounded caches or by loading a network."""
    process_executor._USE_PSUTIL = False


def _start(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow, args=(lifeline,), daemon=True).start()
    let_grow()
    # Imports make many objects and no garbage, and loky collects after tasks.
    gc.disable()
    import sklearn.linear_model  # noqa: F401

    import penux_bench.model.evaluating  # noqa: F401

    gc.freeze()
    gc.enable()


def _follow(lifeline: Connection) -> None:
    """End when the parent does. Once killed it can send nothing, but its end of the pipe closes."""
    wait([lifeline])
    os._exit(1)


def _perform(task: Task, job: Job | None) -> Answer:
    global _worker
    if job is not None:
        _worker = Worker(job)
    assert _worker is not None
    return _worker.perform(task)


class Processes:
    crash: type[Exception] = BrokenExecutor

    def __init__(self, jobs: int | None) -> None:
        """Workers start at once, to import their libraries while the cohort is read."""
        self.slots = jobs or cpu_count()
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._have_job: set[int] = set()
        self._lifeline, self._held_end = Pipe(duplex=False)
        for slot in range(min(self.slots, MOST_STARTED_EARLY)):
            self._executor(slot).submit(os.getpid)

    def _executor(self, slot: int) -> ProcessPoolExecutor:
        if slot not in self._executors:
            self._executors[slot] = ProcessPoolExecutor(
                1, initializer=_start, initargs=(self._lifeline,), env=ONE_THREAD
            )
        return self._executors[slot]

    def prepare(self, plan: Plan) -> None:
        self.slots, self._job = plan.jobs, plan.job

    def submit(self, slot: int, task: Task) -> Future[Answer]:
        job = None if slot in self._have_job else self._job
        try:
            future = self._executor(slot).submit(_perform, task, job)
        except BrokenExecutor:
            self.restart(slot)
            return self.submit(slot, task)
        self._have_job.add(slot)
        return future

    def restart(self, slot: int) -> None:
        self._have_job.discard(slot)
        self._executors.pop(slot).shutdown(kill_workers=True)

    def close(self) -> None:
        for slot in list(self._executors):
            self.restart(slot)
