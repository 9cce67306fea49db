"""How alike the rows that share a column's value are, against rows with neighbouring values.

Rows that share a measurement are no more alike than those with the next value, even in columns
that are derived from it. Rows that share a key are.
"""

from dataclasses import dataclass

import numpy as np

from penux_bench.data.cells.variables import Variable

_MOST_PAIRS = 400
_PAIRS_OF_ONE_VALUE = 3
"""So that one common value, such as 999 for all men, counts for little."""
_FEWEST_VALUES = 10
_FEWEST_DIFFERENCES = 5


@dataclass(frozen=True)
class Likeness:
    """Distances with a row for each pair that shares a value, and a column for each witness."""

    within: np.ndarray
    between: np.ndarray
    """From the same rows to rows with the neighbouring values."""
    varied: np.ndarray
    """The witnesses that differ often enough to tell anything."""
    ratio: np.ndarray
    """Of `within` to `between`: 0 for a witness that the value fixes, and 1 for chance."""
    rows_per_value: float

    def log_chance(self, witnesses: np.ndarray) -> float:
        """Hoeffding's bound on the chance that the pairs are so much closer in these columns."""
        between = self.between[:, witnesses]
        closer = ((between - self.within[:, witnesses]) / between.mean(axis=0)).sum(axis=1)
        return -float(closer.sum() ** 2 / (2 * closer @ closer)) if closer.sum() > 0 else 0.0


class Witnesses:
    """The columns in which rows are compared, for `rows` that are in random order."""

    def __init__(self, variables: list[Variable], rows: np.ndarray) -> None:
        self._rows = rows
        self._variables = variables
        self._places = np.column_stack([_places(each, rows) for each in variables])
        strangers = np.arange(min(len(rows), 5 * _MOST_PAIRS) - 1)
        apart = self._distances(strangers, strangers + 1)
        self._usual = np.nansum(apart, axis=0) / np.maximum(np.isfinite(apart).sum(axis=0), 1)

    def likeness(self, key: Variable) -> Likeness | None:
        """None if too few values repeat."""
        values = key.values[self._rows]
        order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
        starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf))
        sizes = np.diff(starts, append=len(order))
        if np.count_nonzero(sizes[1:-1] > 1) < _FEWEST_VALUES:
            return None
        turn, value = np.nonzero(sizes[1:-1] // 2 > np.arange(_PAIRS_OF_ONE_VALUE)[:, None])
        step = len(value) // _MOST_PAIRS + 1
        turn, value = turn[::step], value[::step] + 1
        first, second = order[starts[value] + 2 * turn], order[starts[value] + 2 * turn + 1]
        below, above = (order[starts[at] + turn % sizes[at]] for at in (value - 1, value + 1))
        within = self._distances(first, second)
        between = (self._distances(first, below) + self._distances(second, above)) / 2
        seen = np.isfinite(within + between) & [each is not key for each in self._variables]
        within, between = np.where(seen, within, 0), np.where(seen, between, 0)
        varied = np.count_nonzero(between, axis=0) >= _FEWEST_DIFFERENCES
        total = between.sum(axis=0)
        # A column in which neighbours are close too follows the value, as a derived one does.
        telling = varied & (total >= self._usual * seen.sum(axis=0) / 2)
        ratio = np.divide(within.sum(axis=0), total, out=np.ones(len(total)), where=telling)
        return Likeness(within, between, varied, ratio, float(sizes[sizes > 1].mean()))

    def _distances(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(self._places[left] - self._places[right]), 1)


def _places(variable: Variable, rows: np.ndarray) -> np.ndarray:
    """Numbers as ranks from 0 to 1. Labels keep their codes, so any two are 1 or more apart."""
    values = variable.values[rows]
    if variable.levels is None:
        scale = variable.present[:: len(variable.present) // 500 + 1]
        ranks = (scale.searchsorted(values) + scale.searchsorted(values, "right")) / 2
        values = np.where(np.isnan(values), np.nan, ranks / len(scale))
    return values.astype(np.float32)
