"""`score`."""

from pathlib import Path
from typing import Any

import click

from penux_bench.cli.options import file_options


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--outcome", metavar="COL", required=True, help="The yes/no column.")
@click.option("--positive", metavar="VALUE", multiple=True, help="The event's value. Repeatable.")
@click.option(
    "--score",
    "columns",
    metavar="COL",
    multiple=True,
    required=True,
    help="A risk or a score, higher for higher risk. Repeat it to compare others with the first.",
)
@click.option(
    "--threshold",
    metavar="T",
    multiple=True,
    required=True,
    help="Alert at or above this number. Give one, or one for each --score.",
)
@click.option("--group", metavar="COL", help="The patient key. Default: found from the columns.")
@click.option("--independent", is_flag=True, help="Count each row as a different patient.")
@click.option(
    "--missing", metavar="[COL=]CODE", multiple=True, help="A code for a gap. Repeatable."
)
@file_options
@click.option(
    "--out",
    metavar="CSV",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the metrics here, in the leaderboard's columns.",
)
def score(
    file: Path,
    columns: tuple[str, ...],
    threshold: tuple[str, ...],
    independent: bool,
    out: Path | None,
    **settings: Any,
) -> None:
    """Give the leaderboard's metrics for predictions made elsewhere. Nothing is fitted."""
    from penux_bench.cli.score_view import show_scored
    from penux_bench.results.disclosure import shareable_tables
    from penux_bench.results.ledger import Output
    from penux_bench.results.scoring import score_tables

    output = out and Output.claim(out, file)
    scored = score_tables(file, columns, threshold, settings, independent=independent)
    if output:
        output.write(shareable_tables(scored.tables)["leaderboard"])
    show_scored(scored)
