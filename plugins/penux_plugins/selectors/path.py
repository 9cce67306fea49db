"""The logistic LASSO along a falling penalty, as glmnet defines it."""

from dataclasses import dataclass

import numpy as np

from penux_plugins.penalised import PenalisedLogistic

PENALTIES = 40
SMALLEST_PENALTY = 0.01
# The curve is followed this far past its minimum, unless it stays within two standard errors.
PATIENCE = 6


class Lasso(PenalisedLogistic):
    """Standardises its rows, so `fit` gives the coefficients of the standardised columns."""

    def __init__(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray | None = None) -> None:
        rows = np.flatnonzero(np.ones(len(y)) if counts is None else counts)
        super().__init__(X[rows].T, y[rows], None if counts is None else counts[rows])
        self.centre = self.columns @ self.share
        self.columns -= self.centre[:, None]
        spread = np.sqrt(np.square(self.columns) @ self.share)
        self.spread = np.where(spread > 1e-9 * np.abs(self.centre), spread, np.inf)
        self.columns /= self.spread[:, None]

    def penalties(self) -> np.ndarray:
        """From just above the penalty at which the first column enters."""
        first = np.abs(self.columns @ (self.share * self.y)).max()
        return 1.01 * max(first, 1e-9) * np.geomspace(1, SMALLEST_PENALTY, PENALTIES)

    def deviance(self, X: np.ndarray, y: np.ndarray) -> float:
        used = np.flatnonzero(self.weights)
        scaled = (X[:, used] - self.centre[used]) / self.spread[used]
        margin = np.clip(self.intercept + scaled @ self.weights[used], -11.5, 11.5)
        return float(2 * np.mean(np.logaddexp(0, margin) - y * margin))


@dataclass(frozen=True)
class Curve:
    """Cross-validated deviance along the penalties, with its standard error."""

    penalties: np.ndarray
    deviance: np.ndarray
    error: np.ndarray

    @property
    def minimum(self) -> int:
        return int(self.deviance.argmin())

    @property
    def one_standard_error(self) -> int:
        return int(np.argmax(self.deviance <= (self.deviance + self.error)[self.minimum]))


def cross_validate(X: np.ndarray, y: np.ndarray, fold: np.ndarray, penalties: np.ndarray) -> Curve:
    tests = [fold == k for k in np.unique(fold)]
    if len(tests) < 2:
        raise ValueError("the LASSO needs at least 2 folds")
    fits = [(Lasso(X[~test], y[~test]), X[test], y[test]) for test in tests]
    sizes = np.sum(tests, axis=1)
    means: list[float] = []
    errors: list[float] = []
    for penalty in penalties:
        scores = np.empty(len(fits))
        for k, (lasso, X_test, y_test) in enumerate(fits):
            lasso.fit(penalty)
            scores[k] = lasso.deviance(X_test, y_test)
        means.append(np.average(scores, weights=sizes))
        errors.append(
            np.sqrt(np.average((scores - means[-1]) ** 2, weights=sizes) / (len(fits) - 1))
        )
        best = int(np.argmin(means))
        if len(means) > best + PATIENCE and means[-1] > means[best] + 2 * errors[best]:
            break
    return Curve(penalties[: len(means)], np.array(means), np.array(errors))
