"""`run`."""

import atexit
import gc
from typing import Any

import click

from penux_bench.api import experiments
from penux_bench.cli.options import experiment_options, given


@click.command()
@experiment_options
def run(source: str, **flags: Any) -> None:
    """Rank every pipeline on a cohort and write the leaderboard.

    SOURCE is a file, a dataset's name or an experiment TOML. Repeat the command to resume.
    """

    def announce(plan: Any) -> None:
        from penux_bench.cli.plan_view import show_plan

        show_plan(plan, full=False)

    # Python would search every object for garbage several times as it ends.
    atexit.register(gc.freeze)
    result = experiments.run(source, on_plan=announce, **given(flags))
    from penux_bench.cli.ranking_view import show_ranking

    show_ranking(result)
