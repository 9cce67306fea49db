"""An export's values for what a row lacks. It has no patients to lend theirs."""

from dataclasses import dataclass

import numpy as np

COMPLETIONS = 25
"""The versions of a row with unknown values, over which its risk is averaged."""


@dataclass(frozen=True)
class StandIns:
    X: np.ndarray
    """Completions by columns."""
    importance: np.ndarray
    most_unknown: float

    def of(self, columns: list[int]) -> "StandIns":
        return StandIns(self.X[:, columns], self.importance[columns], self.most_unknown)

    def completed(self, X: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        return np.where(unknown[:, None], self.X, X[:, None])

    def too_many(self, unknown: np.ndarray) -> np.ndarray:
        """They ignore the rest of a row, so the more they fill, the more ordinary its risk."""
        return np.asarray((unknown * self.importance).sum(axis=1) > self.most_unknown)
