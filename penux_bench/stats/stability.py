"""How far a risk would move over development samples, from a few refits on random halves.

What is estimated on a random half varies as much as the whole's estimate does between samples.
Arrays of refits' risks are refits by rows, with NaN where the refit trained on the row.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from penux_bench.stats.logistic import fit_logistic, softened

PERCENTILES = (10, 25, 75, 90)
ENDS = [f"risk_p{level}" for level in PERCENTILES]
# A few refits give a noisy variance for one patient. That of all patients counts as this many more.
BORROWED_REFITS = 8
# A half's own noise flattens its calibration slope, and the whole's slope is steeper by as much.
# Where halves agree less than this, the model is erratic, as a lone tree is, and so is the whole's.
LEAST_AGREEMENT = 0.8
# Refits repeat neither tuning nor blending. Over real samples, those add about this much variance.
FOR_CHOICES = 1.25
FLAT = 1e-9
# A tree's risk of exactly 0 or 1 has no log-odds, and is not as sure as that.
FOR_CERTAINTY = 0.001
NORMAL_STEPS = ndtri((np.arange(40) + 0.5) / 40)


def _log_odds(risk: np.ndarray) -> np.ndarray:
    doubted = np.select([risk == 0, risk == 1], [FOR_CERTAINTY, 1 - FOR_CERTAINTY], risk)
    return logit(doubted.clip(1e-12, 1 - 1e-12))


def _moments(values: np.ndarray, axis: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The count, mean and sum of squares of what is not NaN. Nothing has a mean of 0."""
    count = (~np.isnan(values)).sum(axis)
    mean = np.nansum(values, axis) / count.clip(1)
    return count, mean, np.nansum((values - np.expand_dims(mean, axis)) ** 2, axis)


def _line(y: np.ndarray, score: np.ndarray, patient: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope that recalibrates a score, and the covariance of the intercept and the slope."""
    varies = bool(score.std() > FLAT)
    _, slope, risk = fit_logistic(softened(y == 1), score, None if varies else 0.0)
    design = np.array([np.ones(len(y)), score * varies])
    patient = np.unique(patient, return_inverse=True)[1]
    inverse = np.linalg.pinv(design * risk * (1 - risk) @ design.T)
    pulls = inverse @ [np.bincount(patient, part) for part in design * (y - risk)]
    return slope, pulls @ pulls.T


@dataclass(frozen=True)
class Stability:
    """What the refits' risks for the development patients whom they left out have shown."""

    shift: np.ndarray
    stretch: np.ndarray
    """These two put each refit's log-odds on a scale that all share."""
    pooled: float
    """The variance between refits on that scale, over all patients."""
    slope: float = 1.0
    """From that scale to the log-odds of a calibrated risk."""
    covariance: np.ndarray | None = None
    """Of the calibration's own intercept and slope."""

    @classmethod
    def of(cls, risks: np.ndarray, y: np.ndarray, patient: np.ndarray, calibrated: bool) -> Self:
        """A half's model is more or less shrunk than the whole's. If the model is `calibrated`,
        that would be undone, and the calibration would vary in its place."""
        odds, shift, stretch = _log_odds(risks), np.zeros(len(risks)), np.ones(len(risks))
        scored = ~np.isnan(odds)
        if calibrated:
            _, mean, own = _moments(odds, 1)
            _, centre, shared = _moments(np.where(scored, _moments(odds)[1], np.nan), 1)
            stretch = np.sqrt(shared / np.where(own > FLAT, own, np.inf))
            shift = centre - stretch * mean
        score = shift[:, None] + stretch[:, None] * odds
        count, _, squares = _moments(score)
        pooled = squares.sum() / max((count - 1).clip(0).sum(), 1)
        if not calibrated:
            return cls(shift, stretch, pooled)
        rows = np.nonzero(scored)[1]
        slope, covariance = _line(y[rows], score[scored], patient[rows])
        agreement = 1 - pooled / max(score[scored].var(), FLAT)
        return cls(shift, stretch, pooled, slope / max(agreement, LEAST_AGREEMENT), covariance)

    def spread(self, risks: np.ndarray) -> np.ndarray:
        """The standard deviation of each row's log-odds. Some refit must have scored each."""
        odds = self.shift[:, None] + self.stretch[:, None] * _log_odds(risks)
        count, score, squares = _moments(odds)
        own = (squares + BORROWED_REFITS * self.pooled) / (count - 1 + BORROWED_REFITS)
        variance = self.slope**2 * own
        if self.covariance is not None:
            design = np.array([np.ones(len(score)), score])
            variance += (self.covariance @ design * design).sum(axis=0).clip(0)
        return np.sqrt(FOR_CHOICES * variance)


def ends(risk: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Rows by `PERCENTILES` of a normal curve around the log-odds of each risk."""
    steps = ndtri(np.divide(PERCENTILES, 100))
    return expit(_log_odds(risk)[:, None] + spread[:, None] * steps)


def mixed_ends(risks: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """As `ends`, where each row has several risks that are equally likely."""
    odds = _log_odds(risks)[..., None] + spread[:, None, None] * NORMAL_STEPS
    return expit(np.percentile(odds.reshape(len(risks), -1), PERCENTILES, axis=1).T)


def flips(risk: np.ndarray, spread: np.ndarray, threshold: float) -> np.ndarray:
    """The chance that each risk would fall on the threshold's other side."""
    if not 0 < threshold <= 1:
        return np.zeros(len(risk))
    distance = np.abs(_log_odds(risk) - _log_odds(np.array(threshold)))
    return np.where(spread > FLAT, ndtr(-distance / spread.clip(FLAT)), 0)
