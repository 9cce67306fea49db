"""Carry out a plan and write its run folder."""

import time
from contextlib import closing

from rich.console import Console

from penux_bench.execute.dispatch import Dispatcher, Workers
from penux_bench.execute.extraction import with_features, with_weights
from penux_bench.execute.progress import Progress
from penux_bench.execute.stages import Stages
from penux_bench.execute.stored_results import Results
from penux_bench.plan import costs
from penux_bench.plan.plan import Plan
from penux_bench.results.folder import claim
from penux_bench.results.locking import holdout_tables, save_locked
from penux_bench.results.outline import default_folder, identity, manifest
from penux_bench.results.predictions import combine
from penux_bench.results.run import Run
from penux_bench.results.tables import all_tables, patient_table, private_tables


def execute(plan: Plan, workers: Workers, console: Console) -> Run:
    started = time.perf_counter()
    plan = with_weights(plan, console)
    if not plan.extractors:
        workers.prepare(plan)
    with claim(
        plan.experiment.out or default_folder(plan),
        identity(plan),
        manifest(plan),
        plan.cohort.census,
    ) as folder:
        if plan.extractors:
            plan = with_features(plan, Results(folder.path / "private" / "features"), console)
            workers.prepare(plan)
        with closing(Progress(costs.total_seconds(plan), console)) as progress:
            dispatcher = Dispatcher(workers, folder.results, progress)
            fitted = Stages(plan, dispatcher).run()
        if dispatcher.reused:
            console.print(
                f"Reused {dispatcher.reused} stored results; computed {dispatcher.performed}."
            )
        fitted.require_a_result()
        combined = combine(plan, fitted)
        folder.begin(combined.predictions, manifest(plan))
        folder.write_private("inner_predictions", combined.inner_predictions)
        folder.write_private("patients", patient_table(plan))
        for name, table in private_tables(plan, fitted).items():
            folder.write_private(name, table)
        save_locked(folder, plan, fitted, combined.locked)
        tables = all_tables(plan, fitted, combined)
        if plan.holdouts and combined.locked:
            tables |= holdout_tables(folder, plan, tables)
        return folder.finish(tables, manifest(plan, seconds=time.perf_counter() - started))
