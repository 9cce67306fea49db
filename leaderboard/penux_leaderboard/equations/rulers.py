"""Draw labelled rulers as SVG, leaving out the ticks that a width has no room for."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from penux_leaderboard.plots import BLUE

INK, GRID = "#1c2733", "#e6ebf0"
LETTER, BOLD, LINE, MARGIN = 6.8, 1.05, 14, 22
NAME_WIDTH, ROOM_FOR_NAMES = 210, 600
MOST_LANES = 5
STROKE, PATH = "M{:.1f} {}{}", '<path d="{}" stroke="{}"/>'
LABEL = '<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>'
NAME = '<text x="0" y="{}" font-weight="600" font-size="13">{}</text>'
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}">{}<g fill="{}" font-size="12" '
    'font-family="Helvetica, Arial, sans-serif" stroke="#fff" stroke-width="3" '
    'paint-order="stroke">{}</g></svg>'
)


class Tick(NamedTuple):
    text: str
    at: float
    """From 0 to 1."""
    above: bool = False
    needed: bool = False
    """If its place is taken, it moves down a line. Other ticks are left out."""


class Ruler(NamedTuple):
    name: str
    ticks: Sequence[Tick]
    """The first get their places first."""
    length: float
    gridded: bool = False


def _width(text: str) -> float:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return LETTER * (len(text) + wide)


def _shortened(text: str, room: float) -> str:
    kept = text
    while _width(kept) > room:
        kept = kept[:-1]
    return text if kept == text else f"{kept[:-1]}…"


def _placed(
    ticks: Sequence[Tick], left: float, span: float, width: int
) -> list[tuple[int, float, float, str]]:
    """Each tick's lane (-1 is above the ruler), its place, its text's place and its text."""
    placed: list[tuple[int, float, float, str]] = []
    for tick in ticks:
        x, text = left + span * tick.at, _shortened(tick.text, span / 2)
        half = _width(text) / 2
        middle = min(max(x, left - MARGIN + half), width - half)
        taken = {
            lane for lane, _, at, old in placed if abs(at - middle) < half + _width(old) / 2 + 6
        }
        lanes = (0, -1, *range(1, MOST_LANES)) if tick.needed else (-tick.above,)
        if free := [lane for lane in lanes if lane not in taken]:
            placed.append((free[0], x, middle, text))
    return placed


def drawn(rulers: Sequence[Ruler], width: int) -> Markup:
    """Names stand beside their rulers if there is room, and otherwise over them."""
    beside = width >= ROOM_FOR_NAMES
    left = MARGIN + NAME_WIDTH * beside
    span, top, parts, labels, grid = width - left - MARGIN, 0, [], [], list[int]()
    for ruler in rulers:
        placed = _placed(ruler.ticks, left, span, width)
        lanes = [lane for lane, *_ in placed]
        top += 10 * (bool(grid) and not ruler.gridded)
        over = BOLD * _width(ruler.name) > NAME_WIDTH * beside
        y = top + 10 + LINE * over + LINE * (-1 in lanes)
        labels.append(
            NAME.format(top + 14 if over else y + 4, escape(_shortened(ruler.name, width / BOLD)))
        )
        parts.append(STROKE.format(left, y, f"h{span * ruler.length:.1f}"))
        for lane, x, middle, text in placed:
            parts.append(STROKE.format(x, y, f"v{-5 if lane < 0 else 5 + LINE * lane}"))
            labels.append(
                LABEL.format(middle, y - 8 if lane < 0 else y + 17 + LINE * lane, escape(text))
            )
        top = y + 24 + LINE * max([0, *lanes])
        grid += [y] * ruler.gridded
    lines = [STROKE.format(left + span * k / 10, grid[0], f"V{grid[-1]}") for k in range(11)]
    strokes = PATH.format("".join(lines), GRID) + PATH.format("".join(parts), BLUE)
    return Markup(SVG.format(width, top, strokes, INK, "".join(labels)))
