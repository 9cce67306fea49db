"""A Series or an array where a column's name would stand."""

from typing import Any

import numpy as np
import pandas as pd

from penux_bench.errors import InputError

ROLES = ("outcome", "group", "site", "time", "folds_from", "subtype")
NEVER_PREDICTORS = ("outcome", "subtype")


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


def _name(role: str, column: pd.Series, table: pd.DataFrame, named: list[Any]) -> Any:
    taken = {name for name in named if isinstance(name, str)}
    for name in (column.name, role):
        if name is None or name in taken:
            continue
        if name not in table or table[name].equals(column):
            return name
        # A Series keeps the name of the column that it was made from, which would give it away.
        if role in NEVER_PREDICTORS and isinstance(name, str) and name == column.name:
            return name
    raise InputError(f"The table has its own column {role!r}. Drop it, or give its name.")


def with_columns(source: Any, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The table with each such column in it, and the settings with its name. The user's own table
    is left as it is."""
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source).add_prefix("x")
    settings = dict(settings)
    for role in ROLES:
        if not pd.api.types.is_list_like(values := settings.get(role)):
            continue
        if not isinstance(source, pd.DataFrame):
            raise InputError(
                f"{role} can hold values only beside a DataFrame. Give a column's name."
            )
        column = _aligned(role, values, source)
        name = _name(role, column, source, [settings.get(each) for each in ROLES])
        source = source.copy(deep=False)
        source[name], settings[role] = column.array, str(name)
    return source, settings
