"""The real harness in the calling process, with no folder: for simulations of many cohorts."""

from threadpoolctl import threadpool_limits

from penux_bench.execute.stages import Fitted, Stages
from penux_bench.execute.task import perform
from penux_bench.model.workspace import Workspace
from penux_bench.plan.plan import Plan
from penux_bench.results.predictions import Combined, combine


def run_inline(plan: Plan) -> tuple[Fitted, Combined]:
    """`Fitted.locked[name]["pickle"]` holds a `FittedPipeline`, whose outputs
    `Combined.locked[name]` turns into risks."""
    workspace = Workspace(plan.job)
    with threadpool_limits(1):
        fitted = Stages(
            plan, lambda tasks: [perform(workspace, task) for task in tasks], describe=False
        ).run()
    fitted.require_a_result()
    return fitted, combine(plan, fitted)
