"""What the data dictionary says of a new table: the names of its codes, and what is possible."""

import numpy as np

from penux_bench.apply.intake.bounds import takes_only_codes, unlisted
from penux_bench.apply.intake.mapping import Mapping
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cells.table import Table
from penux_bench.errors import InputError
from penux_bench.phrases import counted

# More than this share of a column is no slip of the hand, but another unit or coding.
FEW_IMPOSSIBLE = 0.1


def in_codes(table: Table, locked: Locked) -> Table:
    """`Woman` for the 2 that development held. A name that could mean two things is left."""
    labels = {}
    for column in locked.recipe.columns:
        named = locked.dictionary.entry(column.name).levels
        found = table.lookup(column.name) if named else None
        taken = [*map(fold, named.values()), *{*map(fold, (*named, *(column.levels or ())))}]
        codes = {name: code for code, name in named.items() if taken.count(fold(name)) == 1}
        if codes and found and not isinstance(table.columns[found], np.ndarray):
            labels[column.name] = codes
    return Mapping(labels=labels).translated(table) if labels else table


def drop_impossible(
    locked: Locked, X: np.ndarray, read: list[int], mapping: Mapping
) -> tuple[dict[str, int], list[str]]:
    """Empties those cells of `X`, and gives a count and a note for each column."""
    limits, counts, notes = locked.dictionary.limits | mapping.limits, {}, []
    for at in read:
        column, values = locked.recipe.columns[at], X[:, at]
        if column.name not in mapping.limits and takes_only_codes(locked, at):
            impossible, allowed = unlisted(locked, at, values), "the dictionary's levels"
        elif column.name in limits and not column.levels:
            low, high = limits[column.name]
            impossible = (values < low) | (values > high)
            allowed = f"the possible {low:g} to {high:g}"
        else:
            continue
        if not impossible.any():
            continue
        said = f"{counted(int(impossible.sum()), 'value')} outside {allowed}"
        if impossible.sum() > FEW_IMPOSSIBLE * np.count_nonzero(~np.isnan(values)):
            raise InputError(
                f"{column.name!r} has {said}, such as {values[impossible][0]:g}. Correct or empty "
                "those cells or, in --mapping, change the unit under [convert] or the range under "
                "[limits]."
            )
        values[impossible], counts[column.name] = np.nan, int(impossible.sum())
        notes.append(f"In {column.name!r}: {said}, read as missing.")
    return counts, notes
