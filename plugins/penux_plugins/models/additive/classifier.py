"""Logistic regression in which each number may have a smooth curve."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from penux_bench import Curve, Formula
from penux_plugins.models.additive.splines import Splines, knots_of
from penux_plugins.models.evidence import by_evidence

# The prior's variance of a column's bends, as a share of its straight term's.
BEND = 0.4
MOST_CURVES = 30
# In a yes/no column's SDs. It lets a rare finding's coefficient be somewhat larger, not huge.
RARITY = 0.3
EVENTS_FOR_MORE_KNOTS = 300


class Additive(ClassifierMixin, BaseEstimator):
    """`shrinkage` multiplies the penalties that the evidence gives."""

    def __init__(self, shrinkage: float = 2.0, knots: int | None = None) -> None:
        self.shrinkage, self.knots = shrinkage, knots

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.slopes_ = self.fit_path(X, y, sample_weight, [self.shrinkage])[0]
        return self

    def fit_path(
        self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, shrinkages: Sequence[float]
    ) -> np.ndarray:
        """The terms' slopes under each shrinkage, after the intercept."""
        if self.knots is not None and not 3 <= self.knots <= 12:
            raise ValueError(f"knots must be from 3 to 12, not {self.knots}")
        X, self.classes_ = np.asarray(X, float), np.array([0, 1])
        weights = np.ones(len(y)) if weights is None else weights / weights.mean()
        low, high = X.min(axis=0), X.max(axis=0)
        self.centre_, self.spread_ = X.mean(axis=0), np.where(high > low, X.std(axis=0), 1)
        standard = self._standard(X)
        self.splines_ = self._most_telling(standard, y, weights)
        yes_no = ((low == X) | (high == X)).all(axis=0) & (high > low)
        prior = np.ones(len(low))
        prior[yes_no] = (2 * self.spread_[yes_no] / (high - low)[yes_no]) ** (2 - 2 * RARITY)
        prior = np.append(prior, np.full(np.prod(self.splines_.bends.shape[:2]), BEND))
        fit = by_evidence(self._terms(standard), prior, y, weights)
        return np.array([fit.tightened(shrinkage) for shrinkage in shrinkages])

    def _most_telling(self, standard: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Splines:
        count = self.knots or (6 if np.bincount(y).min() > EVENTS_FOR_MORE_KNOTS else 4)
        every = Splines.learn(standard, *knots_of(standard, count))
        if len(every.columns) <= MOST_CURVES:
            return every
        surprise = weights * (y - np.average(y, weights=weights))
        straight = (surprise @ standard)[every.columns] ** 2
        strength = BEND * straight + ((every.values(standard) @ surprise) ** 2).sum(axis=1)
        best = np.sort(np.argsort(-strength, kind="stable")[:MOST_CURVES])
        return Splines(every.columns[best], every.knots[best], every.bends[best])

    def _standard(self, X: np.ndarray) -> np.ndarray:
        return (np.asarray(X, float) - self.centre_) / self.spread_

    def _terms(self, standard: np.ndarray) -> np.ndarray:
        return np.hstack([standard, self.splines_.values(standard).reshape(-1, len(standard)).T])

    def risks(self, X: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """One row for each row of slopes."""
        return expit(slopes[:, :1] + slopes[:, 1:] @ self._terms(self._standard(X)).T)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = self.risks(X, self.slopes_[None])[0]
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _own_slopes(self) -> tuple[np.ndarray, np.ndarray]:
        straight, bent = np.split(self.slopes_[1:], [len(self.centre_)])
        return straight, bent.reshape(self.splines_.bends.shape[:2])[:, None]

    def parts(self, X: np.ndarray) -> np.ndarray:
        """What each column adds to each row's log-odds."""
        standard, (straight, bent) = self._standard(X), self._own_slopes()
        parts = standard * straight
        parts[:, self.splines_.columns] += (bent @ self.splines_.values(standard))[:, 0].T
        return parts

    def formula(self) -> Formula:
        splines, (straight, bent) = self.splines_, self._own_slopes()
        weights, curves = straight / self.spread_, []
        intercept = self.slopes_[0] - weights @ self.centre_
        polynomials = splines.polynomials(bent @ splines.bends)[:, 0]
        for column, knots, pieces in zip(splines.columns, splines.knots, polynomials, strict=True):
            centre, spread = self.centre_[column], self.spread_[column]
            pieces = pieces @ _powers_of(Polynomial([-centre / spread, 1 / spread]))
            pieces[:, 1] += weights[column]
            weights[column] = 0
            curves.append(Curve(int(column), centre + spread * knots, pieces))
        return Formula(intercept=float(intercept), weights=weights, curves=tuple(curves))


def _powers_of(line: Polynomial) -> np.ndarray:
    return np.array([np.pad((line**power).coef, (0, 3 - power)) for power in range(4)])
