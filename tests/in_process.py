"""Workers in the test's own process. Starting real ones takes most of a small run's time."""

from concurrent.futures import BrokenExecutor, Future

from threadpoolctl import ThreadpoolController

from penux_bench.execute.task import Worker


class InProcess:
    slots, crash = 1, BrokenExecutor

    def __init__(self, settings=None):
        self.worker = self.threads = None

    def share(self):
        return InProcess()

    def prepare(self, plan):
        self.worker, self.threads = Worker(plan.job), ThreadpoolController()

    def submit(self, slot, task):
        future = Future()
        with self.threads.limit(limits=1):
            future.set_result(self.worker.perform(task))
        return future

    def close(self):
        self.worker = None
