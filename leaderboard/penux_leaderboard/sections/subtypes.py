"""Errors by the subtype column."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Cell, Picker, Section, Table
from penux_leaderboard.readers_words import subtype_column
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, estimate, figure_cell

CAPTION = "At the alert threshold, on held-out rows. With repeats, the counts are means."


def sections(run: Run) -> Iterator[Section]:
    if not (parts := Standings(run).by_pipeline("subtypes")):
        return
    digits = int(run.manifest["plan"]["repeats"] > 1)
    options = {
        name: [Table([_row(r, digits) for r in own.to_dict("records")], data=own, caption=CAPTION)]
        for name, own in parts.items()
    }
    title = f"Errors by {run.dictionary.label(subtype_column(run))}"
    yield Section(title, [Picker(options)], "Subgroups", 450)


def _row(row: Row, digits: int) -> dict[str, Cell | str]:
    return {
        "Subtype": row["subtype"],
        "Rows": figure_cell(row["n"]),
        "Missed events": figure_cell(row["missed"], digits),
        "False alerts": figure_cell(row["false_alerts"], digits),
        "Share wrong (95% CI)": estimate(row, "error"),
    }
