"""A fitted imputer as plain numbers, none of them a patient's row."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Filling:
    """Each gap takes its column's `start`. Then, `rounds` times over, each of the `columns` in
    turn has its gaps set by its regression on the row as it stands."""

    start: np.ndarray
    """One for each column that the imputer was fitted to, as are `low` and `high`."""
    rounds: int = 0
    low: np.ndarray = field(default_factory=lambda: np.empty(0))
    high: np.ndarray = field(default_factory=lambda: np.empty(0))
    """A regression's inputs and its answer are held within these."""
    columns: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    intercepts: np.ndarray = field(default_factory=lambda: np.empty(0))
    inputs: np.ndarray = field(default_factory=lambda: np.empty((0, 0), int))
    weights: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    """These two have a row for each of the `columns`."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        filled = np.where(gaps, self.start, X)
        if not self.rounds:
            return filled
        held = filled.clip(self.low, self.high)
        needed = np.flatnonzero(gaps.any(axis=0)[self.columns]).tolist()
        for at in needed * self.rounds:
            column = self.columns[at]
            rows = np.flatnonzero(gaps[:, column])
            guess = self.intercepts[at] + held[np.ix_(rows, self.inputs[at])] @ self.weights[at]
            held[rows, column] = guess.clip(self.low[column], self.high[column])
        return np.where(gaps, held, X)
