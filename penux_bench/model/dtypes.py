"""A column as the user's DataFrame held it, for a Pipeline that was written for that DataFrame."""

from typing import Any

import pandas as pd

from penux_bench.data.cohort import Dtype

TRUTHS = {"true": True, "false": False}


def _numbers(numbers: pd.Series, dtype: Dtype | None) -> pd.Series:
    is_whole = dtype != "float" and bool((numbers == numbers.round()).all())
    numbers = numbers.astype("int64" if is_whole else "float64")
    return numbers.astype("category") if dtype == "category" else numbers


def as_held(column: pd.Series, dtype: Dtype | None) -> pd.Series:
    """A file's column has no `dtype`, and comes as pandas would read it."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return _numbers(column, dtype)
    if dtype in ("int", "float"):
        return _numbers(pd.to_numeric(column.astype(object), errors="coerce"), dtype)
    kind: Any = dtype or "str"
    if dtype != "str" and set(map(str.lower, column.cat.categories)) <= TRUTHS.keys():
        column = column.cat.rename_categories(lambda label: TRUTHS[label.lower()])
        if dtype in (None, "bool"):
            kind = "object" if column.hasnans else "bool"
    return column.astype(kind)
