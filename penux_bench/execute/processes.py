"""Worker processes on this machine. Each has an executor of its own, so that a crash
points to one task and costs no other."""

from __future__ import annotations

import gc
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future
from math import inf
from multiprocessing.connection import Connection, Pipe, wait
from queue import Empty
from typing import TYPE_CHECKING

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from penux_bench.execute.limits import settle, watch
from penux_bench.execute.task import Answer, Task, Worker
from penux_bench.model.timing import Step, listener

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


def _start(lifeline: Connection, steps: Connection) -> None:
    listener.set(steps.send)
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


class _Process:
    """One worker. It is watched from outside, since a fit that hangs may hold all its threads."""

    def __init__(self, lifeline: Connection) -> None:
        self._steps, self._sending_end = Pipe(duplex=False)
        self._answer: Future[Answer] = Future()
        self._limit, self.has_job = inf, False
        self.executor = ProcessPoolExecutor(
            1, initializer=_start, initargs=(lifeline, self._sending_end), env=ONE_THREAD
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def _next_step(self, seconds: float) -> Step | None:
        try:
            if self._steps.poll(seconds):
                return self._steps.recv()
        except BrokenPipeError:
            raise EOFError from None
        raise Empty

    def _watch(self) -> None:
        if overrun := watch(self._next_step, lambda: self._limit):
            settle(self._answer, overrun)

    def submit(self, task: Task, job: Job) -> Future[Answer]:
        answer: Future[Answer] = Future()
        self._answer, self._limit = answer, task.limit
        own = self.executor.submit(_perform, task, None if self.has_job else job)
        own.add_done_callback(lambda done: settle(answer, done.exception() or done.result()))
        self.has_job = True
        return answer

    def kill(self) -> None:
        self.executor.shutdown(kill_workers=True)
        self._sending_end.close()


class Processes:
    crash: type[Exception] = BrokenExecutor

    def __init__(self, jobs: int | None) -> None:
        """Workers start at once, to import their libraries while the cohort is read."""
        self.slots = jobs or cpu_count()
        self._processes: dict[int, _Process] = {}
        self._lifeline, self._held_end = Pipe(duplex=False)
        for slot in range(min(self.slots, MOST_STARTED_EARLY)):
            self._process(slot).executor.submit(os.getpid)

    def _process(self, slot: int) -> _Process:
        if slot not in self._processes:
            self._processes[slot] = _Process(self._lifeline)
        return self._processes[slot]

    def prepare(self, plan: Plan) -> None:
        self.slots, self._job = plan.jobs, plan.job

    def submit(self, slot: int, task: Task) -> Future[Answer]:
        try:
            return self._process(slot).submit(task, self._job)
        except BrokenExecutor:
            self.restart(slot)
            return self.submit(slot, task)

    def restart(self, slot: int) -> None:
        self._processes.pop(slot).kill()

    def close(self) -> None:
        for slot in list(self._processes):
            self.restart(slot)
