"""Platt scaling that never changes the order of patients."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from penux_bench.stats.logistic import fit_logistic

# Log-odds per standard deviation. A score that is noise gets nearly the prevalence, in its order.
LEAST_SLOPE = 0.01
# Past these log-odds the scale is compressed, or extreme scores would all round to a risk of 1.
TAIL = 12.0


@dataclass(frozen=True)
class Calibrator:
    slope: float
    intercept: float

    def __call__(self, score: np.ndarray) -> np.ndarray:
        log_odds = self.slope * np.asarray(score, dtype=float) + self.intercept
        body = np.clip(log_odds, -TAIL, TAIL)
        return expit(body + np.arcsinh(np.arcsinh(log_odds - body)))


def fit_calibrator(y: np.ndarray, score: np.ndarray) -> Calibrator:
    """Fit risk = sigmoid(slope x score + intercept), with a positive slope."""
    score = np.asarray(score, dtype=float)
    events = np.count_nonzero(y)
    # Platt's targets stop short of 0 and 1, which keeps the fit finite under separation.
    target = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
    size = float(np.abs(score).max()) or 1.0
    unit = score / size
    varies = unit.std() > 1e-14
    scale = float(unit.std()) * size if varies else max(size, 1.0)
    standard = score / scale
    intercept, slope, _ = fit_logistic(target, standard, None if varies else LEAST_SLOPE)
    if slope < LEAST_SLOPE:
        intercept, slope, _ = fit_logistic(target, standard, LEAST_SLOPE)
    return Calibrator(slope / scale, intercept)
