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


def softened(event: np.ndarray, weight: float = 1.0) -> np.ndarray:
    """Platt's targets, which no score can separate. Each entry counts for `weight` rows."""
    events, others = weight * event.sum(), weight * (~event).sum()
    return np.where(event, (events + 1) / (events + 2), 1 / (others + 2))


def fit_design(y: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and fitted risks for several terms, one in each row, the first a constant."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = weights @ terms
        risk = expit(log_odds)
        softplus = np.maximum(log_odds, 0) - np.log(np.maximum(risk, 1 - risk))
        return softplus.sum() - log_odds @ y, risk

    weights = np.zeros(len(terms))
    weights[0] = np.log(y.mean() / (1 - y.mean()))
    current, risk = loss(weights)
    for _ in range(_MOST_STEPS):
        pull = terms @ (y - risk)
        step = np.linalg.solve((terms * np.maximum(risk * (1 - risk), 1e-12)) @ terms.T, pull)
        if pull @ step < 1e-10:
            break
        for _ in range(_MOST_HALVINGS):
            tried, risk = loss(weights + step)
            if tried <= current + 1e-12 * len(y):
                break
            step /= 2
        weights, current = weights + step, tried
    return weights, risk
