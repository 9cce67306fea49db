"""Columns from sources that store types: DataFrames, Parquet, SPSS, Stata and SAS."""

import datetime
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from penux_bench.data.cells.durations import in_days
from penux_bench.data.cells.limits import LARGEST_EXACT_INTEGER, MOST_ROWS, check_shape
from penux_bench.data.cells.spelling import GAPS, NOT_MEASURED, fold, number_label
from penux_bench.data.cells.table import Cells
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
_NO_ANSWER = GAPS | NOT_MEASURED - {"none"} | {"refused", "don't know", "no answer", "no data"}
_LIKE_A_CODE = re.compile(r"-?(9*[6-9]|8+|7+|6+|9+\.9+)|-\d")


def cell_text(cell: Any) -> str:
    """A typed cell as text that reads back as the same value."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        # Digits that a float has lost must not be written out as if they were known.
        value = float(cell)
        text = number_label(value) if abs(value) < LARGEST_EXACT_INTEGER else repr(value)
        return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime.timedelta):
        return cell_text(in_days(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def read_parquet(path: Path) -> pd.DataFrame:
    shape = pq.read_metadata(path)
    check_shape(shape.num_rows, shape.num_columns)
    # Otherwise one gap turns a column of long keys into floats.
    return pd.read_parquet(path, dtype_backend="numpy_nullable")


def statistics_reader(path: Path, suffix: str, encoding: str | None) -> Callable[..., Any]:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"Reading {suffix} files needs an extra. In the checkout, run: "
            "pip install '.[stats-files]'"
        ) from None
    read = getattr(pyreadstat, STATISTICS_READERS[suffix])
    # A portable file carries its own table of characters.
    options = {"encoding": encoding} if encoding and suffix != ".por" else {}
    return partial(read, str(path), **options)


def read_statistics_file(path: Path, suffix: str, encoding: str | None) -> pd.DataFrame:
    read = statistics_reader(path, suffix, encoding)
    _, about = read(metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(row_limit=MOST_ROWS + 1)
    for name, labels in about.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels)
    return frame


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Labels replace codes. A measurement with a few, such as 0 for `None`, keeps its numbers."""
    if column.dropna().isin(labels).all():
        return column.map(labels)
    measured = column[~column.isin(labels)].dropna()
    gaps = [
        code
        for code, label in labels.items()
        if fold(label) in _NO_ANSWER or _is_off_the_scale(code, label, measured)
    ]
    return column.mask(column.isin(gaps))


def _is_off_the_scale(code: Any, label: str, measured: pd.Series) -> bool:
    """Whether a code such as 99 stands for a gap, in any language. `99 or more` does not."""
    if measured.dtype.kind not in "iuf" or isinstance(code, str) or re.search(r"\d", label):
        return False
    low, high = measured.min(), measured.max()
    apart = code >= high + 3 or code <= low - 3 or low >= 0 > code > -high
    return bool(apart and _LIKE_A_CODE.fullmatch(number_label(float(code))))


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
        if kinds[position] == "f" or not (np.abs(values) >= LARGEST_EXACT_INTEGER).any()
    }
    return names, [
        numbers[position] if position in numbers else _text_cells(frame.iloc[:, position])
        for position in range(len(names))
    ]


def _text_cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column)).combine_chunks().cast(pa.string())
    return pa.array([cell_text(cell).encode(errors="replace") for cell in column], pa.string())
