"""A worker process. It has an executor of its own, so that a crash points to one task."""

from __future__ import annotations

import gc
import os
import signal
import threading
from concurrent.futures import Future
from math import inf
from multiprocessing.connection import Connection, Pipe, wait
from queue import Empty
from typing import TYPE_CHECKING

from joblib.externals.loky import ProcessPoolExecutor, process_executor

from penux_bench.execute.importing import importing
from penux_bench.execute.limits import settle, watch
from penux_bench.execute.task import Answer, Task, Worker
from penux_bench.model.timing import Step, listener

if TYPE_CHECKING:
    from penux_bench.plan.job import Job

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands each large temporary array back to the system, and faults the next one in.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
_workers: dict[str, Worker] = {}


def let_grow() -> None:
    """loky takes a worker that grows by 300 MB for a leaking one, and replaces it. Ours grow on
    purpose, by their bounded caches or by loading a network."""
    process_executor._USE_PSUTIL = False


def _start(lifeline: Connection, steps: Connection) -> None:
    listener.set(steps.send)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow, args=(lifeline,), daemon=True).start()
    let_grow()
    with importing():
        import sklearn.linear_model  # noqa: F401

        import penux_bench.model.evaluating  # noqa: F401
    # loky collects after tasks.
    gc.freeze()


def _follow(lifeline: Connection) -> None:
    """End when the parent does. Once killed it can send nothing, but its end of the pipe closes."""
    wait([lifeline])
    os._exit(1)


def _perform(task: Task, name: str, job: Job | None, in_use: set[str]) -> Answer:
    for finished in _workers.keys() - in_use:
        del _workers[finished]
    if job is not None:
        _workers[name] = Worker(job)
    return _workers[name].perform(task)


class Process:
    """One worker. It is watched from outside, since a fit that hangs may hold all its threads."""

    def __init__(self, lifeline: Connection) -> None:
        self._steps, self._sending_end = Pipe(duplex=False)
        self._answer: Future[Answer] = Future()
        self._limit = inf
        self._jobs: set[str] = set()
        self.executor = ProcessPoolExecutor(
            1,
            initializer=_start,
            initargs=(lifeline, self._sending_end),
            env=ONE_THREAD | KEEP_MEMORY,
        )
        self.executor.submit(os.getpid)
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

    def submit(self, task: Task, name: str, job: Job, in_use: set[str]) -> Future[Answer]:
        answer: Future[Answer] = Future()
        self._answer, self._limit = answer, task.limit
        unsent = None if name in self._jobs else job
        own = self.executor.submit(_perform, task, name, unsent, in_use)
        own.add_done_callback(lambda done: settle(answer, done.exception() or done.result()))
        self._jobs = (self._jobs & in_use) | {name}
        return answer

    def kill(self) -> None:
        self.executor.shutdown(kill_workers=True)
        self._sending_end.close()
