"""The description of a part of the page."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class PageSection:
    """`draw(run)` yields `penux_leaderboard.blocks.Section`s, from the run's shareable tables."""

    name: str
    draw: Callable[[Any], Iterable[Any]]
    _: KW_ONLY
    about: str = ""
