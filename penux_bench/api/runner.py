"""Carry out a plan and write its run folder."""

import time
from contextlib import closing

import pandas as pd
from rich.console import Console

from penux_bench.api.pages import finish
from penux_bench.apply.export.equation_table import equation_tables
from penux_bench.execute.dispatch import Dispatcher, Workers
from penux_bench.execute.extraction import with_checkpoints, with_features
from penux_bench.execute.limits import Limits
from penux_bench.execute.progress import Part, Progress, Tally
from penux_bench.execute.stages import Stages
from penux_bench.execute.stored_results import StoredResults
from penux_bench.plan import costs
from penux_bench.plan.plan import Plan
from penux_bench.results.description.cohort_tables import description_task
from penux_bench.results.folder import Folder, claim
from penux_bench.results.locking import save_locked
from penux_bench.results.outline import default_folder, identity, manifest
from penux_bench.results.predictions import combine
from penux_bench.results.row_labels import write_labels
from penux_bench.results.run import Run
from penux_bench.results.tables import all_tables, patient_table, private_tables

Tables = dict[str, pd.DataFrame]


def execute(plan: Plan, workers: Workers, console: Console, part: Part | None = None) -> Run:
    """With `part`, progress is reported to a suite, which has no use for a paper on each cohort."""
    started = time.perf_counter()
    plan = with_checkpoints(plan, console)
    if not plan.extractors:
        workers.prepare(plan)
    with claim(
        plan.experiment.out or default_folder(plan),
        identity(plan),
        manifest(plan),
        plan.cohort.study.census,
    ) as folder:
        if plan.extractors:
            plan = with_features(plan, StoredResults(folder.path / "private" / "features"), console)
            workers.prepare(plan)
        total = costs.total_seconds(plan)
        progress: Tally = part.of(total) if part else Progress(total, console)
        with closing(progress):
            dispatcher = Dispatcher(workers, folder.results, progress, Limits(plan))
            fitted = Stages(plan, dispatcher, description_task(plan)).run()
        if dispatcher.reused:
            console.print(
                f"Reused {dispatcher.reused} stored results; computed {dispatcher.performed}."
            )
        fitted.require_a_result()
        combined = combine(plan, fitted)
        folder.begin(combined.predictions, manifest(plan))
        write_labels(folder.path, combined.predictions, {plan.source.name: plan.source.table})
        folder.write_private("inner_predictions", combined.inner_predictions)
        folder.write_private("patients", patient_table(plan))
        for name, table in private_tables(fitted).items():
            folder.write_private(name, table)
        save_locked(folder, plan, fitted, combined.locked)
        tables = all_tables(plan, fitted, combined) | equation_tables(folder.path, plan, fitted)
        if plan.holdouts and combined.locked:
            tables |= _holdout_tables(folder, plan, tables)
        seconds = time.perf_counter() - started
        return finish(folder, tables, manifest(plan, seconds), plan.registry, part is None)


def _holdout_tables(folder: Folder, plan: Plan, tables: Tables) -> Tables:
    # Loading the models imports scikit-learn, which other runs spare this process.
    from penux_bench.apply.locked.models import Locked
    from penux_bench.apply.validation.holdouts import score_holdouts

    found, predictions = score_holdouts(Locked(folder.path, registry=plan.registry), plan, tables)
    folder.write_private("holdout_predictions", predictions)
    return found
