"""What a page is built from. Any `str` is shown as text; only `Markup` is taken as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import pandas as pd

from penux_leaderboard.plots import Axes, Trace

PIPELINE = "Pipeline"


class Block:
    """Drawn by the macro in templates/blocks.html that has the class's name."""


@dataclass(frozen=True)
class Text(Block):
    text: str
    tone: Literal["plain", "lead", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Bullets(Block):
    items: Sequence[str]


@dataclass(frozen=True)
class Code(Block):
    text: str


@dataclass(frozen=True)
class Copyable(Block):
    """Prose that a reader will paste elsewhere."""

    paragraphs: Sequence[str]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """A smaller second line, such as an interval."""
    value: float | None = None
    """What the column sorts by, if not the text."""
    wide: bool = False
    """Fills the rest of its row."""


@dataclass(frozen=True)
class Facts(Block):
    """A few large figures, each under its label."""

    items: Mapping[str, Cell]


@dataclass(frozen=True)
class Table(Block):
    rows: Sequence[Mapping[str, Cell | str]]
    """Keyed by column heading."""
    _: KW_ONLY
    title: str = ""
    caption: str = ""
    data: pd.DataFrame | None = None
    """Offered as a CSV download."""
    sortable: bool = False
    searchable: bool = False
    unbroken: bool = False
    """Keeps each cell but the name on one line."""
    stacked: bool = False
    """On a phone, a row's cells stand one under another."""
    first: int | None = None
    """Rows beyond this many wait behind a button. With 0, it opens with the pinned ones alone."""
    pinned: Sequence[int] = ()
    """Rows that never wait."""
    highlight: Sequence[int] = ()
    name_column: int = 0
    """It stays in view while the table scrolls sideways."""


@dataclass(frozen=True)
class Figure(Block):
    """Its traces name columns of `data`, which is also its CSV download."""

    title: str
    data: pd.DataFrame
    traces: Sequence[Trace]
    layout: Axes
    _: KW_ONLY
    caption: str = ""
    height: int = 340
    """In pixels, at most. With a `names_axis` it follows from the names."""
    narrowest: int = 0
    """On a screen that is narrower, it scrolls sideways."""
    widest: int = 0
    """If it should not grow to the page's width."""
    shortlist: Sequence[str] = ()
    """Of a `names_axis` of pipelines: the rows that it opens with, beside the reader's choice."""


@dataclass(frozen=True)
class Strip:
    name: str
    cells: Sequence[Cell]
    """Each is a box, with its `detail` over its text."""
    highlight: Sequence[int] = ()


@dataclass(frozen=True)
class Strips(Block):
    """Rows of boxes that wrap to fit the screen, as a scorecard needs."""

    title: str
    rows: Sequence[Strip]
    _: KW_ONLY
    data: pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Drawing(Block):
    """SVG, laid out once for a desk and once for a phone."""

    title: str
    wide: str
    narrow: str
    caption: str = ""


@dataclass(frozen=True)
class Columns(Block):
    """Side by side where there is room."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Folded(Block):
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Picker(Block):
    """Shows one option's blocks. Pickers with the same label move together.

    If its options are pipelines, it follows the page's one choice of pipeline.
    """

    options: Mapping[str, Sequence[Block]]
    label: str = PIPELINE
    _: KW_ONLY
    why_not: str = "This part has nothing for it."
    """Why a pipeline may not be among the options."""


@dataclass(frozen=True)
class Overlay(Block):
    """Its figures draw the page's choice of pipeline, and those that the reader sets beside it."""

    options: Sequence[str]
    chosen: Sequence[str]
    """Those beside it at first."""
    blocks: Sequence[Block]
    _: KW_ONLY
    why_not: str = "It has no such curve."


@dataclass(frozen=True)
class Slider(Block):
    """Steps through the rows of `data`, in order of `along`."""

    label: str
    data: pd.DataFrame
    along: str
    shown: Mapping[str, str]
    """Label by column. Columns are shares, shown as percentages, unless named `*_per_100`."""
    _: KW_ONLY
    start: Mapping[str, float]
    """One more row, at which it opens."""
    start_note: str = ""
    """Stands beside the starting value."""
    caption: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    tab: str = ""
    """Sections with no tab stand above the tabs."""
    order: float = 0
    """A tab stands where its first section does."""
