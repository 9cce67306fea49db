"""Columns from sources that store types: DataFrames, Parquet, SPSS, Stata and SAS."""

import datetime
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from penux_bench.cohort.limits import MOST_ROWS, check_shape
from penux_bench.cohort.spelling import GAPS, NOT_MEASURED, fold, number_label
from penux_bench.cohort.table import Cells
from penux_bench.errors import InputError

STATISTICS_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_LARGEST_EXACT_INTEGER = 2**53
_NO_ANSWER = GAPS | NOT_MEASURED - {"none"} | {"refused", "don't know", "no answer"}


def cell_text(cell: Any) -> str:
    """A typed cell as text that reads back as the same value."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        text = number_label(float(cell))
        return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime.timedelta):
        return cell_text(cell.total_seconds() / 86_400)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def read_parquet(path: Path) -> pd.DataFrame:
    shape = pq.read_metadata(path)
    check_shape(shape.num_rows, shape.num_columns)
    return pd.read_parquet(path)


def read_statistics_file(path: Path, encoding: str | None) -> pd.DataFrame:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"Reading {path.suffix} files needs an extra. In the checkout, run: "
            "pip install '.[stats-files]'"
        ) from None
    read = getattr(pyreadstat, STATISTICS_READERS[path.suffix.lower()])
    options = {"encoding": encoding} if encoding else {}
    _, about = read(str(path), metadataonly=True, **options)
    check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(str(path), row_limit=MOST_ROWS + 1, **options)
    for name, labels in about.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
    return frame


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Labels replace codes. A measurement with a few, such as 0 for `None`, keeps its numbers."""
    if column.dropna().isin(labels).all():
        return column.map(labels)
    return column.mask(column.isin([code for code in labels if fold(labels[code]) in _NO_ANSWER]))


def frame_columns(frame: pd.DataFrame) -> tuple[list[str], list[Cells]]:
    check_shape(*frame.shape)
    # A named index is a column that was set aside, often the patient key.
    set_aside = [name for name in frame.index.names if name is not None and name not in frame]
    if set_aside:
        frame = frame.reset_index(level=set_aside)
    names = [
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns
    ]
    kinds = [dtype.kind for dtype in frame.dtypes]
    numeric = [position for position, kind in enumerate(kinds) if kind in "iuf"]
    block = np.ascontiguousarray(frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan).T)
    # Long integer keys would run together as floats.
    numbers = {
        position: values
        for position, values in zip(numeric, block, strict=True)
        if kinds[position] == "f" or not (np.abs(values) >= _LARGEST_EXACT_INTEGER).any()
    }
    return names, [
        numbers[position] if position in numbers else _text_cells(frame.iloc[:, position])
        for position in range(len(names))
    ]


def _text_cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column)).combine_chunks().cast(pa.string())
    return pa.array([cell_text(cell).encode(errors="replace") for cell in column], pa.string())
