"""Workers in the test's own process. Starting real ones takes most of a small run's time."""

from concurrent.futures import BrokenExecutor, Future

import pytest
from threadpoolctl import threadpool_limits

from penux_bench.execute.task import Worker


class InProcess:
    slots, crash = 1, BrokenExecutor

    def __init__(self, settings):
        pass

    def share(self):
        return InProcess({})

    def prepare(self, plan):
        self.worker = Worker(plan.job)

    def submit(self, slot, task):
        future = Future()
        future.set_result(self.worker.perform(task))
        return future

    def close(self):
        self.worker = None


@pytest.fixture(scope="module", autouse=True)
def in_process():
    """Import it into a test file whose subject is not the workers."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        patch.setattr("penux_bench.execute.pool.Pool", InProcess)
        yield
