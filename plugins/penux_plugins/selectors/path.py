"""The logistic LASSO along a falling penalty, as glmnet defines it.

scikit-learn's own L1 logistic solvers are slow on wide tables or cannot start from the last
solution. Its least-squares LASSO can, so each Newton step is handed to that.
"""

from dataclasses import dataclass

import numpy as np

PENALTIES = 40
SMALLEST_PENALTY = 0.01
MOST_STEPS = 30
MOST_NEWCOMERS = 25
# A Newton step this small leaves an error of about its square.
SETTLED = 3e-5
# The curve is followed this far past its minimum, unless it stays within two standard errors.
PATIENCE = 6


class Lasso:
    """Standardises its rows, and starts each fit from the one before."""

    def __init__(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray | None = None) -> None:
        rows = np.flatnonzero(np.ones(len(y)) if counts is None else counts)
        self.share = np.ones(len(y)) if counts is None else counts[rows].astype(float)
        self.share /= self.share.sum()
        self.y, columns = y[rows], np.ascontiguousarray(X[rows].T)
        self.centre = columns @ self.share
        columns -= self.centre[:, None]
        spread = np.sqrt(np.square(columns) @ self.share)
        self.spread = np.where(spread > 1e-9 * np.abs(self.centre), spread, np.inf)
        self.columns = np.divide(columns, self.spread[:, None], out=columns)
        prevalence = np.clip(self.y @ self.share, 1e-6, 1 - 1e-6)
        self.intercept = float(np.log(prevalence / (1 - prevalence)))
        self.weights = np.zeros(len(columns))
        self.margin = np.full(len(rows), self.intercept)

    def penalties(self) -> np.ndarray:
        """From just above the penalty at which the first column enters."""
        first = np.abs(self.columns @ (self.share * self.y)).max()
        return 1.01 * max(first, 1e-9) * np.geomspace(1, SMALLEST_PENALTY, PENALTIES)

    def fit(self, penalty: float) -> np.ndarray:
        """The coefficients of the standardised columns."""
        from sklearn import config_context

        moved = np.inf
        for _ in range(MOST_STEPS):
            risk = 1 / (1 + np.exp(-self.margin.clip(-30, 30)))
            pull = np.abs(self.columns @ (self.share * (self.y - risk)))
            waiting = np.flatnonzero((pull > penalty * (1 + 1e-4)) & (self.weights == 0))
            if moved < SETTLED and (not len(waiting) or moved < SETTLED**2):
                break
            entering = waiting[np.argsort(-pull[waiting], kind="stable")[:MOST_NEWCOMERS]]
            working = np.sort(np.concatenate([np.flatnonzero(self.weights), entering]))
            with config_context(skip_parameter_validation=True):
                moved = self._step(working, risk, penalty)
        return self.weights.copy()

    def _step(self, working: np.ndarray, risk: np.ndarray, penalty: float) -> float:
        from sklearn.linear_model import enet_path

        variance = np.maximum(risk * (1 - risk), 1e-4)
        mass, response = self.share * variance, self.margin + (self.y - risk) / variance
        columns, root = self.columns[working], np.sqrt(mass)
        centre, level = columns @ mass / mass.sum(), response @ mass / mass.sum()
        if len(working):
            design, target = (columns - centre[:, None]) * root, (response - level) * root
            self.weights[working] = enet_path(
                design.T,
                target,
                l1_ratio=1.0,
                alphas=np.array([penalty / len(target)]),
                precompute=design @ design.T,
                Xy=design @ target,
                coef_init=self.weights[working],
                check_input=False,
                tol=1e-6,
                max_iter=300,
            )[1][:, 0]
        self.intercept = level - centre @ self.weights[working]
        before, self.margin = self.margin, self.intercept + self.weights[working] @ columns
        return float(mass @ np.square(self.margin - before))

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
