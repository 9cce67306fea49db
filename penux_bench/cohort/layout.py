"""Finding the table among titles, unit rows, rules and totals, in a text file or a sheet."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from penux_bench.cohort.limits import check_shape
from penux_bench.cohort.spelling import GAPS, NOT_MEASURED, counted, fold
from penux_bench.errors import InputError

Row = tuple[int, list[str]]
"""A row's number in the file, from 1, and its cells."""

TOP_ROWS = 40
_MOST_FOOTER_ROWS = 8
_CELLS_PER_BLOCK = 500_000
_NUMBER = re.compile(r"\s*[<>+−-]?\d[\d.,]*(e[+-]?\d+)?\s*", re.IGNORECASE)
_RULE = re.compile(r"[\s=_-]*")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|mean|average|合计|总计|平均值?")


@dataclass
class Grid:
    """Names, and the cells below them as one text array, column after column."""

    names: list[str]
    cells: pa.Array
    notes: list[str] = field(default_factory=list)


def lay_out(rows: Iterable[Row], header_row: int | None, expected: Sequence[str]) -> Grid:
    """`expected` holds column names that the caller will ask for, which mark the header."""
    remaining = (row for row in rows if row[0] >= (header_row or 1) and not _is_blank(row[1]))
    top = []
    for row in islice(remaining, TOP_ROWS):
        check_shape(1, len(row[1]))
        top.append(row)
    if not top:
        raise InputError("The file holds no table.")
    # A very wide table shows its layout in its first columns.
    sample = [[cell.strip() for cell in cells[:200]] for _, cells in top]
    header = 0 if header_row else _find_header(sample, expected)
    names, start, notes = top[header][1], header + 1, []
    if header:
        notes.append(f"The column names were read from row {top[header][0]}.")
        if _is_wide(sample[header - 1], sample):
            # A name merged over both header rows is stored in the upper one.
            upper = chain(top[header - 1][1], [""] * len(names))
            names = [name.strip() or above for name, above in zip(names, upper, strict=False)]
    while start < len(top) and _is_heading(sample[start], sample[start + 1 :]):
        notes.append(f"Row {top[start][0]} holds units or a second header, and was left out.")
        start += 1
    body = (row for row in chain(top[start:], remaining) if row[1] != top[header][1])
    return Grid(names, _by_column(_without_footer(body, sample, notes), names), notes)


def _is_blank(cells: list[str]) -> bool:
    return all(_RULE.fullmatch(cell) for cell in cells)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_wide(cells: list[str], sample: list[list[str]]) -> bool:
    widest = max(map(_filled, sample))
    is_comment = cells[0].startswith("#") and _filled(cells) < widest
    return _filled(cells) > widest / 2 and not is_comment


def _is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has words above numbers, and nothing in common with the rows below it."""
    if any(_NUMBER.fullmatch(cell) for cell in cells):
        return False
    words_above_numbers = False
    for position, cell in enumerate(cells):
        if fold(cell) in GAPS | NOT_MEASURED:
            continue
        column = [row[position] for row in below if position < len(row) and row[position]]
        numbers = sum(bool(_NUMBER.fullmatch(other)) for other in column)
        if cell in column and numbers <= len(column) / 2:
            return False
        words_above_numbers |= numbers > len(column) / 2 and not cell[0].isdigit()
    return words_above_numbers


def _find_header(sample: list[list[str]], expected: Sequence[str]) -> int:
    wide = [index for index, cells in enumerate(sample) if _is_wide(cells, sample)] or [0]
    wanted = {fold(name) for name in expected}
    headings = [wide[0]]
    for index in wide[1:4]:
        if not _is_heading(sample[index], sample[index + 1 :]):
            break
        headings.append(index)

    def likeness(index: int) -> tuple[int, int]:
        keys = set(map(fold, sample[index])) - {""}
        return len(keys & wanted), len(keys)

    best = max(headings, key=likeness)
    if wanted and not likeness(best)[0]:
        return next((index for index in wide if likeness(index)[0]), best)
    return best


def _without_footer(
    rows: Iterator[Row], sample: list[list[str]], notes: list[str]
) -> Iterator[Row]:
    last: deque[Row] = deque()
    for row in rows:
        last.append(row)
        if len(last) > _MOST_FOOTER_ROWS:
            yield last.popleft()
    kept = len(last)
    while kept and _is_footer(last[kept - 1][1], sample):
        kept -= 1
    if kept < len(last):
        notes.append(f"Left out {counted(len(last) - kept, 'row')} of totals or notes at the end.")
    yield from islice(last, kept)


def _is_footer(cells: list[str], sample: list[list[str]]) -> bool:
    position, first = next((at, cell.strip()) for at, cell in enumerate(cells) if cell.strip())
    # `Total` may be an ordinary label, as of a gastrectomy.
    if sum(row[position : position + 1] == [first] for row in sample) > 1:
        return False
    alone = position == 0 and _filled(cells) == 1 and max(map(len, sample)) > 1
    is_remark = alone and (" " in first or not any(map(str.isalnum, first)))
    return is_remark or bool(_TOTAL.fullmatch(fold(first)))


def _by_column(rows: Iterator[Row], names: list[str]) -> pa.Array:
    width, count = len(names), 0
    least = max(position for position, name in enumerate(names, 1) if name.strip())
    blocks, block = [], []
    for number, cells in rows:
        if len(cells) != width:
            if len(cells) == 1 and cells[0].startswith("#"):
                continue
            if len(cells) < least or _filled(cells[width:]):
                raise InputError(
                    f"Row {number} has {counted(len(cells), 'cell')} but the header has {width}. "
                    "Look there for a separator inside an unquoted cell, or for a cut-off line. "
                    "If the column names are on another row, give it with --header-row."
                )
            cells = (cells + [""] * width)[:width]
        block += cells
        count += 1
        if len(block) >= _CELLS_PER_BLOCK:
            check_shape(count, width)
            blocks.append(pa.array(block, pa.string()))
            block = []
    check_shape(count, width)
    by_row = pa.concat_arrays([*blocks, pa.array(block, pa.string())])
    return by_row.take(np.arange(count * width, dtype=np.int32).reshape(count, width).T.ravel())
