"""How much each input moves a model's risk."""

from dataclasses import replace

import numpy as np

from penux_bench.apply.locked.log_odds import log_odds
from penux_bench.apply.locked.models import Locked

RANKED_PREDICTIONS = 8000
FEWEST_RANKED_ROWS, MOST_RANKED_ROWS = 10, 400


def importances(locked: Locked, name: str, columns: list[int]) -> np.ndarray:
    """How far the log-odds move when each column's values are shuffled, as shares of the total."""
    rng, patients = np.random.default_rng(0), locked.patients
    count = np.clip(
        RANKED_PREDICTIONS // max(len(columns), 1), FEWEST_RANKED_ROWS, MOST_RANKED_ROWS
    )
    rows, lenders = (patients.take(rng.permutation(len(patients))[:count]) for _ in range(2))
    moves, own = [], log_odds(locked.risks(rows, [name])[name])
    size = max(RANKED_PREDICTIONS // len(rows) * 100 // max(rows.X.shape[1], 100), 1)
    for first in range(0, len(columns), size):
        some = columns[first : first + size]
        mixed = rows.take(np.tile(np.arange(len(rows)), len(some)))
        X = mixed.X.reshape(len(some), len(rows), -1)
        X[np.arange(len(some)), :, some] = lenders.X[:, some].T
        risks = locked.risks(replace(mixed, X=np.concatenate(X)), [name])[name]
        moves += np.abs(log_odds(risks).reshape(len(some), -1) - own).mean(axis=1).tolist()
    shares = np.array(moves) + 1e-12
    return shares / shares.sum()
