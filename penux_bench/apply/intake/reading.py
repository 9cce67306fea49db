"""A new table, as the numbers that a run's locked models expect."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from penux_bench.apply.intake.dictionary import drop_impossible, in_codes
from penux_bench.apply.intake.gaps import untick_blanks, untrained
from penux_bench.apply.intake.mapping import Mapping
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.missing_codes import declared_codes
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import Cohort, Column
from penux_bench.data.encoding import Encoded, encode_table
from penux_bench.data.files.reading import read_table
from penux_bench.errors import InputError
from penux_bench.phrases import counted, listing
from penux_bench.settings.cohort import CohortSettings
from penux_bench.settings.experiment import validated

TableLike: TypeAlias = str | Path | pd.DataFrame
FILE_SETTINGS = ("sheet", "header_row", "encoding", "decimal")


@dataclass(frozen=True)
class Intake:
    """A new table's patients, and how they were read."""

    cohort: Cohort
    """With every development column. Those that were not read are all gaps. A label that the
    column does not list gets the code after its last level."""
    read: list[int]
    """The predictors that came from the table itself."""
    unseen: dict[str, int]
    """By column, the cells with a label that the models were not trained on."""
    impossible: dict[str, int]
    """By column, the cells that were emptied."""
    labels: dict[str, pd.Series]
    """The labels that their column does not list, as the table spells them."""
    notes: list[str]


def open_table(
    source: TableLike,
    locked: Locked,
    mapping: Mapping,
    file_settings: dict[str, Any],
    *,
    every_row: bool = False,
) -> Table:
    if unknown := sorted(set(file_settings) - set(FILE_SETTINGS)):
        raise InputError(f"There is no setting called {unknown[0]!r}.")
    if isinstance(source, str | Path):
        source = Path(source).expanduser()
    elif not isinstance(source, pd.DataFrame):
        raise InputError(
            f"Columns are matched by name, so give a DataFrame or a file, not a "
            f"{type(source).__name__}."
        )
    expected = [mapping.columns.get(name, name) for name in locked.recipe.inputs]
    table = read_table(source, validated(file_settings), expected=expected, every_row=every_row)
    return in_codes(mapping.translated(table), locked)


def encode(table: Table, locked: Locked, names: list[str], mapping: Mapping) -> Intake:
    """A column that reaches none of the named models may be absent."""
    columns, used = locked.recipe.columns, set(locked.used(names))
    offered = [at for at in locked.offered(names) if columns[at].derived_by is None]
    own = [at for at in offered if at in used or table.lookup(columns[at].name)]
    needed = [columns[at].name for at in used]
    if lost := [new for n, new in mapping.columns.items() if n in needed and not table.lookup(n)]:
        raise InputError(f"The mapping names {listing(lost, 20)}, which the table lacks.")
    encoded = _encoded(table, [columns[at] for at in own], mapping)
    X = np.full((table.rows, len(columns)), np.nan)
    X[:, own] = encoded.X
    impossible, on_impossible = drop_impossible(locked, X, own, mapping)
    untick_blanks(locked, X, own, sorted(used))
    counts = zip(own, untrained(locked, X, own).sum(axis=0).tolist(), strict=True)
    unseen = {columns[at].name: count for at, count in counts if count}
    notes = [*encoded.notes, *on_impossible]
    notes += [
        f"In {name!r}: {counted(count, 'unseen label')} read as unknown."
        for name, count in unseen.items()
    ]
    cohort = Cohort.unlabelled(X, columns)
    if locked.reads_images(names):
        stored = locked.images.stored
        sizes = np.full(table.rows, stored.pixel_size or np.nan)
        if stored.pixel_column:
            sizes = _encoded(table, [stored.pixel_column], mapping).X[:, 0]
        elif size := stored.pixel_size:
            notes.append(f"Every pixel is taken to be {size:g} mm, as was stated in development.")
        cohort = locked.images.read(table, cohort, sizes, locked.members(names), locked.development)
    if empty := [columns[at].name for at in sorted(used) if np.isnan(cohort.X[:, at]).all()]:
        notes.append(f"Empty in every row: {listing(empty)}.")
    return Intake(cohort, own, unseen, impossible, encoded.labels, notes)


def _encoded(table: Table, columns: list[Column], mapping: Mapping) -> Encoded:
    """With the mapping's codes and units."""
    codes = declared_codes(table, CohortSettings.model_validate({"missing": mapping.missing}))
    wanted = [
        replace(c, missing_codes=(*c.missing_codes, *codes.get(table.lookup(c.name) or "", ())))
        for c in columns
    ]
    try:
        encoded = encode_table(table, wanted)
    except InputError as error:
        raise InputError(f"{error} Other names, labels and units go in --mapping.") from None
    for values, column in zip(encoded.X.T, columns, strict=True):
        if column.name in mapping.convert:
            values[:] = mapping.converted(column.name, values)
        if (labels := encoded.labels.get(column.name)) is not None:
            values[labels.notna()] = len(column.levels or ())
    return encoded
