"""`score`."""

from pathlib import Path
from typing import Any

import click

from penux_bench.cli.cohort_options import file_options
from penux_bench.errors import InputError


def _holds_metrics(path: Path) -> bool:
    from penux_bench.stats.leaderboard import FIRST

    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline().startswith(",".join(FIRST))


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
    from penux_bench.scoring import score_tables
    from penux_bench.store.files import write_csv

    if out and out.exists() and file.exists() and out.samefile(file):
        raise InputError("--out would overwrite the file being scored. Choose another name.")
    scored = score_tables(file, columns, threshold, settings, independent=independent)
    if out:
        try:
            if out.is_file() and not _holds_metrics(out):
                raise InputError(f"--out would overwrite {out}, which holds something else.")
            write_csv(scored.tables["leaderboard"], out)
        except OSError as error:
            raise InputError(f"--out: cannot write {out}: {error.strerror}.") from None
    show_scored(scored)
