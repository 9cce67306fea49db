"""Which rows may be one patient's. The disclosure rule counts these, and the folds do not.

To join two patients by mistake only hides a little more, so any column that could be a key counts,
whatever its name or its role.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from penux_bench.data.audit.identifiers import Identifier, identifier_kind
from penux_bench.data.audit.patients import join_alike
from penux_bench.data.cells.spelling import names_nobody
from penux_bench.data.cells.variables import Variable
from penux_bench.stats.small_groups import SMALLEST_CELL, patients_in

_FEWEST_KEYS = 20
_USUAL_ROWS = 10
"""A column whose usual row shares its value with more is a ward's or a diagnosis's."""
_MANY_VALUES = 0.3
_LARGEST_SHARE = 1 / 3
_NEARLY_ALL = 0.9
_OF_PATIENTS = (Identifier.PATIENT, Identifier.NAME)


def possible_patients(
    variables: Iterable[Variable],
    patient: np.ndarray,
    likeliest: str | None = None,
    most_rows: int = 0,
) -> np.ndarray:
    """Codes that join at least the rows that `patient` does.

    `likeliest` names a column whose rows were found alike. In a table that lacks its key, a label
    with up to `most_rows` rows may be one patient's in any column.
    """
    keys = []
    for variable in variables:
        if not 0 < len(variable.distinct) < len(variable.present) and variable.name != likeliest:
            continue
        is_plain = variable.name == likeliest or identifier_kind(variable) in _OF_PATIENTS
        if (codes := _key(variable, is_plain, most_rows)) is not None:
            keys.append((not is_plain, patients_in(codes), codes))
    fewest = patients_in(patient)
    for _, count, codes in sorted(keys, key=lambda key: key[:2]):
        joined = join_alike(patient, codes.tolist())
        # Two groupings that cut across each other chain everyone together. One of them is no key.
        if 2 * patients_in(joined) >= min(fewest, count):
            patient, fewest = joined, min(fewest, count)
    return np.asarray(pd.factorize(patient)[0])


def _key(variable: Variable, is_plain: bool, most_rows: int) -> np.ndarray | None:
    """A code for each row, shared where its value could be a patient's. None if no value could."""
    distinct = variable.distinct
    if not is_plain and (variable.kind == "date" or (distinct % 1).any()):
        return None
    sizes = np.diff(variable.present.searchsorted(distinct), append=len(variable.present))
    chosen = np.full(len(sizes), True) if is_plain else _could_be_keys(variable, sizes, most_rows)
    chosen &= sizes > 1
    if levels := variable.levels:
        chosen[chosen] = [not _says_nothing(levels[int(at)], is_plain) for at in distinct[chosen]]
    if not chosen.any():
        return None
    shared = np.isin(variable.values, distinct[chosen])
    return np.where(shared, distinct.searchsorted(variable.values), -1 - np.arange(len(shared)))


def _says_nothing(label: str, is_plain: bool) -> bool:
    return names_nobody(label) and not (is_plain and label.isdecimal())


def _could_be_keys(variable: Variable, sizes: np.ndarray, most_rows: int) -> np.ndarray:
    rows = sizes.sum()
    is_varied = len(sizes) >= min(_FEWEST_KEYS, len(variable.values) / 2) and (
        len(sizes) >= _MANY_VALUES * rows or 2 * sizes[sizes <= _USUAL_ROWS].sum() >= rows
    )
    chosen: np.ndarray = is_varied & (sizes <= _LARGEST_SHARE * len(variable.values))
    if variable.levels is not None:
        return chosen | (sizes <= most_rows)
    if not is_varied or identifier_kind(variable):
        return chosen
    # Measurements meet by chance, and pile up at a limit of detection.
    chosen[[0, -1]] = False
    return chosen & (sizes >= SMALLEST_CELL) & (np.mean(sizes == 1) >= _NEARLY_ALL)
