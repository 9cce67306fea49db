"""Deciding what each column holds, and turning it into numbers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from penux_bench.data.cells.dates import written_as_dates
from penux_bench.data.cells.durations import names_a_duration
from penux_bench.data.cells.labels import Labels, read_labels, spellings
from penux_bench.data.cells.numbers import (
    Readings,
    plain_numbers,
    read_numbers,
    too_long_for_floats,
)
from penux_bench.data.cells.spelling import GAPS, NOT_MEASURED, fold
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.units import differs_from_bare
from penux_bench.phrases import counted

Kind = Literal["number", "category", "date"]

_LARGEST = 1e30
"""Trees work in float32, where larger values overflow."""
_MOST_CODES = 10
"""With more distinct numbers than this, a column is a measurement and not a set of codes."""
_FEW_WORDS = 0.2
_VERY_FEW_WORDS = 0.05


@dataclass
class Variable:
    name: str
    kind: Kind
    values: np.ndarray
    """The numbers, or each row's index in `levels`; NaN for a gap."""
    levels: list[str] | None = None
    remarks: list[str] = field(default_factory=list)
    """How cells were read, where the user might have expected otherwise."""
    problem: str | None = None
    """Why the column cannot be used as it is. It stops the run only if the column is needed."""
    words: int = 0
    """Cells among numbers that could not be read as one."""

    @cached_property
    def present(self) -> np.ndarray:
        """The values that are not gaps, sorted."""
        ordered = np.sort(self.values)
        return ordered[: ordered.searchsorted(np.nan)]

    @cached_property
    def distinct(self) -> np.ndarray:
        later = self.present[1:]
        return np.concatenate((self.present[:1], later[later != self.present[:-1]]))

    @property
    def gaps(self) -> int:
        return len(self.values) - len(self.present)


def read_variable(
    table: Table,
    name: str,
    declared: Kind | None = None,
    missing_codes: Collection[str] = (),
    *,
    main_unit_only: bool = False,
) -> Variable:
    """`missing_codes` are folded. Mixed units are a problem, unless `main_unit_only` is asked."""
    cells = table.columns[name]
    if declared != "category":
        values = cells if isinstance(cells, np.ndarray) else plain_numbers(cells, table)
        numbers = (
            _from_written_numbers(table, name, declared, missing_codes, main_unit_only)
            if values is None
            else _numeric(name, values, missing_codes, [])
        )
        if numbers and (declared or not too_long_for_floats(cells, numbers.distinct)):
            return numbers
    labels = read_labels(cells, missing_codes)
    is_date = declared is None and written_as_dates(labels)
    values = labels.floats(np.arange(len(labels.names)))
    variable = Variable(name, "date" if is_date else "category", values, labels.names)
    if labels.merged:
        variable.remarks.append("labels that differ only in case or spacing were joined")
    bare_numbers = sum(label.replace(".", "").isdecimal() for label in labels.names)
    if declared is None and 0 < bare_numbers < len(labels.names):
        variable.remarks.append("numbers and words, read as categories (or say --numeric)")
    return variable


def _numeric(name: str, values: np.ndarray, codes: Collection[str], remarks: list[str]) -> Variable:
    size = np.abs(values)
    usable = size <= _LARGEST
    if infinite := np.count_nonzero(size > _LARGEST):
        remarks.append(f"{counted(int(infinite), 'infinite value')} read as missing")
    for code in codes:
        if code.removeprefix("-").replace(".", "", 1).isdecimal():
            usable &= values != float(code)
    # Adding zero turns -0.0 into 0.0, so that equal rows are equal byte for byte.
    return Variable(name, "number", np.where(usable, values, np.nan) + 0.0, remarks=remarks)


