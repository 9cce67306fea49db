"""Logistic regression on one score: the fit behind recalibration and calibration metrics."""

import numpy as np
from scipy.special import expit

_MOST_STEPS = 100
_MOST_HALVINGS = 60


def fit_logistic(
    y: np.ndarray, x: np.ndarray, slope: float | None = None
) -> tuple[float, float, np.ndarray]:
    """The intercept, slope and fitted risks that maximise the likelihood; `slope` fixes it.

    `y` may be fractional. Without that, the caller must rule out separation.
    """
    centre, share = float(x.mean()), float(y.mean())
    x = x - centre
    total, moment = y.sum(), (y * x).sum()

    def loss(a: float, b: float) -> tuple[float, np.ndarray]:
        log_odds = a + b * x
        risk = expit(log_odds)
        softplus = np.maximum(log_odds, 0) - np.log(np.maximum(risk, 1 - risk))
        return softplus.sum() - a * total - b * moment, risk

    a, b = float(np.log(share / (1 - share))), slope or 0.0
    current, risk = loss(a, b)
    for _ in range(_MOST_STEPS):
        weight = np.maximum(risk * (1 - risk), 1e-12)
        mass = weight.sum()
        # Newton's two equations come apart once x is centred on its weighted mean.
        pivot = (weight * x).sum() / mass
        residual, away = y - risk, x - pivot
        pull_a, pull_b = residual.sum(), (residual * away).sum()
        step_b = pull_b / (weight * away * away).sum() if slope is None else 0.0
        step_a = pull_a / mass - pivot * step_b
        if pull_a**2 / mass + pull_b * step_b < 1e-15:
            break
        for _ in range(_MOST_HALVINGS):
            tried, risk = loss(a + step_a, b + step_b)
            if tried <= current + 1e-12 * len(x):
                break
            step_a, step_b = step_a / 2, step_b / 2
        a, b, current = a + step_a, b + step_b, tried
    return float(a - b * centre), float(b), risk
