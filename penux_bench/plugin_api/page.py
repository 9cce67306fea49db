"""The description of a part of the page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

from penux_bench.errors import InputError

Page = Literal["run", "validation"]


@dataclass(frozen=True)
class PageSection:
    """`draw(run)` yields `penux_leaderboard.blocks.Section`s, from the run's shareable tables."""

    name: str
    draw: Callable[[Any], Iterable[Any]]
    _: KW_ONLY
    pages: Sequence[Page] = ("run",)
    """Where it is drawn. A validation's manifest has no `audit`, and it has fewer tables."""
    about: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.pages, list | tuple) or set(self.pages) - set(get_args(Page)):
            raise InputError(
                f"The page section {self.name!r} has pages={self.pages!r}. "
                'Give ["run"], ["validation"] or ["run", "validation"].'
            )
