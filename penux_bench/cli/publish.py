"""`publish`."""

import click


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option("--out", metavar="SITE", default="penux-site", help="Default: penux-site.")
@click.option("--title", metavar="TEXT", default="Methods compared across cohorts")
def publish(folders: tuple[str, ...], out: str, title: str) -> None:
    """Turn runs, validations and exports into a static site. No patient's row is copied."""
    from penux_bench.api import pages

    click.echo(f"Site: {pages.publish(*folders, out=out, title=title)}")
