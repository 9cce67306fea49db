"""The audit and the plan, in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from penux_bench.cli.audit_view import plain, show_audit
from penux_bench.data.census import WITHHELD
from penux_bench.phrases import counted, listing
from penux_bench.plan.costs import wall_seconds
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.metric import AUC
from penux_bench.results.outline import outline


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(5 * max(1, round(seconds / 5)), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"
    )


def show_plan(plan: Plan, *, full: bool) -> None:
    console, facts = Console(), outline(plan)
    if plan.source.dataset and plan.source.dataset.simulated:
        console.print("This cohort is simulated: it holds no real patient.", style="bold")
    show_audit(console, plan.cohort.audit, full=full)
    lines = [
        f"The plugin {source} failed to load: {why}" for source, why in plan.registry.broken.items()
    ]
    cohort = plan.cohort
    if WITHHELD in cohort.audit["other_values"]:
        rare = [
            label
            for label in cohort.study.other_values
            if label not in cohort.audit["other_values"]
        ]
        lines.append(
            f"Too rare to name in a shared file, and counted as no event: {listing(rare)}."
        )
    if aside := max(fold["rows_set_aside"] for fold in facts["folds"]):
        lines.append(
            f"Up to {counted(aside, 'row')} stay out of training, as their patients are tested."
        )
    for name, taken in facts["images"].items():
        if taken["columns"]:
            lines.append(f"From each image, {name} gives {counted(taken['columns'], 'column')}.")
    if screened := facts["screened_to"]:
        limits = ", ".join(f"{model} {count:,}" for model, count in screened.items())
        lines.append(f"Each training set is screened to its strongest columns for: {limits}.")
    if full:
        console.print(_fold_table(facts["folds"]))
        lines.append(f"Models: {', '.join(facts['models'])}.")
        lines.append(f"Imbalance handlers: {', '.join(facts['imbalance'])}.")
        lines += [f"Skipped: {name}, since {why}." for name, why in plan.skipped.items()]
    ranks, tunes = facts["decisions"]["rank_by"], facts["decisions"]["tune_by"]
    if {ranks["name"], tunes["name"]} != {AUC}:
        lines.append(
            f"Settings are tuned by {tunes['label']}, and rows ranked by {ranks['label']}."
        )
    splits = "one hold-out" if facts["holdout"] else counted(len(facts["folds"]), "outer fold")
    trials = counted(facts["trials"], "trial") if facts["trials"] else "a full grid"
    pace = f"about {_duration(wall_seconds(plan))} with {counted(plan.jobs, 'worker')}"
    lines.append(
        f"Plan: {counted(len(facts['pipelines']), 'pipeline')}, {splits}, "
        f"{facts['inner_folds']} inner folds, {trials}: "
        f"at most {counted(facts['most_fits'], 'fit')}, "
        f"{'on the cluster' if plan.experiment.scheduler else pace}."
    )
    for line in lines:
        console.print(plain(line), soft_wrap=True)


def _fold_table(folds: Sequence[Mapping[str, Any]]) -> Table:
    keys = ["repeat", "fold", "training_rows", "training_events", "test_rows", "test_events"]
    table = Table(box=box.SIMPLE_HEAD)
    for key in keys:
        table.add_column(key.replace("_", " ").capitalize(), justify="right", overflow="fold")
    for fold in folds:
        table.add_row(*(f"{fold[key]:,}" for key in keys))
    return table
