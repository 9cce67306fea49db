"""`report`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
def report(folder: Path) -> None:
    """Redraw a run's page and manuscript files from its stored tables. Nothing is fitted."""
    from penux_bench.results.folder import Folder

    click.echo(f"Page: {Folder(folder).redraw().page}")
