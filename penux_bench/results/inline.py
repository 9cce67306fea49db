"""The real harness in the calling process, with no folder: for simulations of many cohorts."""

from threadpoolctl import threadpool_limits

from penux_bench.execute.stages import Fitted, Stages
from penux_bench.execute.task import Task, Worker
from penux_bench.plan.plan import Plan
from penux_bench.results.predictions import Combined, combine


def run_inline(plan: Plan, description: Task | None = None) -> tuple[Fitted, Combined]:
    """`Fitted.locked[name].pickle` holds a `FittedPipeline`, whose outputs
    `Combined.locked[name]` turns into risks."""
    worker = Worker(plan.job)
    with threadpool_limits(1):
        fitted = Stages(plan, lambda tasks: list(map(worker.perform, tasks)), description).run()
    fitted.require_a_result()
    return fitted, combine(plan, fitted)
