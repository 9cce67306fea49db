"""`report`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--dictionary",
    metavar="FILE",
    type=Path,
    help="Give the run these labels, units, level names and possible ranges from now on.",
)
def report(folder: Path, dictionary: Path | None) -> None:
    """Redraw a run's page and manuscript files from its stored tables. Nothing is fitted."""
    from penux_bench.api import pages

    click.echo(f"Page: {pages.report(folder, dictionary=dictionary).page}")
