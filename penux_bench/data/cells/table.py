"""A table as it was read, before any column has a type or a role."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from penux_bench.data.cells.spelling import tidy
from penux_bench.errors import InputError, suggestion
from penux_bench.phrases import listing

Cells: TypeAlias = np.ndarray | pa.Array
"""One column: float64 where the source stores numbers, else unpadded text with nulls for gaps."""


def name_key(name: str) -> str:
    return tidy(name).casefold()


def _loose_key(name: str) -> str:
    return re.sub(r"[\s_.]+", "", name_key(name))


@dataclass(frozen=True)
class Table:
    columns: dict[str, Cells]
    rows: int
    decimal: str | None
    """The decimal mark that the user declared or that the cells show, if any."""
    decimal_declared: bool = False
    semicolons: bool = False
    """Semicolons hint that `1.234` may be a thousand and more."""
    notes: tuple[str, ...] = ()
    folder: Path = Path()
    """Where paths in its cells start."""
    split_from: dict[str, str] = field(default_factory=dict)
    """For each number taken from cells such as `120/80`, the column that holds those."""

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            for key in {name_key(name), _loose_key(name)}:
                names.setdefault(key, []).append(name)
        return names

    def lookup(self, name: str) -> str | None:
        """The column meant by `name`, forgiving case, spaces, dots and underscores."""
        if name.strip() in self.columns:
            return name.strip()
        found = self._by_key.get(name_key(name)) or self._by_key.get(_loose_key(name), [])
        if len(found) > 1:
            raise InputError(f"{name!r} could be any of {listing(found)}. Spell it exactly.")
        return found[0] if found else None

    def find(self, name: str, flag: str) -> str:
        """Like `lookup`, with an error that names the flag and the nearest matches."""
        found = self.lookup(name)
        if found is None:
            hint = suggestion(name, self.columns) or f" It has {listing(self.columns, 12)}."
            raise InputError(f"{flag}: the table has no column {name!r}.{hint}")
        return found

    def matching(self, pattern: str) -> list[str]:
        """The column of that name or, failing that, those that match it as a glob.

        A column that was split stands for its parts.
        """
        parts = [
            name
            for name, whole in self.split_from.items()
            if _loose_key(whole) == _loose_key(pattern)
        ]
        if pattern != "*" and ((found := self.lookup(pattern)) is not None or parts):
            return [found, *parts] if found else parts
        # Brackets are common in headers and rare in globs, so they are literal.
        glob = name_key(pattern).replace("[", "[[]")
        return [
            name
            for name in self.columns
            if any(
                fnmatchcase(name_key(each), glob)
                for each in {name, self.split_from.get(name, name)}
            )
        ]

    def select(self, patterns: Iterable[str], flag: str) -> list[str]:
        """The columns that the patterns match, each once. Every pattern must match one."""
        found = (self.matching(pattern) or [self.find(pattern, flag)] for pattern in patterns)
        return list(dict.fromkeys(name for names in found for name in names))
