"""`suite`."""

import sys
from typing import Any

import click

from penux_bench.api.suites import command
from penux_bench.cli.options import given, suite_options


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", metavar="SITE", help="The site's folder. Default: penux-site.")
@click.option("--runs", metavar="DIR", help="Where the run folders go. Default: penux-runs.")
@click.option("--store", metavar="DIR", help="Keep the results, for the standing leaderboard.")
@click.option("--title", metavar="TEXT", help="The site's heading.")
@suite_options
def suite(sources: tuple[str, ...], **flags: Any) -> None:
    """Compare methods across cohorts, and write a site that says which wins.

    A SOURCE is a file, a dataset's name, an experiment TOML, or the suite `clinical`. Repeat the
    command to resume.
    """
    result = command.suite(*sources, **given(flags))
    from penux_bench.cli.suite_view import show_suite

    show_suite(result)
    sys.exit(1 if result.failures else 0)
