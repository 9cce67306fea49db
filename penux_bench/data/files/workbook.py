"""Rows from one sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from penux_bench.data.cells.limits import MOST_CELLS, check_bytes, check_shape
from penux_bench.data.cells.spelling import fold
from penux_bench.data.files.frames import cell_text
from penux_bench.data.files.layout import TOP_ROWS, Row
from penux_bench.errors import InputError
from penux_bench.phrases import listing

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def sheet_rows(
    path: Path, wanted: str | None, expected: Sequence[str]
) -> tuple[Iterator[Row], list[str]]:
    """The numbered rows, and a note if the sheet was one of several."""
    _check_unpacked_size(path)
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if wanted is not None:
        name = _named_sheet(book.sheet_names, wanted)
        return _numbered(book.get_sheet_by_name(name, load_merged_cells=False)), []
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if len(sheets) <= 1:
        return _numbered(sheets[0]) if sheets else iter([]), []
    likely = [sheet for sheet in sheets if _has_header(sheet, expected)] or sheets
    if len(likely) > 1:
        names = listing((sheet.name for sheet in likely), 12)
        raise InputError(f"The cohort could be on any of the sheets {names}. Choose with --sheet.")
    return _numbered(likely[0]), [f"Read the sheet {likely[0].name!r}, one of {len(sheets)}."]


def _check_unpacked_size(path: Path) -> None:
    """A small workbook can unpack to gigabytes, or span a billion cells with one stray entry."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last:
                width = reduce(lambda total, letter: total * 26 + letter - 64, last[1], 0)
                if width * int(last[2]) > 2 * MOST_CELLS:
                    raise InputError(
                        f"A sheet reaches to cell {(last[1] + last[2]).decode()}, past the limit "
                        f"of {MOST_CELLS:,} cells. Copy the table to a new workbook or a CSV file."
                    )


def _named_sheet(names: list[str], wanted: str) -> str:
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {fold(name): name for name in names}
    if fold(wanted) not in by_key:
        raise InputError(f"--sheet: there is no sheet {wanted!r}, only {listing(names, 12)}.")
    return by_key[fold(wanted)]


def _has_header(sheet: CalamineSheet, expected: Sequence[str]) -> bool:
    """Whether an expected name stands above short cells, as it does not in a codebook."""
    wanted = {fold(name) for name in expected}
    top = [cells for _, cells in islice(_numbered(sheet), TOP_ROWS)]
    for index, cells in enumerate(top):
        for position, cell in enumerate(cells):
            if fold(cell) in wanted:
                below = [row[position] for row in top[index + 1 :] if row[position]]
                if len(set(below)) < len(below) or len(wanted & set(map(fold, cells))) > 1:
                    return True
    return False


def _numbered(sheet: CalamineSheet) -> Iterator[Row]:
    check_shape(sheet.height, sheet.width)
    if sheet.height:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [cell_text(cell) for cell in cells]
