"""Codes that stand for a gap: those the user declares, and those that the numbers suggest."""

import numpy as np

from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.spelling import GAPS, fold, number_label
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import Variable
from penux_bench.phrases import listing
from penux_bench.settings.cohort import CohortSettings

_HIGH_CODES = frozenset((99, 888, 999, 999.9, 8888, 9999, 99_999, 999_999))
_LOW_CODES = frozenset((-1, -7, -8, -9, -77, -88, -99, -999, -9999))
_MOST_NAMED = 200
_MOST_FLAGS = 20


def declared_codes(table: Table, settings: CohortSettings) -> dict[str, tuple[str, ...]]:
    """Each column's folded codes. A glob spares yes/no columns, where 0 is an answer."""
    codes: dict[str, tuple[str, ...]] = {}
    for pattern, code in settings.missing:
        for name in table.select([pattern], "--missing"):
            by_glob = "*" in pattern or "?" in pattern
            if not (by_glob and fold(code) in ("0", "1") and _is_yes_or_no(table, name, settings)):
                codes[name] = (*codes.get(name, ()), fold(code))
    return codes


def _is_yes_or_no(table: Table, name: str, settings: CohortSettings) -> bool:
    labels = spellings(table.columns[name]).names
    other_codes = {fold(code) for _, code in settings.missing} - {"0", "1"}
    return len(labels) < 20 and len(set(map(fold, labels)) - GAPS - other_codes) <= 2


def suspected_code_notes(variables: list[Variable]) -> list[str]:
    found: dict[float, dict[str, int]] = {}
    for variable in variables:
        if variable.levels is None:
            for value in _suspected_codes(variable):
                count = int(np.count_nonzero(variable.present == value))
                found.setdefault(value, {})[variable.name] = count
    notes = []
    for value, counts in found.items():
        code, names = number_label(value), sorted(counts, key=lambda name: -counts[name])
        notes.append(
            f"{'Zero' if value == 0 else code} lies far from the other values in "
            f"{sum(counts.values()):,} cells of {listing(names, _MOST_NAMED)}. It was read as a "
            f"number. Where it means 'not measured', use {_flags(names, code)}."
        )
    return notes


def _flags(names: list[str], code: str) -> str:
    """By column, since the code alone would also blank true values, such as no births."""
    if len(names) <= _MOST_FLAGS:
        return " ".join(f"--missing {_quoted(f'{name}={code}')}" for name in names)
    return (
        f"--missing {_quoted(f'{names[0]}={code}')} and so on. Only if no measurement in the "
        f"whole table can truly be {code}, --missing {code} does it for all"
    )


def _quoted(argument: str) -> str:
    return "'" + argument.replace("'", "'\\''") + "'"


def _suspected_codes(variable: Variable) -> list[float]:
    distinct = variable.distinct
    if len(distinct) < 3:
        return []
    low, high = float(distinct[0]), float(distinct[-1])
    codes = []
    if high in _HIGH_CODES and high - distinct[-2] > (distinct[-2] - max(low, 0)) / 2:
        codes.append(high)
    if low in _LOW_CODES and (
        (distinct[1] >= 0 and len(distinct) > 5) or distinct[1] - low > high - distinct[1]
    ):
        codes.append(low)
    has_zeros = low == 0 and len(distinct) > 10 and variable.present[2] == 0
    if has_zeros and _starts_far_above_zero(distinct[1:]):
        codes.append(0.0)
    return codes


def _starts_far_above_zero(values: np.ndarray) -> bool:
    """A true zero, as of eosinophils, is one ordinary step below the next value."""
    steps = np.diff(values)
    usual = max(5 * np.median(steps), 0.02 * values[-1])
    # In a skewed measurement, such as insulin, only the lowest steps are a fair guide.
    lowest = max(5 * steps[:10].mean(), 0.07 * np.median(values))
    return bool(values[0] > min(usual, lowest))
