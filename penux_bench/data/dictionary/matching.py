"""Check a dictionary against its cohort, and keep of it only what may be shared."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd

from penux_bench.data.cells.spelling import is_unmeasured, names_nobody, number_label
from penux_bench.data.cells.table import Table, name_key
from penux_bench.data.cohort import Column
from penux_bench.data.dictionary.entries import Dictionary, Entry, is_yes_or_no, level_key
from penux_bench.data.dictionary.reading import Written
from penux_bench.errors import InputError
from penux_bench.notes import notify
from penux_bench.phrases import counted, listing
from penux_bench.stats.small_groups import MOST_LEVELS, SMALLEST_CELL

_NEAR = 0.75


@dataclass(frozen=True)
class Held:
    """What a column in use holds: numbers or labels, with each row's patient."""

    values: pd.Series
    patient: np.ndarray
    is_whole: bool = True
    """False where it may hold other values too."""

    @classmethod
    def shown(cls, labels: Iterable[str], *, is_whole: bool = False) -> "Held":
        """Where all that is known is that a shared file already has these labels."""
        values = pd.Series(list(labels), dtype="str").repeat(SMALLEST_CELL)
        return cls(values, np.arange(len(values)), is_whole)

    @classmethod
    def coded(cls, column: Column, values: np.ndarray, patient: np.ndarray) -> "Held":
        """From a predictor's column of the matrix."""
        named = dict(enumerate(column.levels or ()))
        return cls(pd.Series(values).map(named) if named else pd.Series(values), patient)

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @cached_property
    def patients(self) -> dict[str, int]:
        counts = pd.Series(self.patient).groupby(self.values.to_numpy()).nunique()
        return {number_label(v) if isinstance(v, float) else str(v): n for v, n in counts.items()}

    @property
    def common(self) -> list[str]:
        return [value for value, count in self.patients.items() if count >= SMALLEST_CELL]


InUse = Callable[[str], Held | None]
"""None for a column that the run does not use."""


def matched(written: Written, columns: Collection[str], in_use: InUse) -> Dictionary:
    """Raises `InputError` where the dictionary cannot be about this cohort."""
    entries = {}
    for column, entry in _by_column(written, columns).items():
        if (held := in_use(column)) is not None:
            try:
                entries[column] = _checked(column, entry, held)
            except ValueError as error:
                raise InputError(f"--dictionary {written.file}: {column!r} {error}.") from None
    return _distinct(entries, columns)


def shareable(own: Dictionary, in_use: InUse) -> Dictionary:
    """Of the labels that come with the cohort, which need no check."""
    held = {column: found for column in own.entries if (found := in_use(column)) is not None}
    entries = {}
    for column, found in held.items():
        entry = own.entry(column)
        levels = {} if found.is_numeric else _shared_levels(entry.levels, found)
        entries[column] = Entry(label=entry.label, unit=entry.unit, levels=levels)
    return _distinct(entries, held)


def _by_column(written: Written, columns: Collection[str]) -> dict[str, Entry]:
    table = Table(dict.fromkeys(columns, np.empty(0)), 0, None)
    found: dict[str, Entry] = {}
    unknown = []
    for name, entry in written.entries.items():
        # REDCap can export its labels as the headers.
        by_label = not written.is_typed and entry.label in columns and entry.label
        if (column := table.lookup(name) or by_label) and column not in found:
            found[column] = entry
        elif column and written.is_typed and found[column] != entry:
            raise InputError(f"--dictionary {written.file} describes {column!r} twice.")
        elif not column and entry != Entry():
            unknown.append(name)
    undescribed = {name_key(column): column for column in columns if column not in found}
    for name in unknown if written.is_typed else ():
        # A study's dictionary may list crp_day2 where this table has only crp_day1.
        alike = [k for k in undescribed if re.findall(r"\d+", k) == re.findall(r"\d+", name)]
        if near := get_close_matches(name_key(name), alike, 1, _NEAR):
            meant = undescribed[near[0]]
            raise InputError(
                f"--dictionary {written.file}: the cohort has no column {name!r}. Did you mean "
                f"{meant!r}? If not, delete the row, or give {meant!r} a row of its own."
            )
    if unknown and not found:
        raise InputError(
            f"--dictionary {written.file} describes none of the cohort's columns. It has "
            f"{listing(unknown, 4)}, and the cohort has {listing(columns, 4)}."
        )
    if unknown and written.is_typed:
        notify([f"The dictionary's {listing(unknown)} matched no column, and went unused."])
    return found


