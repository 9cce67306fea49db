"""`check`."""

import json
from pathlib import Path
from typing import Any

import click

from penux_bench.api import experiments
from penux_bench.cli.options import experiment_options, given


@click.command()
@experiment_options
@click.option("--json", "as_json", is_flag=True, help="Print the audit and the plan as JSON.")
@click.option(
    "--draft-dictionary",
    "draft",
    metavar="FILE",
    type=Path,
    help="Write a new CSV file of the columns in use, to fill in and give to --dictionary.",
)
def check(source: str, as_json: bool, draft: Path | None, **flags: Any) -> None:
    """Audit a cohort and show the plan, without fitting."""
    from penux_bench.cli.plan_view import show_plan
    from penux_bench.data.dictionary.draft import write_draft
    from penux_bench.plan.costs import wall_seconds
    from penux_bench.results.outline import outline

    plan = experiments.check(source, **given(flags))
    if draft:
        write_draft(plan.cohort, draft)
    if as_json:
        planned = {**outline(plan), "estimated_seconds": round(wall_seconds(plan))}
        click.echo(json.dumps({"audit": plan.cohort.audit, "plan": planned}, indent=1))
    else:
        show_plan(plan, full=True)
    if draft:
        click.echo(f"Fill in {draft}, then give it with --dictionary.", err=as_json)
