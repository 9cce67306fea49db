"""Plausible values for what a row lacks, lent by the development patients most like it."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from penux_bench.apply.locked.stand_ins import COMPLETIONS
from penux_bench.model.preparation import strongest

NEAREST_SHARE = 0.08
FEWEST_NEAREST = 30
MOST_TRAITS = 300
RIDGE = 0.1
ASKED = 0.4
"""A nearly empty row does not say whether a blank was asked for and is a real gap, or was never
asked for. This is the assumed chance of the first."""
LEVEL_DISTANCE = 1.5
"""How far apart two labels are, in SDs of a number."""
STEPS = 64
"""Traits and weights are rounded to this many steps. Their sums are then exact, so ties between
donors fall the same way in any table."""


class Donors:
    """Neighbours alone are more ordinary than the patient, and so would be the risk. Each donor's
    values are therefore moved by what the known differences between the two predict, in a ridge
    regression on normal scores."""

    def __init__(self, X: np.ndarray, categorical: np.ndarray, risk: np.ndarray) -> None:
        order = np.argsort(risk, kind="stable")
        self.X, risk = X[order], risk[order]
        self.unordered = categorical & (np.fmax.reduce(X) > 1)
        self.sorted, self.counts = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
        # A trait is a number's normal score (level NaN), a gap (inf), or one level of a category.
        traits = [(at, np.nan) for at in np.flatnonzero(~self.unordered).tolist()]
        traits += [(at, np.inf) for at in np.flatnonzero(self.counts < len(X)).tolist()]
        for at in np.flatnonzero(self.unordered).tolist():
            traits += [(at, level) for level in np.unique(self._seen(at))]
        self.column, self.level = (np.array(part) for part in zip(*traits, strict=True))
        kept = strongest(self._traits(self.X), risk, MOST_TRAITS)
        self.column, self.level = self.column[kept], self.level[kept]
        self.traits = self._traits(self.X)
        # Ties are broken at random, so that a small move can turn a no into a yes.
        mixed = np.random.default_rng(0).permutation(len(X))
        ranks = pd.DataFrame(self.X[mixed]).rank(method="first").to_numpy()[mixed.argsort()]
        self.scores = np.nan_to_num(ndtri((ranks - 0.5) / self.counts.clip(1)))
        centred = self.traits - self.traits.mean(axis=0)
        self.among, self.towards = centred.T @ centred, centred.T @ self.scores
        bearing = np.abs(centred.T @ risk)
        self.weights = np.ceil(STEPS * bearing / (bearing.max() or 1))
        # A blank is a real gap more often than a donor's cell is, by this much (Bayes' rule).
        lacked = 1 - self.counts / len(X)
        turns = np.random.default_rng(0).random((COMPLETIONS, X.shape[1])).argsort(axis=0)
        self.real_gaps = turns + 0.5 < COMPLETIONS * lacked * ASKED / (1 - ASKED + lacked * ASKED)

    def completed(self, X: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        """Rows by `COMPLETIONS` by columns. A donor with a gap of its own lends the gap."""
        traits, filled = self._traits(X), np.repeat(X[:, None], COMPLETIONS, axis=1)
        patterns: dict[bytes, list[int]] = {}
        for row, pattern in enumerate(unknown):
            patterns.setdefault(pattern.tobytes(), []).append(row)
        for rows in map(np.array, patterns.values()):
            lacking = np.flatnonzero(unknown[rows[0]])
            known = np.flatnonzero(~unknown[rows[0], self.column])
            values = self._lent(traits[np.ix_(rows, known)], known, lacking)
            filled[np.ix_(rows, np.arange(COMPLETIONS), lacking)] = values
        return np.where(np.isnan(X)[:, None] & self.real_gaps, np.nan, filled)

    def _lent(self, ours: np.ndarray, known: np.ndarray, lacking: np.ndarray) -> np.ndarray:
        theirs = self.traits[:, known]
        donors = _nearest(ours, theirs, self.weights[known])
        penalty = (RIDGE * len(self.X) + len(known)) * np.eye(len(known))
        slopes = np.linalg.solve(
            self.among[np.ix_(known, known)] + penalty, self.towards[np.ix_(known, lacking)]
        )
        cells, counts = (donors[..., None], lacking), self.counts[lacking]
        scores = self.scores[cells] + (ours[:, None] - theirs[donors]) @ slopes
        places = np.minimum((ndtr(scores) * counts).astype(int), counts - 1)
        own = self.X[cells]
        return np.where(np.isnan(own) | self.unordered[lacking], own, self.sorted[places, lacking])

    def _seen(self, at: int) -> np.ndarray:
        return self.sorted[: self.counts[at], at]

    def _traits(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.column]
        gaps = np.isnan(values)
        traits = LEVEL_DISTANCE * np.where(np.isinf(self.level), gaps, values == self.level)
        for trait in np.flatnonzero(np.isnan(self.level)):
            seen, own = self._seen(self.column[trait]), values[:, trait]
            ranks = seen.searchsorted(own, "left") + seen.searchsorted(own, "right") + 1
            traits[:, trait] = np.where(gaps[:, trait], 0, ndtri(ranks / (2 * len(seen) + 2)))
        return np.round(traits * STEPS) / STEPS


def _nearest(ours: np.ndarray, theirs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, donors spaced evenly through its neighbours, who come in order of risk.

    The closest few would do for the mean, but their luck would pass for the patient's risk.
    """
    distance = theirs**2 @ weights - (2 * weights * ours) @ theirs.T
    last = min(max(int(NEAREST_SHARE * len(theirs)), FEWEST_NEAREST), len(theirs)) - 1
    near = distance <= np.partition(distance, last, axis=1)[:, [last]]
    sizes = near.sum(axis=1, keepdims=True)
    steps = (2 * np.arange(COMPLETIONS) + 1) * sizes // (2 * COMPLETIONS)
    return np.nonzero(near)[1][sizes.cumsum()[:, None] - sizes + steps]