def _checked(column: str, entry: Entry, held: Held) -> Entry:
    has_range = held.is_numeric or not held.is_whole
    if held.is_numeric:
        _check_range(column, entry, held.values.dropna())
    # A draft lists a count's values too, and unless they are named they are no levels.
    is_named = any(code != name for code, name in entry.levels.items())
    levels = entry.levels if is_named or not held.is_numeric else {}
    levels = levels and _shared_levels(_own_spelling(column, levels, held), held)
    ends = {} if has_range else {"low": None, "high": None}
    return entry.model_copy(update={"levels": levels, **ends})


def _check_range(column: str, entry: Entry, values: pd.Series) -> None:
    low, high = Dictionary(entries={column: entry}).limits.get(column, (-np.inf, np.inf))
    outside = int((~values.between(low, high)).sum())
    if outside > len(values) / 2:
        raise ValueError(
            f"has {outside:,} of its {len(values):,} values outside {low:g} to {high:g}. Give "
            "min and max in the cohort's unit, as the ends of what is possible"
        )
    if outside:
        notify(
            [
                f"{column!r} has {counted(outside, 'value')} outside the dictionary's range, "
                f"{low:g} to {high:g}. The fits use them, but a new patient's would not be taken."
            ]
        )


def _own_spelling(column: str, levels: dict[str, str], held: Held) -> dict[str, str]:
    """The levels under the cohort's values, which may be the codes or already the names."""
    values = {level_key(value): value for value in held.patients}
    by_code = {values.get(level_key(code), code): name for code, name in levels.items()}
    by_name = {values.get(level_key(name), code): name for code, name in levels.items()}
    found = max(by_code, by_name, key=lambda each: len(each.keys() & held.patients))
    if not held.is_whole:
        return found
    unnamed = [value for value in held.patients if value not in found]
    if held.is_numeric and len(unnamed) > MOST_LEVELS:
        notify([f"{column!r} is a measurement, so the dictionary's levels for it went unused."])
        return {}
    # With 0 and 1 in the cohort, "1=Man; 2=Woman" may well name the wrong patients.
    codes = [value for value in unnamed if value in held.common and names_nobody(value)]
    unused = found.keys() - held.patients
    if unused == found.keys() or (unused and not all(map(is_unmeasured, codes))):
        raise ValueError(
            f"holds {listing(held.patients, 12)}, but its levels name {listing(levels, 12)}. "
            "List each value that it holds"
        )
    return found | {value: value for value in unnamed if held.is_numeric}


def _shared_levels(levels: dict[str, str], held: Held) -> dict[str, str]:
    """A name that few patients have, or none, could identify them. A bare code could not."""
    common, uses, shared = set(held.common), Counter(levels.values()), {}
    for code, name in levels.items():
        if code in common or (_is_harmless(code) and _is_harmless(name)):
            shared[code] = name if uses[name] == 1 else f"{name} [{code}]"
        elif _is_harmless(code):
            shared[code] = code
    return shared


def _is_harmless(text: str) -> bool:
    return names_nobody(text) or is_yes_or_no(text)


def _distinct(entries: dict[str, Entry], columns: Iterable[str]) -> Dictionary:
    """Two columns that read alike would be one bar in a figure."""
    found = Dictionary(entries=entries)
    uses = Counter(found.title(column) for column in columns)
    for column, entry in entries.items():
        if entry.label and uses[found.title(column)] > 1:
            entries[column] = entry.model_copy(update={"label": f"{entry.label} [{column}]"})
    return Dictionary(entries={name: entry for name, entry in entries.items() if entry != Entry()})
