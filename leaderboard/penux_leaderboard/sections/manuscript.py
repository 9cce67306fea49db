"""The methods paragraph, the files for a paper, and the reporting checklist."""

from collections.abc import Iterator
from typing import Any, cast

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Bullets, Folded, Section, Table, Text
from penux_leaderboard.manuscript.checklist import checklist_table
from penux_leaderboard.manuscript.methods import methods_paragraphs

TAB = "Manuscript"


def sections(run: Run) -> Iterator[Section]:
    files = (
        "The run folder's manuscript/ holds this text, the checklist, and the baseline and "
        "performance tables for Word and LaTeX."
    )
    paragraph: list[Block] = [*map(Text, methods_paragraphs(run)), Text(files, "note")]
    if (spaces := run.tables.get("spaces")) is not None:
        rows = spaces.drop(columns="searched").rename(columns=str.capitalize).to_dict("records")
        refit = (
            "Unless the experiment states its space, a built-in forest or booster is refitted "
            "with more trees than it was tuned with."
        ) * bool((spaces["parameter"] == "n_estimators").any())
        table = Table(cast(Any, rows), data=spaces, caption=refit)
        paragraph.append(Folded("Search spaces", [table]))
    yield Section("Methods paragraph", paragraph, TAB, 850)
    checklist = checklist_table(run)
    answered = [row for row in checklist.rows if row["On the page"]]
    left = [f"{row['Item']}. {row['Asks for']}" for row in checklist.rows if not row["On the page"]]
    blocks = [
        Text(f"This page answers {len(answered)} of {len(checklist.rows)} items, fully or partly."),
        Folded(f"Where the page answers {len(answered)} items", [Table(answered)]),
        Folded(f"The {len(left)} items that only you can supply", [Bullets(left)]),
        Text(checklist.note, "note"),
    ]
    yield Section("TRIPOD+AI checklist", blocks, TAB, 860)
