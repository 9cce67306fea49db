"""`report`."""

import click


@click.command()
@click.argument("folder", metavar="DIR")
def report(folder: str) -> None:
    """Redraw a run's page from its stored tables. Nothing is fitted."""
    from penux_bench.store.run import Run
    from penux_leaderboard.page import write_page

    run = Run(folder)
    write_page(run)
    click.echo(f"Page: {run.page}")
