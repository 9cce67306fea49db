"""An export's values for what a row lacks. It has no patients to lend theirs."""

from dataclasses import dataclass

import numpy as np

from penux_bench.apply.locked.log_odds import log_odds
from penux_bench.stats.log_odds import expit

COMPLETIONS = 25
"""The versions of a row with unknown values, over which its risk is averaged."""


@dataclass(frozen=True)
class StandIns:
    X: np.ndarray
    """Completions by columns."""
    importance: np.ndarray
    corrections: np.ndarray
    """For each column, a shift and a slope."""
    most_unknown: float

    def of(self, columns: list[int]) -> "StandIns":
        own = self.X[:, columns], self.importance[columns], self.corrections[columns]
        return StandIns(*own, self.most_unknown)

    def completed(self, X: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        return np.where(unknown[:, None], self.X, X[:, None])

    def corrected(self, mean: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        """They ignore the rest of a row, so the mean risk over them is too ordinary."""
        shift, slope = (unknown @ self.corrections).T
        before = log_odds(mean)
        return expit(before + shift + slope * before)

    def too_many(self, unknown: np.ndarray) -> np.ndarray:
        return np.asarray((unknown * self.importance).sum(axis=1) > self.most_unknown)
