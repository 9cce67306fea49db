"""`report`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
def report(folder: Path) -> None:
    """Redraw a run's page and manuscript files from its stored tables. Nothing is fitted."""
    from penux_bench.api import pages

    click.echo(f"Page: {pages.report(folder).page}")
