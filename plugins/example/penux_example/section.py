"""Adds a table of Tjur's R² to the page."""

from collections.abc import Iterator
from typing import Any

from penux_bench import PageSection, hookimpl


def separation(run: Any) -> Iterator[Any]:
    from penux_leaderboard.blocks import Cell, Section, Table, Text

    if "tjur" not in run.leaderboard:
        return
    scored = run.leaderboard.dropna(subset="tjur").sort_values("tjur", ascending=False)
    rows = [
        {
            "Pipeline": Cell(row["pipeline"]),
            "Tjur's R²": Cell(f"{row['tjur']:.3f}", value=row["tjur"]),
        }
        for row in scored.to_dict("records")
    ]
    lead = Text("The mean risk of patients with the event, less that of the others.")
    yield Section("Separation of risks", [lead, Table(rows, first=10)], tab="Separation", order=900)


@hookimpl
def register_sections() -> list[PageSection]:
    return [PageSection("separation", separation, about="Tjur's R² of each pipeline")]