def _from_written_numbers(
    table: Table, name: str, declared: Kind | None, codes: Collection[str], main_unit_only: bool
) -> Variable | None:
    """A column of text as numbers, or None if it is not one."""
    labels = spellings(table.columns[name])
    known_numeric = declared == "number" or names_a_duration(name)
    readings = read_numbers(labels.names, table, known_numeric=known_numeric)
    is_number = ~np.isnan(readings.values)
    blank = GAPS.union(NOT_MEASURED, codes)
    keys = [
        "0" if number and not codes else fold(label)
        for label, number in zip(labels.names, is_number, strict=True)
    ]
    is_gap = np.array([key in blank for key in keys], bool)
    is_number &= ~is_gap
    counts = labels.counts
    units = _units(name, readings, counts * is_number)
    unit = units[0] if units else ""
    exact = np.unique(readings.values[is_number & ~readings.is_limit])
    any_unit_share = counts[~is_number & ~is_gap].sum() / max(counts[~is_gap].sum(), 1)
    is_number &= (readings.units == unit) | ((readings.units == "") & ("" not in units))
    is_word = ~is_number & ~is_gap
    words, numbers = int(counts[is_word].sum()), int(counts[is_number].sum())
    word_share = words / max(words + numbers, 1)
    measured = len(exact) > _MOST_CODES or (len(exact) > 2 and bool((exact != exact.round()).any()))

    problem = None
    if readings.ambiguous:
        problem = (
            f"{readings.ambiguous!r} in {name!r} could have a decimal mark or a thousands "
            "separator. Say which mark is decimal with --decimal . or --decimal ,"
        )
    if declared is None:
        if not measured:
            others = [key for key, number in zip(keys, is_number, strict=True) if not number]
            has_limits = bool(readings.is_limit.any())
            if _are_categories(exact, set(others) - set(codes), word_share, has_limits, unit):
                return None
        elif any_unit_share > 1 - _FEW_WORDS:
            return None
        elif word_share > _FEW_WORDS:
            problem = (
                f"{name!r} holds {counted(numbers, 'number')} and {counted(words, 'other cell')}, "
                f"such as {labels.names[int(is_word.argmax())][:40]!r}. Use --numeric {name!r} "
                "to read those as missing, or --categorical or --drop."
            )
    if len(units) > 1 and not main_unit_only:
        problem = _mixed_units(name, units, offer_flag=declared is None)
    values = labels.floats(np.where(is_number, readings.values, np.nan))
    variable = _numeric(name, values, codes, _remarks(labels, readings, words, unit, table))
    variable.problem, variable.words = problem, words
    return variable


def _units(name: str, readings: Readings, counts: np.ndarray) -> list[str]:
    """Commonest first. Bare numbers count, as the unit "", only if they seem to have their own."""
    cells: Counter[str] = Counter()
    for at in np.flatnonzero((counts > 0) & (readings.units != "")):
        cells[readings.units[at]] += counts[at]
    if len(cells) == 1:
        exact, is_bare = (
            counts * (~readings.is_limit & np.isfinite(readings.values)),
            readings.units == "",
        )
        written, bare = (np.repeat(readings.values, exact * part) for part in (~is_bare, is_bare))
        if differs_from_bare(name, next(iter(cells)), written, bare):
            cells[""] = len(bare)
    return [unit for unit, _ in cells.most_common()]


def _mixed_units(name: str, units: list[str], *, offer_flag: bool) -> str:
    named = " and ".join(repr(unit) for unit in units[:3] if unit)
    mixed = (
        f"values in {named} with values that have no unit" if "" in units else f"the units {named}"
    )
    problem = f"{name!r} mixes {mixed}. Convert the values to one unit"
    if "" in units:
        problem += ", and write it in every cell or in none"
    if offer_flag:
        main = f"in {units[0]!r}" if units[0] else "with no unit"
        problem += f". Or keep only the values {main}, with --numeric {name!r}"
    return f"{problem}."


def _are_categories(
    exact: np.ndarray, others: set[str], word_share: float, has_limits: bool, unit: str
) -> bool:
    """Whether a column with few distinct numbers is a set of grades or bands."""
    return (
        not len(exact)
        or word_share > _VERY_FEW_WORDS
        or ((has_limits or bool(unit)) and len(exact) < 3)  # <65 and >=65
        or any(other[:1].isdigit() for other in others)  # 3, 4a and 4b
        or ("none" in others and 0 not in exact)  # None, 1 and 2
    )


def _remarks(labels: Labels, readings: Readings, words: int, unit: str, table: Table) -> list[str]:
    remarks = []
    if limits := int(labels.counts[readings.is_limit].sum()):
        remarks.append(f"{counted(limits, 'value')} with < or > read as the limit itself")
    if words:
        remarks.append(f"{counted(words, 'cell')} with words read as missing")
    if unit == "days":
        remarks.append("lengths of time read as days")
    elif unit:
        remarks.append("a unit after the numbers was removed")
    if readings.decimal == "," and table.decimal == ".":
        remarks.append("commas read as decimal marks (or say --categorical)")
    return remarks
