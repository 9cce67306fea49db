"""A new table as the numbers that a stored model expects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.data.audit.predictors import TICKS
from penux_bench.data.cells.labels import EMPTY_LEVEL, Labels, spellings
from penux_bench.data.cells.spelling import DASHES, GAPS, fold
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import read_variable
from penux_bench.data.cohort import Column
from penux_bench.errors import InputError, suggestion
from penux_bench.phrases import counted, listing

_UNTICKED = ("0", "no", "n", "false", "unchecked", "none", "否", "无")


@dataclass(frozen=True)
class Encoded:
    X: np.ndarray
    """One row for each of the table's rows, one column for each stored column. A blank tick box
    is a gap here, since its meaning depends on the rest of its row."""
    unseen: dict[str, int]
    """By column, the cells whose level development never saw. They are gaps in `X`."""
    labels: dict[str, pd.Series]
    """For those columns, each row's unseen label, or a gap."""
    notes: list[str]


def encode_table(
    table: Table, columns: Sequence[Column], renamed: Mapping[str, str] | None = None
) -> Encoded:
    """`renamed` maps a stored column's name to its name in this table."""
    wanted = [(renamed or {}).get(column.name, column.name) for column in columns]
    # A forgiving match must not take a column that another name spells exactly.
    exact = table.columns.keys() & wanted
    matches = [name if name in exact else table.lookup(name) for name in wanted]
    found = [match for match in matches if match]
    absent = [
        name
        for name, match in zip(wanted, matches, strict=True)
        if match is None or (match != name and match in exact)
    ]
    if absent:
        raise InputError(
            f"The table lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listing(absent, 20)}.{suggestion(absent[0], table.columns.keys() - set(found))}"
        )
    X = np.empty((len(columns), table.rows))
    labels, notes = {}, list(table.notes)
    for values, column, name in zip(X, columns, found, strict=True):
        if column.levels is None:
            values[:] = _numbers(table, name, column, notes)
        else:
            values[:], strange = _level_codes(table, name, column.levels, column.missing_codes)
            if strange.counts.any():
                labels[column.name] = strange.texts()
    unseen = {name: int(texts.count()) for name, texts in labels.items()}
    return Encoded(np.ascontiguousarray(X.T), unseen, labels, notes)


def _numbers(table: Table, name: str, column: Column, notes: list[str]) -> np.ndarray:
    variable = read_variable(table, name, "number", column.missing_codes)
    if variable.problem:
        raise InputError(variable.problem)
    if variable.remarks and np.isnan(variable.values).all() and table.rows > 1:
        raise InputError(f"{name!r} held numbers in development, but holds none in this table.")
    notes += [f"In {name!r}: {remark}." for remark in variable.remarks]
    return variable.values


def _level_codes(
    table: Table, name: str, levels: tuple[str, ...], missing_codes: tuple[str, ...]
) -> tuple[np.ndarray, Labels]:
    """The codes, and the labels that have none."""
    labels = spellings(table.columns[name])
    known: dict[str, float] = dict.fromkeys(DASHES, np.nan)
    if levels[0] == EMPTY_LEVEL:
        known = dict.fromkeys(TICKS, 1.0) | dict.fromkeys((*_UNTICKED, *DASHES), 0.0)
    known |= dict.fromkeys(GAPS.union(missing_codes), np.nan)
    if levels == ("False", "True"):
        known |= {"0": 0, "1": 1}
    known |= {fold(level): code for code, level in enumerate(levels)}
    known |= {level: code for code, level in enumerate(levels)}
    codes = [known.get(label, known.get(fold(label))) for label in labels.names]
    unseen = np.array([*(code is None for code in codes), False])[labels.codes]
    strange = Labels(np.where(unseen, labels.codes, -1), labels.names)
    return np.array([*codes, np.nan], float)[labels.codes], strange
