"""What a figure is made of. Traces name columns of the figure's data, and every label is text."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

import pandas as pd

# Okabe and Ito's palette, which stays distinct under each kind of colour blindness.
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
GREY, INK = "#6B7683", "#1C2733"
UNIT = [-0.015, 1.015]
Dash = Literal["solid", "dash", "dot", "dashdot", "longdash", "dashdotdot"]


class Shade(NamedTuple):
    """Colours spread evenly from `low` to `high` of a column."""

    column: str
    colours: Sequence[str]
    low: float
    high: float
    title: str = ""
    """With one, the figure has a key."""
    ends: tuple[str, str] | None = None
    """The key's words for the two ends, in place of numbers."""


@dataclass(frozen=True)
class Trace:
    kind: Literal["line", "band", "points", "bars", "boxes", "text"]
    x: str
    y: str
    """Without one, it runs from the top of the figure to the bottom."""
    colour: str = BLUE
    _: KW_ONLY
    name: str = ""
    """Its entry in the legend."""
    where: Mapping[str, Any] = field(default_factory=dict)
    """Only rows with these values are drawn."""
    split: str = ""
    """Each value of this column gets its own colour, dash, symbol and entry in the legend."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The legend's text for those values."""
    first_only: bool = False
    """Of the values of `split`, only the first is drawn."""
    apart: str = ""
    """Each value of this column gets its own line, and all look alike."""
    x_span: tuple[str, str] | None = None
    y_span: tuple[str, str] | None = None
    """The columns that hold the ends of an interval, a band or a box."""
    shift: float | str = 0
    """How far below its row of a `names_axis` it lies, in rows. It may be a column."""
    dash: Dash = "solid"
    symbol: str = "circle"
    hollow: bool = False
    size: float | None = None
    """In pixels: a line's width, a point's diameter or a letter's height. A bar's is in rows."""
    steps: bool = False
    shade: Shade | None = None
    text: str = ""
    rise: float = 0
    """How many pixels above its place a text stands."""
    rows: pd.DataFrame | None = None
    """Its own data, which no download holds."""


@dataclass(frozen=True)
class Axis:
    title: str
    _: KW_ONLY
    range: Sequence[float] | None = None
    zero: bool = False
    """Without a range, it reaches zero."""
    format: str = ""
    """As d3-format reads it."""
    log: bool = False
    reverse: bool = False
    ticks: Sequence[float] | None = None
    top: bool = False
    hidden: bool = False
    names: Sequence[Any] | None = None
    labels: Mapping[Any, str] = field(default_factory=dict)
    """What is shown in place of a name."""
    step: int = 24
    """The least height of a named row, in pixels."""


class Axes(NamedTuple):
    x: Axis
    y: Axis


axis, axes = Axis, Axes


def share_axis(title: str, **more: Any) -> Axis:
    return Axis(title, format=".1~%", **more)


def names_axis(names: Sequence[Any], **more: Any) -> Axis:
    """A row for each name, the first on top. Long names wrap to fit the screen."""
    return Axis("", names=list(names), **more)


def line(x: str, y: str, colour: str = BLUE, **more: Any) -> Trace:
    return Trace("line", x, y, colour, **more)


def points(x: str, y: str, colour: str = BLUE, **more: Any) -> Trace:
    return Trace("points", x, y, colour, **more)


def joined_points(x: str, y: str, colour: str = BLUE, name: str = "", **more: Any) -> list[Trace]:
    return [line(x, y, colour, name=name, **more), points(x, y, colour, size=6.5, **more)]


def band(x: str, low: str, high: str, colour: str = BLUE, **more: Any) -> Trace:
    return Trace("band", x, low, colour, y_span=(low, high), **more)


def forest(
    names: str, value: str, colour: str = BLUE, symbol: str = "circle", **more: Any
) -> Trace:
    """A point and its interval, VALUE_low to VALUE_high, on each row of a `names_axis`."""
    ends = f"{value}_low", f"{value}_high"
    return points(value, names, colour, symbol=symbol, x_span=ends, **more)


def bars(names: str, value: str, colour: str = BLUE, **more: Any) -> Trace:
    """Horizontal, for a `names_axis`."""
    return Trace("bars", value, names, colour, **more)


def boxes(x: str, y: str, colour: str = BLUE, **more: Any) -> Trace:
    """Each fills its `x_span` and `y_span`, or its cell between two axes of names."""
    return Trace("boxes", x, y, colour, **more)


def texts(x: str, y: str, text: str, colour: str = INK, **more: Any) -> Trace:
    return Trace("text", x, y, colour, text=text, **more)


def guide(x: Sequence[float], y: Sequence[float], name: str = "") -> Trace:
    """A dotted line to compare against, such as the diagonal."""
    ends = pd.DataFrame({"x": x, "y": y})
    return line("x", "y", GREY, name=name, dash="dot", size=1.3, rows=ends)


def upright(x: float) -> Trace:
    """A dotted line from top to bottom."""
    return line("x", "", GREY, dash="dot", size=1.3, rows=pd.DataFrame({"x": [x]}))
