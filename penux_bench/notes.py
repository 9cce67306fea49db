"""Remarks for the reader that code can also act on, without reading their words."""

import warnings
from collections.abc import Iterable
from typing import Literal, NamedTuple


class Note(NamedTuple):
    code: Literal["remark", "inverted outcome", "exported", "unlinked"]
    text: str


class Notice(UserWarning):
    """Something about a table or a stored model that its user should know."""


class BrokenSection(Notice):
    """A page was written without one of its sections."""


def notify(notes: Iterable[str], category: type[Notice] = Notice) -> None:
    for note in notes:
        warnings.warn(note, category, stacklevel=3)
