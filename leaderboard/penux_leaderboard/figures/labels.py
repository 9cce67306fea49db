"""Labels broken into lines, since Vega does not wrap text."""

import re
from functools import cache

from rich.cells import cell_len

FONT_SIZE, LINE_HEIGHT = 12, 13
MOST_LINES, OVERRUN = 4, 1.2
_THIN, _BROAD = frozenset(" .,:;'’()[]/-ijlftrI"), frozenset("mwMW%@")


@cache
def _advance(letter: str) -> float:
    """Near enough to Arial's. The drawing grows if this is short, so nothing is cut off."""
    if cell_len(letter) > 1 or letter in _BROAD:
        return FONT_SIZE * (1 if cell_len(letter) > 1 else 0.85)
    return FONT_SIZE * (0.3 if letter in _THIN else 0.7 if letter.isupper() else 0.55)


def _width(text: str) -> float:
    return sum(map(_advance, text.rstrip()))


def width_of(broken: list[str]) -> int:
    return round(max(map(_width, broken)))


def lines(text: object, pixels: int) -> list[str]:
    """It breaks inside a word only if that is well over a line wide."""
    said = " ".join(str(text).split())
    if _width(said) <= pixels:
        return [said]
    broken = [""]
    for word in re.split(r"(?<=[ _+@])", said):
        for piece in [word] if _width(word) <= OVERRUN * pixels else word:
            if broken[-1] and _width(broken[-1] + piece) > pixels:
                broken.append("")
            broken[-1] += piece
    broken = [line.strip() for line in broken]
    if len(broken) > MOST_LINES:
        # Long names tend to differ at their ends.
        return [*broken[: MOST_LINES - 2], f"{broken[MOST_LINES - 2]}…", broken[-1]]
    return broken
