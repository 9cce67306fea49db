"""The same tasks on a Dask cluster. Nothing passes through a shared disk."""

import ctypes
import threading
import uuid
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from threadpoolctl import threadpool_limits

from penux_bench.errors import InputError, describe
from penux_bench.execute.limits import Overrun, settle, watch
from penux_bench.execute.task import Answer, Task, Worker
from penux_bench.model.timing import Step, listener
from penux_bench.plan.job import Job
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.fingerprint import environment

CONNECT_SECONDS = 10
WORKER_SECONDS = 120
Needs = tuple[list[str], list[str]]
"""Packages of plugins, and the optional libraries that models import."""


class _Holder(WorkerPlugin):
    """The scheduler hands it to every worker once, also to those that join or restart."""

    def __init__(self, job: Job, needs: Needs, expected: dict[str, str]) -> None:
        self.job, self.needs, self.expected = job, needs, expected

    def setup(self, worker: object) -> None:
        self.threads = threading.local()
        self.differences = _differences(self.expected, environment(*self.needs))

    def worker(self) -> Worker:
        if not hasattr(self.threads, "worker"):
            self.threads.worker = Worker(self.job)
        return self.threads.worker


def _differences(here: dict[str, str], there: dict[str, str]) -> str:
    return "; ".join(
        f"{name} is {value} here and {there.get(name, 'missing')} there"
        for name, value in here.items()
        if there.get(name) != value
    )


def _perform(holder_name: str, task: Task) -> Answer:
    worker = get_worker()
    holder = worker.plugins[holder_name]
    assert isinstance(holder, _Holder)
    if holder.differences:
        raise InputError(
            f"The worker {worker.address} joined late and differs: {holder.differences}."
        )
    answer = _watched(holder.worker(), task)
    if isinstance(answer, Overrun):
        # The fit may still be running, and writing to the worker's caches.
        del holder.threads.worker
    return answer


def _watched(worker: Worker, task: Task) -> Answer:
    """The process is the cluster's, so a fit that hangs can only be interrupted, or left behind
    in a thread of its own."""
    steps: SimpleQueue[Step | EOFError | None] = SimpleQueue()
    answer: Future[Answer] = Future()

    def perform() -> None:
        listener.set(steps.put)
        try:
            with threadpool_limits(1):
                settle(answer, worker.perform(task))
        except BaseException as error:
            settle(answer, error)
        steps.put(EOFError())

    def next_step(seconds: float) -> Step | None:
        if isinstance(step := steps.get(timeout=seconds), EOFError):
            raise step
        return step

    (thread := threading.Thread(target=perform, daemon=True)).start()
    if overrun := watch(next_step, lambda: task.limit):
        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
        interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
        return overrun
    return answer.result()


class Cluster:
    crash: type[Exception] = KilledWorker

    def __init__(self, address: str) -> None:
        self._address, self._name = address, f"penux-bench-{uuid.uuid4().hex}"
        self.slots = 0
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    def prepare(self, plan: Plan) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {self._address} has no worker.") from None
        of_images = [n for name in plan.cohort.scans for n in plan.extractors[name].libraries]
        needs = plan.packages, [*plan.model_libraries, *of_images]
        expected = environment(*needs)
        for worker, found in self._client.run(environment, *needs, on_error="return").items():
            problem = (
                describe(found) if isinstance(found, Exception) else _differences(expected, found)
            )
            if problem:
                raise InputError(
                    f"The worker {worker} differs from this machine: {problem}. "
                    "Install the same packages on both."
                )
        self._client.register_plugin(_Holder(plan.job, needs, expected), name=self._name)
        threads = self._client.nthreads()
        self._homes = [worker for worker, count in threads.items() for _ in range(count)]
        self.slots = min(len(self._homes), plan.experiment.jobs or len(self._homes))

    def submit(self, slot: int, task: Task) -> Future[Answer]:
        executor = self._client.get_executor(
            workers=[self._homes[slot]], allow_other_workers=True, pure=False
        )
        return executor.submit(_perform, self._name, task)

    def stop(self, slot: int) -> None:
        """The worker is the cluster's, so its task is left to its own time limit."""

    def close(self) -> None:
        # Take the cohort off the workers. It is not there if the checks failed.
        with suppress(ValueError, KeyError, OSError):
            self._client.unregister_worker_plugin(self._name)
        self._client.close()
