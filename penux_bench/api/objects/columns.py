"""A Series or an array where a column's name would stand."""

from typing import Any

import numpy as np
import pandas as pd

from penux_bench.errors import InputError

ROLES = ("outcome", "group", "site", "time", "folds_from", "subtype")


def _aligned(role: str, values: Any, table: pd.DataFrame) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if np.shape(values) != (len(table),):
        raise InputError(
            f"{role} has the shape {np.shape(values)}, but the table has {len(table):,} rows. "
            "Give one value for each row, or a column's name."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(values, table.index)
    if values.index.equals(table.index):
        return values
    if values.index.is_unique and table.index.is_unique and values.index.isin(table.index).all():
        return values.reindex(table.index)
    raise InputError(
        f"{role} has another index than the table, so its rows may be other patients'. "
        "Align them or, if they are in the same order, pass its .to_numpy()."
    )


def with_columns(source: Any, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The table with each such column in it, and the settings with its name. The user's own table
    is left as it is."""
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source).add_prefix("x")
    settings = dict(settings)
    for role in ROLES:
        values = settings.get(role)
        if not isinstance(values, pd.Series | pd.DataFrame | pd.Index | np.ndarray | list):
            continue
        if not isinstance(source, pd.DataFrame):
            raise InputError(
                f"{role} can hold values only beside a DataFrame. Give a column's name."
            )
        column = _aligned(role, values, source)
        # A Series that was made from a column keeps its name, and so takes its place.
        name = column.name if column.name is not None else role
        if column.name is None and name in source and not source[name].equals(column):
            raise InputError(f"The table has its own column {name!r}. Drop it, or give its name.")
        source = source.copy(deep=False)
        source[name], settings[role] = column.array, str(name)
    return source, settings
