"""This machine's workers, which several cohorts can use by turns."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from joblib import cpu_count

from penux_bench.execute.limits import Overrun
from penux_bench.execute.process import Process
from penux_bench.execute.task import Answer, Task

if TYPE_CHECKING:
    from penux_bench.plan.plan import Plan

MOST_STARTED_EARLY = 8


class _Slot:
    """Runs one task at a time, and replaces a process that a task has crashed or hung."""

    def __init__(self, lifeline: Connection, in_use: set[str]) -> None:
        self._lifeline, self._in_use = lifeline, in_use
        self._turns, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._process: Process | None = Process(lifeline)
        self._user: Share | None = None
        self._closed = False

    def submit(self, share: Share, task: Task) -> Future[Answer]:
        return self._turns.submit(self._perform, share, task)

    def _perform(self, share: Share, task: Task) -> Answer:
        is_sound = False
        try:
            with self._lock:
                if self._closed:
                    raise KeyboardInterrupt
                self._user = share
                if self._process is None:
                    self._process = Process(self._lifeline)
                pending = self._process.submit(task, share.name, share.job, self._in_use.copy())
            answer = pending.result()
            is_sound = not isinstance(answer, Overrun)
            return answer
        finally:
            with self._lock:
                self._user = None
                if not is_sound:
                    self._kill()

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None

    def stop(self, share: Share) -> None:
        with self._lock:
            if self._user is share:
                self._kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._kill()
        self._turns.shutdown()


class Pool:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        """Workers start at once, to import their libraries while the cohort is read. So the
        settings are still unchecked."""
        self._slots: dict[int, _Slot] = {}
        self._lifeline, self._held_end = Pipe(duplex=False)
        self._lock, self._closed = threading.Lock(), False
        self.in_use: set[str] = set()
        """The names of the jobs that workers should keep."""
        jobs = given if isinstance(given := settings.get("jobs"), int) else cpu_count()
        for number in range(0 if settings.get("scheduler") else min(jobs, MOST_STARTED_EARLY)):
            self.slot(number)

    def slot(self, number: int) -> _Slot:
        with self._lock:
            if self._closed:
                raise KeyboardInterrupt
            if number not in self._slots:
                self._slots[number] = _Slot(self._lifeline, self.in_use)
            return self._slots[number]

    def share(self) -> Share:
        return Share(self)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for slot in self._slots.values():
            slot.close()


class Share:
    """One cohort's use of the pool."""

    crash: type[Exception] = BrokenExecutor

    def __init__(self, pool: Pool) -> None:
        self._pool, self.slots, self.name = pool, 0, uuid4().hex
        self._latest: dict[int, Future[Answer]] = {}

    def prepare(self, plan: Plan) -> None:
        self.slots, self.job = plan.jobs, plan.job
        self._pool.in_use.add(self.name)

    def submit(self, slot: int, task: Task) -> Future[Answer]:
        self._latest[slot] = self._pool.slot(slot).submit(self, task)
        return self._latest[slot]

    def stop(self, slot: int) -> None:
        if not self._latest[slot].cancel():
            self._pool.slot(slot).stop(self)

    def close(self) -> None:
        self._pool.in_use.discard(self.name)
