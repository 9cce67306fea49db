"""`predict`."""

import atexit
import gc
from typing import Any

import click

from penux_bench.cli.options import file_options, given
from penux_bench.execute.importing import importing

accept_shift = click.option(
    "--accept-shift",
    metavar="COL",
    multiple=True,
    help="Go on although this column seems to have changed its unit or labels. Repeatable.",
)


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("file")
@click.option("--out", metavar="CSV", help="Default: print the table.")
@click.option("--pipeline", metavar="NAME", help="Or a model. Default: the recommended one.")
@click.option("--mapping", metavar="TOML", help="This file's column names, labels and units.")
@click.option("--id", "ids", metavar="COL", multiple=True, help="Copy a column over. Repeatable.")
@click.option(
    "--contributions",
    type=int,
    metavar="N",
    help="SHAP contributions for each row. Default: 3, or none where they would take long.",
)
@click.option(
    "--interval",
    is_flag=True,
    default=None,
    help="Add each risk's range over other development samples.",
)
@click.option(
    "--exact-shap", is_flag=True, default=None, help="List contributions however long they take."
)
@accept_shift
@file_options
def predict(folder: str, file: str, out: str | None, **flags: Any) -> None:
    """Write each row's risk, alert and main SHAP contributions, in the file's order.

    DIR is a run or an export.
    """
    with importing():
        from penux_bench.api import new_patients
        from penux_bench.files import csv_text
    # Looking for garbage among the libraries, now and at exit, is a tenth of one patient's time.
    gc.freeze()
    # A range imports more of them.
    atexit.register(gc.freeze)

    table = new_patients.predict(folder, file, out=out, **given(flags))
    if out is None:
        click.echo(csv_text(table), nl=False)
    else:
        click.echo(f"Rows: {len(table):,}. Alerts: {table['alert'].sum():,}. Written to {out}.")
