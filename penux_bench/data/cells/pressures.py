"""Blood pressures written as `120/80`, which are two numbers."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from penux_bench.data.cells.labels import Labels, spellings
from penux_bench.data.cells.spelling import is_unmeasured, tidy
from penux_bench.data.cells.table import Cells, Table

_PARTS = (" (systolic)", " (diastolic)")
_PAIR = re.compile(r"(\d{1,3}(?:\.\d+)?) ?[/\\] ?(\d{1,3}(?:\.\d+)?|\D*?) ?(?:mm ?hg)?", re.I)
_SLASH = re.compile(r"[/\\／]")
_LEAST_SHARE = 0.8
_SAMPLED_CELLS = 30


def with_pressures(table: Table, expected: Iterable[str]) -> Table:
    """The table with each pressure's two numbers after it.

    A column whose numbers are `expected` is split whatever it holds, as it was in development.
    """
    wanted = {
        table.lookup(name.removesuffix(part))
        for name in expected
        for part in _PARTS
        if name.endswith(part)
    }
    columns: dict[str, Cells] = {}
    split_from = {}
    for name, cells in table.columns.items():
        columns[name] = cells
        if name in wanted or _holds_pressures(cells):
            for part, numbers in zip(_PARTS, _numbers(spellings(cells)), strict=True):
                if name + part not in table.columns:
                    columns[name + part], split_from[name + part] = numbers, name
    return replace(table, columns=columns, split_from=split_from)


def _pairs(labels: list[str]) -> np.ndarray:
    """Two numbers for each label, NaN where it has none. `80/palp` has only the first."""
    pairs = np.full((len(labels), 2), np.nan)
    for at, label in enumerate(labels):
        if pair := _PAIR.fullmatch(tidy(label)):
            pairs[at] = float(pair[1]), float(pair[2]) if pair[2][:1].isdecimal() else np.nan
    return pairs


def _numbers(labels: Labels) -> list[np.ndarray]:
    return [labels.floats(numbers) for numbers in _pairs(labels.names).T]


def _holds_pressures(cells: Cells) -> bool:
    """Dates, titres, genotypes, node counts and record numbers have a slash too."""
    if isinstance(cells, np.ndarray):
        return False
    first = (cells.drop_null() if cells.null_count else cells)[:_SAMPLED_CELLS].to_pylist()
    if not _SLASH.search("".join(first)):
        return False
    labels = spellings(cells)
    upper, lower = _pairs(labels.names).T
    possible = (upper <= 300) & (upper > lower) & (lower >= np.maximum(upper / 4, 20))
    counts = labels.counts * [not is_unmeasured(label) for label in labels.names]
    return bool(counts[possible].sum() > _LEAST_SHARE * counts.sum())
