"""Fit a table to an upright A4 page, so that no word and no interval is broken."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from penux_leaderboard.manuscript.parts import PaperTable, printable

MARGIN_MM, TEXT_WIDTH_MM, TALLEST_PICTURE_MM = 20, 170, 190
PADDING_MM = 1.3
SIZES = (9.0, 8.5, 8.0, 7.5, 7.0)
MM_PER_POINT = 25.4 / 72
# A column of names that is narrower than this is hard to read.
ROOM_FOR_NAMES_MM = 38
# A table of up to this many lines is kept on one page.
PAGE_LINES, CHARACTER_MM = 40, 1.3
# Widths in ems. Those of bold Times, which are the larger.
_EMS = {" .,": 0.25, "ijl/|'’": 0.28, "ft()[]:;-!": 0.34, "Irs": 0.45, "mM%W@&—": 1.0, "w": 0.73}
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
_BREAKS = re.compile(rf"\s+|(?<=[{_WIDE}])")


@dataclass(frozen=True)
class Layout:
    heading: list[str]
    rows: list[list[str]]
    widths_mm: list[float]
    points: float
    held: list[bool]
    """Whether each row must be on the same page as what follows it."""


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


@cache
def _em(character: str) -> float:
    usual = 1.0 if is_wide(character) else 0.78 if character.isupper() else 0.57
    listed = (width for characters, width in _EMS.items() if character in characters)
    return 0.5 if character in "0123456789–" else next(listed, usual)


def _longest(texts: list[str], points: float) -> float:
    ems = max(sum(map(_em, text)) for text in set(texts))
    return ems * points * MM_PER_POINT + 2 * PADDING_MM + 0.3


def _widths(
    heading: list[str], rows: list[list[str]], text_columns: int, points: float
) -> tuple[list[float], list[float]]:
    """What each column must have, and what it could use."""
    needs, wishes = [], []
    for place, (title, *cells) in enumerate(zip(heading, *rows, strict=True)):
        lines = [line for cell in cells for line in cell.split("\n")]
        whole = _BREAKS.split(" ".join(lines)) if place < text_columns else lines
        needs.append(_longest([*_BREAKS.split(title), *title.split("\n")[1:], *whole], points))
        wishes.append(max(needs[-1], _longest(lines, points)))
    return needs, wishes


def _shared_out(needs: list[float], wishes: list[float]) -> list[float]:
    if (spare := TEXT_WIDTH_MM - sum(needs)) < 0:
        # Even the smallest type is too large, so the longest words alone give way.
        limit = max(needs) - 1
        return _shared_out(*([min(width, limit) for width in each] for each in (needs, wishes)))
    wanted = [min(wish, TEXT_WIDTH_MM) - need for need, wish in zip(needs, wishes, strict=True)]
    granted = min(1, spare / (sum(wanted) or 1))
    rest = (spare - granted * sum(wanted)) / len(needs)
    return [need + granted * more + rest for need, more in zip(needs, wanted, strict=True)]


def _lines(cell: str, width_mm: float) -> int:
    """Roughly."""
    return cell.count("\n") + 1 + int(len(cell) * CHARACTER_MM / width_mm)


def laid_out(table: PaperTable) -> Layout:
    """Where room is short, intervals first go under their estimates, and then the type shrinks."""
    widest = max(table.rows, key=len)
    keys, first = list(widest), table.text_columns
    heading = list(map(printable, keys))
    rows = [[printable(row[key]) for key in (keys if len(row) > 1 else row)] for row in table.rows]

    def widths(points: float) -> tuple[list[float], list[float]]:
        return _widths(heading, [row for row in rows if len(row) > 1], first, points)

    needs, wishes = widths(points := SIZES[0])
    if max(needs[0], min(wishes[0], ROOM_FOR_NAMES_MM)) + sum(needs[1:]) > TEXT_WIDTH_MM:
        rows = [row[:first] + [cell.replace(" (", "\n(") for cell in row[first:]] for row in rows]
        for points in SIZES:
            needs, wishes = widths(points)
            if sum(needs) <= TEXT_WIDTH_MM:
                break
    shares = _shared_out(needs, wishes)
    lines = sum(max(map(_lines, row, shares)) for row in rows)
    continued = [*(not row[0] for row in rows[1:]), bool(table.note)]
    held = [
        lines <= PAGE_LINES or len(row) == 1 or more
        for row, more in zip(rows, continued, strict=True)
    ]
    return Layout(heading, rows, shares, points, held)
