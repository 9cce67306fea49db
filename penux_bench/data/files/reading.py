"""From a file or a DataFrame to a `Table`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from penux_bench.data.cells.limits import check_bytes
from penux_bench.data.cells.numbers import decimal_shown
from penux_bench.data.cells.pressures import with_pressures
from penux_bench.data.cells.table import Cells, Table
from penux_bench.data.files import frames
from penux_bench.data.files.formats import PARQUET, WORKBOOKS, format_of
from penux_bench.data.files.layout import lay_out
from penux_bench.errors import InputError, describe
from penux_bench.phrases import listing
from penux_bench.settings.cohort import CohortSettings

UNNAMED = "Unnamed: "
"""pandas' name for a column with no header, so that a file and its DataFrame agree."""
_COMMONEST_GAPS = ["", "NA", "N/A", "NaN", "nan", "NULL", "."]
"""Blanked in one pass, so that most columns then convert straight to numbers."""


def read_table(
    source: Path | pd.DataFrame,
    settings: CohortSettings,
    *,
    expected: Sequence[str] = (),
    every_row: bool = False,
) -> Table:
    """`expected` names, and the outcome's, help to find the sheet and the header row.

    With `every_row`, each row below the header keeps its place, even a blank one or one of units.
    """
    if isinstance(source, pd.DataFrame):
        return with_pressures(_from_frame(source, settings), expected)
    if not source.is_file():
        raise InputError(f"There is no file {str(source)!r}.")
    check_bytes(source.stat().st_size)
    try:
        table = _from_file(
            source, settings, [*expected, *filter(None, [settings.outcome])], every_row
        )
        return with_pressures(replace(table, folder=source.parent), expected)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"{source.name} could not be read ({describe(error)}). It may be damaged, or in "
            "another format than its extension says: open it and save it again."
        ) from error


def _from_file(path: Path, settings: CohortSettings, expected: list[str], every_row: bool) -> Table:
    suffix = format_of(path)
    if settings.sheet is not None and suffix not in WORKBOOKS:
        raise InputError(f"--sheet: {path.name} is not a workbook.")
    if suffix in PARQUET:
        return _from_frame(frames.read_parquet(path), settings)
    if suffix in frames.STATISTICS_READERS:
        return _from_frame(frames.read_statistics_file(path, suffix, settings.encoding), settings)
    if suffix in WORKBOOKS:
        from penux_bench.data.files.workbook import sheet_rows

        (rows, notes), separator = sheet_rows(path, settings.sheet, expected), ""
    else:
        from penux_bench.data.files.delimited import read_text, split_rows

        content, notes = read_text(path, settings.encoding)
        rows, separator = split_rows(content)
    grid = lay_out(rows, settings.header_row, expected, every_row=every_row)
    text, height = _unpadded(grid.cells), len(grid.cells) // len(grid.names)
    columns = [text.slice(position * height, height) for position in range(len(grid.names))]
    return _table(grid.names, columns, settings, notes + grid.notes, semicolons=separator == ";")


def _from_frame(frame: pd.DataFrame, settings: CohortSettings) -> Table:
    names, columns = frames.frame_columns(frame)
    columns = [cells if isinstance(cells, np.ndarray) else _unpadded(cells) for cells in columns]
    return _table(names, columns, settings, [])


def _unpadded(text: pa.Array) -> pa.Array:
    text = pc.utf8_trim_whitespace(text)
    is_gap = pc.is_in(text, pa.array(_COMMONEST_GAPS))
    return pc.if_else(is_gap, pa.scalar(None, pa.string()), text)


def _is_empty(cells: Cells) -> bool:
    if isinstance(cells, np.ndarray):
        return bool(np.isnan(cells).all())
    return bool(cells.null_count == len(cells))


def _table(
    names: list[str],
    columns: list[Cells],
    settings: CohortSettings,
    notes: list[str],
    *,
    semicolons: bool = False,
) -> Table:
    if not columns or not len(columns[0]):
        raise InputError("The table has no rows of data.")
    named: dict[str, Cells] = {}
    uses: dict[str, int] = {}
    for position, (header, cells) in enumerate(zip(names, columns, strict=True)):
        name = first = header.strip() or f"{UNNAMED}{position}"
        if name.startswith(UNNAMED) and _is_empty(cells):
            continue
        while name in named:
            uses[first] = uses.get(first, 1) + 1
            name = f"{first} ({uses[first]})"
        named[name] = cells
    if uses:
        notes.append(f"Headers used more than once are numbered from (2): {listing(uses)}.")
    texts = [cells for cells in named.values() if isinstance(cells, pa.Array)]
    decimal = settings.decimal or decimal_shown(texts)
    declared = settings.decimal is not None
    return Table(named, len(columns[0]), decimal, declared, semicolons, tuple(notes))
