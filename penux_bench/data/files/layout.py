"""Finding the table among titles, unit rows, rules and totals, in a text file or a sheet."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from penux_bench.data.cells.limits import check_shape
from penux_bench.data.cells.spelling import fold
from penux_bench.data.files.row_kinds import (
    could_be_header,
    filled,
    is_blank,
    is_footer,
    is_second_header,
)
from penux_bench.errors import InputError
from penux_bench.phrases import counted

Row = tuple[int, list[str]]
"""A row's number in the file, from 1, and its cells."""

TOP_ROWS = 40
_MOST_FOOTER_ROWS = 8
_CELLS_PER_BLOCK = 500_000
_ROWS_LOOKED_AHEAD = 1000
_FEWEST_NAMED_ROWS = 20


@dataclass
class Grid:
    """Names, and the cells below them as one text array, column after column."""

    names: list[str]
    cells: pa.Array
    notes: list[str] = field(default_factory=list)


def lay_out(
    rows: Iterable[Row], header_row: int | None, expected: Sequence[str], *, every_row: bool = False
) -> Grid:
    """`expected` holds column names that the caller will ask for, which mark the header.

    With `every_row`, a row below the header that is no patient's keeps its place, empty.
    """
    last_row = 0

    def with_content() -> Iterator[Row]:
        nonlocal last_row
        for number, cells in rows:
            if len(cells) > 1 or filled(cells):
                last_row = number
            if number >= (header_row or 1) and not is_blank(cells):
                yield number, cells

    remaining, top = with_content(), []
    for row in islice(remaining, TOP_ROWS):
        check_shape(1, len(row[1]))
        top.append(row)
    if not top:
        raise InputError("The file holds no table.")
    sample = _sample(top)
    header = 0 if header_row else _find_header(sample, expected)
    names, start, notes = top[header][1], header + 1, []
    if header:
        notes.append(f"The column names were read from row {top[header][0]}.")
        if _is_wide(sample[header - 1], sample):
            # A name merged over both header rows is stored in the upper one.
            upper = chain(top[header - 1][1], [""] * len(names))
            names = [name.strip() or above for name, above in zip(names, upper, strict=False)]
    fate = "read as empty" if every_row else "left out"
    while start < len(sample) and is_second_header(sample[start], sample[start + 1 :]):
        # A rare label, such as the event's, may first come again far down.
        top += islice(remaining, max(_ROWS_LOOKED_AHEAD - len(top), 0))
        if not is_second_header(sample[start], _sample(top[start + 1 :])):
            break
        notes.append(f"Row {top[start][0]} holds units or a second header, and was {fate}.")
        start += 1
    if _lacks_row_names(names, [cells for _, cells in top[start:]]):
        names = ["", *names]
    below = (row for row in chain(top[start:], remaining) if row[1] != top[header][1])
    body = _without_footer(below, sample[header:], notes, fate)
    if every_row:
        body = _in_place(body, top[header][0], lambda: last_row, len(names))
    return Grid(names, _by_column(body, names), notes)


def _sample(rows: list[Row]) -> list[list[str]]:
    # A very wide table shows its layout in its first columns.
    return [[cell.strip() for cell in cells[:200]] for _, cells in rows]


def _is_wide(cells: list[str], sample: list[list[str]]) -> bool:
    widest = max(map(filled, sample))
    is_comment = cells[0].startswith("#") and filled(cells) < widest
    return filled(cells) > widest / 2 and not is_comment


def _lacks_row_names(names: list[str], rows: list[list[str]]) -> bool:
    """R writes each row's own name first, and no header above it."""
    wide = [cells for cells in rows if len(cells) > 1]
    return (
        all(len(cells) == len(names) + 1 for cells in wide)
        and any(cells[-1].strip() for cells in wide)
        and len({cells[0] for cells in wide}) == len(wide)
        and (len(wide) >= _FEWEST_NAMED_ROWS or [c[0] for c in wide] == _counting(len(wide)))
    )


def _counting(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _find_header(sample: list[list[str]], expected: Sequence[str]) -> int:
    wide = [index for index, cells in enumerate(sample) if _is_wide(cells, sample)] or [0]
    wanted = {fold(name) for name in expected}
    headings = [wide[0]]
    for index in wide[1:4]:
        if not could_be_header(sample[index], sample[index + 1 :]):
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
    rows: Iterator[Row], sample: list[list[str]], notes: list[str], fate: str
) -> Iterator[Row]:
    last: deque[Row] = deque()
    for row in rows:
        if len(row[1]) == 1 < len(sample[0]) and row[1][0].startswith("#"):
            continue
        last.append(row)
        if len(last) > _MOST_FOOTER_ROWS:
            yield last.popleft()
    kept = len(last)
    while kept and is_footer(last[kept - 1][1], sample):
        kept -= 1
    if kept < len(last):
        notes.append(
            f"Totals or notes at the end, in {counted(len(last) - kept, 'row')}, were {fate}."
        )
    yield from islice(last, kept)


def _in_place(
    rows: Iterator[Row], header: int, last_row: Callable[[], int], width: int
) -> Iterator[Row]:
    """An empty row wherever one was skipped. The last row is known once `rows` has run out."""
    previous = header
    for row in rows:
        yield from ((number, [""] * width) for number in range(previous + 1, row[0]))
        yield row
        previous = row[0]
    yield from ((number, [""] * width) for number in range(previous + 1, last_row() + 1))


def _by_column(rows: Iterator[Row], names: list[str]) -> pa.Array:
    width, count = len(names), 0
    least = max(position for position, name in enumerate(names, 1) if name.strip())
    blocks, block = [], []
    for number, cells in rows:
        if len(cells) != width:
            if len(cells) < least or filled(cells[width:]):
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
