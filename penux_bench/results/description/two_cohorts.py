"""Development's predictors beside a new cohort's, in full and as they may be shared.

Other shared tables count the same patients by the same levels. Whatever they merged stays merged
here, or one table less another would give a small count away.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from penux_bench.data.cohort import Cohort, Column
from penux_bench.plan.costs import MOST_DESCRIBED
from penux_bench.results.description.baseline import FIELDS, OTHER, Row, compare
from penux_bench.results.description.levels import level_names
from penux_bench.stats.small_groups import MOST_LEVELS, Cells

Tables = Mapping[str, pd.DataFrame]
COUNTING_LEVELS = ("baseline", "excluded", "subgroups")


class Side(NamedTuple):
    rows: Cohort
    tables: Tables
    """Those that are shared already."""


class Baselines(NamedTuple):
    full: pd.DataFrame
    shared: pd.DataFrame


def compare_cohorts(development: Side, new: Side, used: list[int]) -> Baselines:
    """`used` are the columns that reach a model, which are described even where they are empty."""
    before, now = development.rows, new.rows
    first = np.arange(len(before) + len(now)) < len(before)
    patient = np.append(before.person, now.person + before.person.max(initial=0) + 1).astype(int)
    full: list[Row] = []
    shared: list[Row] = []
    for at in _described(development, now, used):
        column = now.columns[at]
        values = np.append(before.X[:, at], now.X[:, at])
        if column.levels:
            # A label that development never saw is as unknown here as it is to the model.
            values[values >= len(column.levels)] = np.nan
        merged = []
        if column.levels or len(np.unique(values[~np.isnan(values)])) <= MOST_LEVELS:
            merged = _merged_in_development(column, values[first], development)
            merged += _merged_already(column, values[~first], new.tables)
        gaps = np.isnan(values)
        about = {"first_missing": gaps[first].sum(), "second_missing": gaps[~first].sum()}
        compared = compare(column, values, first, patient, merged)
        full += [row | about for row in compared.full]
        shared += [row | about for row in compared.shared]
    fields = [*FIELDS, "first_missing", "second_missing"]
    return Baselines(pd.DataFrame(full, columns=fields), pd.DataFrame(shared, columns=fields))


def _described(development: Side, now: Cohort, used: list[int]) -> list[int]:
    """Of a wide table, those that the run described."""
    read = sorted({*used, *np.flatnonzero(~np.isnan(now.X).all(axis=0)).tolist()})
    own = [at for at in read if now.columns[at].derived_by is None]
    if len(own) > MOST_DESCRIBED and (baseline := development.tables.get("baseline")) is not None:
        named = set(baseline["variable"])
        own = [at for at in own if now.columns[at].name in named]
    return own[:MOST_DESCRIBED]


def _levels_of(column: Column, table: pd.DataFrame | None) -> pd.DataFrame:
    if table is None or "variable" not in table:
        return pd.DataFrame(columns=["level", "all"])
    return table[(table["variable"] == column.name) & table["level"].notna()]


def _merged_already(column: Column, values: np.ndarray, tables: Tables) -> list[float]:
    """A table that names none of a column's levels has nothing to subtract."""
    distinct = np.unique(values[~np.isnan(values)])
    names = level_names(column, distinct)
    merged = np.zeros(len(distinct), bool)
    for kind in COUNTING_LEVELS:
        named = set(_levels_of(column, tables.get(kind))["level"])
        if (shown := np.array([name in named for name in names], bool)).any():
            merged |= ~shown
    return distinct[merged].tolist()


def _merged_in_development(column: Column, values: np.ndarray, development: Side) -> list[float]:
    """The same for every new cohort, so that their tables cannot be subtracted either."""
    known = ~np.isnan(values)
    if not known.any():
        return []
    distinct, codes, rows = np.unique(values[known], return_inverse=True, return_counts=True)
    patient = development.rows.person[known]
    already = np.isin(distinct, _merged_already(column, values, development.tables))
    # After a single split, the run's baseline also counts the test rows, which are not here.
    # Their patients are taken to be as few as can be.
    totals = dict(_levels_of(column, development.tables.get("baseline"))[["level", "all"]].values)
    named = zip(level_names(column, distinct), rows, strict=True)
    tested = np.array([totals.get(name, count) - count for name, count in named])
    if already.any() and OTHER in totals:
        tested[already.argmax()] += totals[OTHER] - rows[already].sum()
    fewest = np.ceil(tested.clip(0) / np.bincount(patient).max()).astype(int)
    others = np.repeat(np.arange(len(distinct)), fewest)
    cells = Cells(
        np.append(codes, others),
        np.repeat([0, 1], [len(codes), len(others)]),
        np.append(patient, np.arange(len(others))),
        len(distinct),
    )
    return distinct[cells.pooled(already=already)].tolist()
