"""`export`."""

from typing import Any

import click

from penux_bench.cli.options import given


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--out", metavar="FOLDER", required=True, help="A new or empty folder.")
@click.option("--pipeline", metavar="NAME", help="Or a model. Default: the recommended one.")
@click.option("--dictionary", metavar="FILE", help="Labels, units and ranges. Default: the run's.")
def export(folder: str, out: str, **flags: Any) -> None:
    """Write a model that others can use without your patients.

    The folder holds model.json, a model card and an offline calculator. predict, validate and
    serve take it as they take a run.
    """
    from penux_bench.api import exports
    from penux_leaderboard.export_files import CALCULATOR, CARD

    path = exports.export(folder, out, **given(flags))
    click.echo(f"Model card: {path / CARD}")
    click.echo(f"Calculator: {path / CALCULATOR}")
    click.echo(f"Send the whole of {path}. It holds no patient's row.")
