"""Training rows for a model that must know where each came from: its gaps, or its patient."""

from dataclasses import dataclass

import numpy as np

from penux_bench.model.preparation import Preparation


@dataclass(frozen=True)
class Traced:
    """What a handler made of the real rows."""

    table: np.ndarray
    y: np.ndarray
    origin: np.ndarray
    """For each row, the real one that it is, or the nearest one with the same outcome."""
    made_up: np.ndarray
    """The cells that differ from those of their origin."""

    @classmethod
    def back_to(
        cls, real: np.ndarray, real_y: np.ndarray, table: np.ndarray, y: np.ndarray
    ) -> "Traced":
        from sklearn.neighbors import NearestNeighbors

        origin = np.full(len(y), -1)
        # Equal rows may be different patients', so each real row is claimed once before any twice.
        twins: dict[tuple[bytes, int], list[int]] = {}
        for at, row in enumerate(real):
            twins.setdefault((row.tobytes(), real_y[at]), []).append(at)
        for at, row in enumerate(table):
            if same := twins.get((row.tobytes(), y[at])):
                origin[at] = same.pop(0)
                same.append(origin[at])
        centre, spread = real.mean(axis=0, dtype=float), real.std(axis=0, dtype=float) + 1e-30
        for outcome in np.unique(y[origin < 0]):
            theirs, new = np.flatnonzero(real_y == outcome), (origin < 0) & (y == outcome)
            search = NearestNeighbors(n_neighbors=1).fit((real[theirs] - centre) / spread)
            origin[new] = theirs[search.kneighbors((table[new] - centre) / spread)[1][:, 0]]
        return cls(table, y, origin, table != real[origin])

    def as_recorded(self, X: np.ndarray, steps: Preparation) -> np.ndarray:
        """Cohort rows, from the real `X` and the unscaled `steps` that the handler saw.

        A made-up row has its origin's labels and gaps: complete rows would give the class away.
        """
        rows, numbers = X[self.origin], steps.kept < len(steps.imputation.numeric)
        columns = steps.imputation.source[steps.kept[numbers]]
        new = self.made_up[:, numbers] & ~np.isnan(rows[:, columns])
        rows[:, columns] = np.where(new, self.table[:, numbers], rows[:, columns])
        return rows
