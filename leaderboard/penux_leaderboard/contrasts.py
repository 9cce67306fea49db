"""Paired differences beyond one pipeline's AUC: in the worth of its risks, and between inputs."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Cell, Section, Table, Text
from penux_leaderboard.standings import Standings, as_title, records
from penux_leaderboard.wording import Row, figure_cell, interval, number, p_value, percent

WORTH = {"brier": "Brier score", "net_benefit": "Net benefit"}
CHOICES = {"features": "Feature set", "imputer": "Imputer"}
FIRST_ROWS = 5


def contrasts(run: Run, standings: Standings, tab: str) -> Iterator[Section]:
    if (inputs := run.tables.get("input_comparisons")) is not None:
        about = Text(
            "Each row is the mean difference in AUC over pipelines that are alike in all else. The "
            "corrected P values are Holm’s. The download also has each pair of pipelines."
        )
        yield Section("Do the inputs matter?", [about, _inputs(inputs)], tab, 112)
    risks = standings.shortened("risk_comparisons")
    if risks is not None and len(risks):
        cut = percent(risks["threshold"].max(), 1)
        about = Text(
            f"Each pipeline minus the reference, {standings.reference}. A lower Brier score is "
            f"better. So is a higher net benefit, which is taken at a threshold of {cut} for both. "
            "These 95% intervals are not corrected for the number of comparisons."
        )
        yield Section("Are the risks worth more?", [about, _risks(risks, run)], tab, 114)


def difference_cell(row: Row, digits: int) -> Cell:
    if pd.isna(value := row["difference"]):
        return figure_cell(value)
    return Cell(number(value, digits, "+"), interval(row["low"], row["high"], digits, "+"), value)


def _inputs(table: pd.DataFrame) -> Table:
    rows = [
        {
            "Comparison": f"{CHOICES[row['choice']]} {row['level']} minus {row['baseline_level']}",
            "Pairs": figure_cell(row["pairs"]),
            "Difference in AUC": difference_cell(row, 3),
            "Corrected P": p_value(row["p_adjusted"]),
            "Verdict": row["verdict"],
        }
        for row in records(table[table["pipeline"].isna()])
    ]
    return Table(rows, title="Between inputs", data=table, first=2 * FIRST_ROWS)


def _risks(table: pd.DataFrame, run: Run) -> Table:
    rows: dict[str, dict[str, Cell | str]] = {}
    for row in records(table):
        cells = rows.setdefault(row["pipeline"], {"Pipeline": as_title(row["pipeline"])})
        cells[WORTH[row["metric"]]] = difference_cell(row, 4)
    quoted = [at for at, name in enumerate(rows) if name == run.recommended]
    return Table(
        list(rows.values()),
        title="Differences in Brier score and net benefit",
        data=table,
        sortable=True,
        first=FIRST_ROWS,
        pinned=quoted,
        highlight=quoted,
    )
