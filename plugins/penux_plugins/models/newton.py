"""The elastic net, solved to the end. saga stops early, at times with the wrong intercept."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from penux_plugins.penalised import MOST_STEPS, SETTLED, PenalisedLogistic

Lines = Iterator[tuple[np.ndarray, float]]
"""The coefficients and the intercept at each penalty."""


class NewtonLogistic(ClassifierMixin, BaseEstimator):
    """`C` and `l1_ratio` mean what they do in scikit-learn's LogisticRegression."""

    def __init__(
        self, C: float = 1.0, l1_ratio: float = 0, tol: float = SETTLED, max_iter: int = MOST_STEPS
    ) -> None:
        self.C, self.l1_ratio, self.tol, self.max_iter = C, l1_ratio, tol, max_iter

    def lines(
        self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, Cs: Sequence[float]
    ) -> Lines:
        if not (0 <= self.l1_ratio <= 1 and min(Cs) > 0):
            raise ValueError("C must be above 0, and l1_ratio from 0 to 1")
        solver = PenalisedLogistic(X.T, y, weights, self.tol, self.max_iter)
        for C in Cs:
            penalty = 1 / (C * (len(y) if weights is None else weights.sum()))
            slopes = solver.fit(self.l1_ratio * penalty, (1 - self.l1_ratio) * penalty)
            yield slopes, solver.intercept

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        slopes, intercept = next(self.lines(X, y, sample_weight, [self.C]))
        self.coef_, self.intercept_ = slopes[None], np.array([intercept])
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = expit(X @ self.coef_[0] + self.intercept_[0])
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)
