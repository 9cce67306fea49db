"""The cohort's audit in the terminal."""

import unicodedata
from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from penux_bench.data.audit.report import Audit, ColumnReport
from penux_bench.phrases import counted

MOST_LISTED = 120
"""Columns listed by `check`; a wide table's other predictors are only counted."""

# Escape sequences and direction overrides could redraw the line that they are shown on.
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def plain(text: object) -> Text:
    """Text to be shown as it is: no markup, and control characters spelled out."""
    return Text("".join(_printable(character) for character in str(text)))


def _printable(character: str) -> str:
    unsafe = unicodedata.category(character) in ("Cc", "Cs") or character in _DIRECTION_CONTROLS
    return ascii(character)[1:-1] if unsafe and character != "\n" else character


def show_audit(console: Console, audit: Audit, *, full: bool) -> None:
    """The event, the counts and the notes; with `full`, the flow of rows and each column's role."""
    console.print(
        plain(
            f"Event: {audit['outcome']!r} = {audit['event']}, in {audit['events']:,} of "
            f"{audit['rows']:,} rows ({audit['events'] / audit['rows']:.1%})."
        ),
        style="bold",
    )
    grouping = f", grouped by {audit['group']!r}" if audit["group"] is not None else ""
    predictors = counted(audit["predictors"], "predictor")
    console.print(plain(f"{predictors}; {audit['patients']:,} patients{grouping}."))
    if full:
        for step in audit["flow"]:
            console.print(plain(f"{step['rows']:>10,}  {step['step']}"))
        _show_columns(console, audit["columns"])
    notes = Table.grid(padding=(0, 1))
    for note in audit["notes"]:
        notes.add_row("-", plain(note))
    if audit["notes"]:
        console.print(notes)


def _show_columns(console: Console, columns: list[ColumnReport]) -> None:
    # Predictors go last, so that the cap hides nothing surprising.
    ordered = sorted(columns, key=lambda column: column["role"] == "predictor")
    table = Table(box=None, pad_edge=False)
    for title in ("Column", "Role", "Kind", "Gaps", "Reason"):
        table.add_column(title, justify="right" if title == "Gaps" else "left", overflow="fold")
    for column in ordered[:MOST_LISTED]:
        cells = (
            column["name"],
            column["role"],
            column["kind"],
            column["missing"] or "",
            column["reason"],
        )
        table.add_row(*map(plain, cells))
    console.print(table)
    if unlisted := Counter(column["role"] for column in ordered[MOST_LISTED:]):
        counts = ", ".join(f"{count:,} {role}" for role, count in unlisted.items())
        console.print(plain(f"Not listed: {counts}. --json lists every column."))
