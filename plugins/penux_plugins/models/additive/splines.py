"""Natural cubic splines of many columns at once, as bends away from a straight line."""

from dataclasses import dataclass
from typing import Self

import numpy as np

TAIL, FEWEST_IN_TAIL = 0.02, 5
# Mixing in evenly spaced knots keeps them apart where many patients share a value.
EVEN_SHARE = 0.15
# In SDs. A rounded knot is no patient's own value.
KNOT_STEP = 0.01
NARROWEST = 0.5
# The cubes of all columns at once would take gigabytes in a large cohort.
CELLS_AT_ONCE = 50_000


def knots_of(standard: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns that can bend, and their knots."""
    ordered = np.sort(standard, axis=0).T
    tail = min(max(TAIL, FEWEST_IN_TAIL / len(standard)), 0.25)
    knots = ordered[:, (np.linspace(tail, 1 - tail, count) * (len(standard) - 1)).astype(int)]
    graded = np.count_nonzero(np.diff(ordered), axis=1) > 2
    columns = np.flatnonzero(graded & (knots[:, -1] - knots[:, 0] > NARROWEST))
    knots = knots[columns]
    knots += EVEN_SHARE * (np.linspace(knots[:, 0], knots[:, -1], count, axis=1) - knots)
    return columns, (knots / KNOT_STEP).round() * KNOT_STEP


def _blocks(columns: int, rows: int) -> list[slice]:
    width = max(CELLS_AT_ONCE // max(rows, 1), 1)
    return [slice(start, start + width) for start in range(0, columns, width)]


def _cubes(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Columns by terms by rows: 1, the value, and its cubed distance past each knot."""
    terms = np.empty((len(knots), 2 + knots.shape[1], values.shape[1]))
    terms[:, 0], terms[:, 1] = 1, values
    past = np.maximum(values[:, None] - knots[:, :, None], 0)
    np.multiply(past * past, past, out=terms[:, 2:])
    return terms


def _natural(knots: np.ndarray) -> np.ndarray:
    """Sums of the cubes that are straight past the last knot, each of unit roughness."""
    count = knots.shape[1] - 2
    reach = (knots[:, -1:] - knots[:, :count]) / (knots[:, -1:] - knots[:, -2:-1])
    firsts = np.broadcast_to(np.eye(count), (len(knots), count, count))
    sums = np.dstack([firsts, -reach, reach - 1])
    curvature = sums @ np.maximum(knots[:, None, :] - knots[:, :, None], 0)
    # It is linear between knots, so Simpson's rule integrates its square exactly.
    left, right, width = curvature[..., :-1], curvature[..., 1:], np.diff(knots)[:, None]
    roughness = sum((each * width) @ each.mT for each in (left, left + right, right))
    return np.linalg.solve(np.linalg.cholesky(roughness), sums)


@dataclass(frozen=True)
class Splines:
    columns: np.ndarray
    knots: np.ndarray
    bends: np.ndarray
    """Columns by bends by the terms of `_cubes`. A ridge on them penalises curvature."""

    @classmethod
    def learn(cls, standard: np.ndarray, columns: np.ndarray, knots: np.ndarray) -> Self:
        """`standard` has a mean of 0 and an SD of 1. A column's bends have a variance of 1."""
        sums = _natural(knots)
        line, spread = np.empty((*sums.shape[:2], 2)), np.empty(len(columns))
        for at in _blocks(len(columns), len(standard)):
            terms = _cubes(standard.T[columns[at]], knots[at])
            curved = sums[at] @ terms[:, 2:]
            line[at] = curved @ terms[:, :2].mT / len(standard)
            spread[at] = (curved**2).mean(axis=2).sum(axis=1)
        left = spread - (line**2).sum(axis=(1, 2))
        return cls(columns, knots, np.dstack([-line, sums]) / np.sqrt(left + 1e-12)[:, None, None])

    def values(self, standard: np.ndarray) -> np.ndarray:
        """Columns by bends by rows."""
        values = np.empty((*self.bends.shape[:2], len(standard)))
        # Far past the last knot the cubes would cancel only roughly.
        last = self.polynomials(self.bends)[:, :, -1, 1:2]
        for at in _blocks(len(self.columns), len(standard)):
            given, knots = standard.T[self.columns[at]], self.knots[at]
            inside = np.minimum(given, knots[:, -1:])
            beyond = last[at] * (given - inside)[:, None]
            values[at] = self.bends[at] @ _cubes(inside, knots) + beyond
        return values

    def polynomials(self, sums: np.ndarray) -> np.ndarray:
        """For sums of the terms: columns by sums by stretches by rising powers."""
        knots = self.knots[:, None]
        cubes = sums[..., 2:, None] * np.stack([-(knots**3), 3 * knots**2, -3 * knots, knots**0], 3)
        line = np.pad(sums[..., None, :2], [(0, 0)] * 3 + [(0, 2)])
        pieces = np.concatenate([line, cubes], axis=2).cumsum(axis=2)
        pieces[:, :, -1, 2:] = 0
        return pieces
