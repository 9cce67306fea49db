"""`validate`."""

from typing import Any

import click

from penux_bench.cli.options import file_options, given
from penux_bench.cli.predict import accept_shift


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", help="The validation's folder. Default: one beside the run.")
@click.option("--pipeline", metavar="NAME", help="Also score this one, which was not locked.")
@click.option(
    "--mapping",
    metavar="TOML",
    multiple=True,
    help="The new column names, labels and units: one for all files, or one for each.",
)
@click.option("--outcome", metavar="COL", help="Default: the development cohort's column.")
@click.option(
    "--positive", metavar="VALUE", multiple=True, help="The event. Default: as in development."
)
@click.option("--group", metavar="COL", help="The patient key. Default: as in development.")
@click.option("--site", metavar="COL", help="Report each hospital or centre on its own too.")
@accept_shift
@click.option(
    "--unrelated-keys",
    is_flag=True,
    default=None,
    help="Another hospital issued the patient keys, so equal keys are not the same patient.",
)
@click.option(
    "--same-keys",
    is_flag=True,
    default=None,
    help="Equal patient keys are the same patient, even where their rows do not show it.",
)
@click.option("--title", metavar="TEXT", help="The page's heading.")
@file_options
def validate(folder: str, files: tuple[str, ...], **flags: Any) -> None:
    """Score a run's locked models, or an export, on one or more new cohorts.

    Nothing is refitted. Patients who were in development are left out, but an export
    cannot recognise them.
    """
    from penux_bench.api import validating
    from penux_bench.cli.ranking_view import show_ranking

    result = validating.validate(folder, *files, **given(flags))
    show_ranking(result)
