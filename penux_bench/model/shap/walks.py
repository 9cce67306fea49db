"""Sampled Shapley values: walk from a background row to a row, one player at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from penux_bench.model.estimators import output
from penux_bench.model.preparation import strongest

MOST_WATCHED = 150
CELLS_AT_ONCE = 2_000_000


def watched_players(background: np.ndarray, given: np.ndarray, source: np.ndarray) -> np.ndarray:
    """The cohort columns most related to the output. The others move together, with no value."""
    if len(columns := np.unique(source)) <= MOST_WATCHED:
        return columns
    filled = np.nan_to_num(background - np.nanmean(background, axis=0))
    return np.unique(source[strongest(filled, given, MOST_WATCHED)])


@dataclass(frozen=True)
class Walks:
    watched: np.ndarray
    starts: np.ndarray
    """Rows by walks: the background row that each starts from. One row can stand for all."""
    turns: np.ndarray
    """Rows by walks by seats: a seat for each watched column, then one for all the others."""

    @classmethod
    def draw(
        cls, watched: np.ndarray, background: int, rows: int, pairs: int, seed: int
    ) -> "Walks":
        """Each order is also walked backwards, which cancels much of the noise."""
        rng, seats = np.random.default_rng(seed), len(watched) + 1
        # Every row's starts are spread over the background, which is in order of risk.
        starts = (np.arange(pairs) + rng.random((rows, pairs))) * background / pairs
        turns = rng.permuted(np.tile(np.arange(seats), (rows, pairs, 1)), axis=2)
        return cls(watched, np.tile(starts.astype(int), 2), np.hstack([turns, seats - 1 - turns]))

    def outputs(
        self, estimator: Any, design: np.ndarray, background: np.ndarray, source: np.ndarray
    ) -> np.ndarray:
        """Rows by walks by steps. `source` gives the cohort column behind each of the design's."""
        _, count, seats = self.turns.shape
        seat = np.where(np.isin(source, self.watched), self.watched.searchsorted(source), seats - 1)
        steps, walks, found = np.arange(seats + 1)[:, None], len(design) * count, []
        at_once = max(1, CELLS_AT_ONCE // (len(steps) * max(len(source), 1)))
        for first in range(0, walks, at_once):
            row, walk = np.divmod(np.arange(first, min(first + at_once, walks)), count)
            own = row % len(self.turns), walk
            switched = self.turns[own][:, None, seat] < steps
            mixed = np.where(switched, design[row, None], background[self.starts[own], None])
            found.append(output(estimator, mixed.reshape(len(row) * len(steps), len(source))))
        return np.concatenate(found).reshape(len(design), count, -1)

    def values(self, outputs: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Rows by `columns`: the mean step that each column made."""
        steps = np.take_along_axis(np.diff(outputs), self.turns, axis=2).mean(axis=1)
        values = np.zeros((len(outputs), len(columns)))
        values[:, columns.searchsorted(self.watched)] = steps[:, :-1]
        return values
