"""Fit a smooth model, keep its most useful predictors, and round their curves into points."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin

from penux_bench import Curve, Formula, fit_logistic
from penux_plugins.models.evidence import by_evidence
from penux_plugins.models.points.bands import FEWEST_ROWS, best_bands
from penux_plugins.models.points.smooth import narrowed, terms_of

MOST_ROWS_OF_A_CLASS = 10_000
# A cut must explain this share of the variance of the smooth log-odds.
CUT_PRICE = 0.0025
# The strongest predictor is worth the fewest of these points that lose under 1% of the best fit.
TOP_POINTS = np.arange(3, 9.01, 0.25)
CLOSE_ENOUGH = 0.99


@dataclass(frozen=True)
class Steps:
    """What each band of a column adds. The most typical band adds 0."""

    column: int
    cuts: np.ndarray
    heights: np.ndarray

    def band(self, X: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cuts, X[:, self.column].astype(self.cuts.dtype), "right")

    def rounded(self, unit: float) -> "Steps":
        """In whole units, without the cuts that then change nothing."""
        whole = np.rint(self.heights / unit).astype(int)
        changes = np.diff(whole) != 0
        return Steps(self.column, self.cuts[changes], whole[np.append(True, changes)])


class Scorecard(ClassifierMixin, BaseEstimator):
    """The log-odds are `intercept_` plus `point_` times a row's total."""

    def __init__(self, most_predictors: int = 8, random_state: int = 0) -> None:
        self.most_predictors, self.random_state = most_predictors, random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        sources: np.ndarray | None = None,
    ) -> Self:
        if not (isinstance(self.most_predictors, int | np.integer) and self.most_predictors > 0):
            raise ValueError("most_predictors must be a whole number, 1 or more")
        sources = np.arange(X.shape[1]) if sources is None else sources
        rows, weights = _sample(y, sample_weight, self.random_state)
        X, y = X[rows].astype(np.float32), y[rows]
        self.classes_ = np.array([0, 1])
        self.steps_: list[Steps] = []
        self.intercept_, self.point_ = float(logit(np.average(y, weights=weights))), 1.0
        if not len(usable := _usable(X, sources)):
            return self
        terms = terms_of(X[:, usable]).strongest(y, weights)
        column = usable[terms.column]
        smooth = by_evidence(terms.values, terms.prior, y, weights)
        slopes, log_odds = smooth.slopes[1:], smooth.design @ smooth.slopes
        risk = expit(log_odds)
        # An error in the log-odds matters least where the outcome is least in doubt.
        stake = weights * risk * (1 - risk)
        stake /= stake.sum()
        slopes = narrowed(terms.values, slopes, sources[column], stake, self.most_predictors)
        target = terms.values @ slopes
        target -= stake @ target
        steps = []
        for each in np.unique(column[slopes != 0]):
            curve = terms.values[:, column == each] @ slopes[column == each]
            cuts, heights = best_bands(X[:, each], curve, stake, CUT_PRICE * stake @ target**2)
            if len(cuts):
                found = Steps(int(each), cuts, heights)
                typical = np.bincount(found.band(X)).argmax()
                steps.append(replace(found, heights=heights - heights[typical]))
        if steps:
            unit = _unit(steps, sources, X, target, stake)
            self.steps_ = [each for found in steps if len((each := found.rounded(unit)).cuts)]
            # To the smooth model's risks, not the outcomes, which keeps its shrinkage.
            self.intercept_, self.point_, _ = fit_logistic(risk, self._total(X))
        return self

    def points(self, X: np.ndarray) -> np.ndarray:
        """In the shape of X."""
        points = np.zeros(X.shape)
        for steps in self.steps_:
            points[:, steps.column] = steps.heights[steps.band(X)]
        return points

    def _total(self, X: np.ndarray) -> np.ndarray:
        return sum((each.heights[each.band(X)] for each in self.steps_), np.zeros(len(X)))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = expit(self.intercept_ + self.point_ * self._total(X))
        return np.column_stack([1 - risk, risk])

    def formula(self) -> Formula:
        curves = tuple(
            Curve(each.column, each.cuts.astype(float), self.point_ * each.heights[:, None])
            for each in self.steps_
        )
        return Formula(intercept=self.intercept_, curves=curves, point=self.point_)


def _sample(y: np.ndarray, given: np.ndarray | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A bounded number of rows, with weights that add up to the effective size of them all."""
    weights = np.ones(len(y)) if given is None else given * given.sum() / (given @ given)
    rng, kept = np.random.default_rng(seed), weights > 0
    for rows in (np.flatnonzero(y == outcome) for outcome in (0, 1)):
        if len(rows) > MOST_ROWS_OF_A_CLASS:
            kept[rng.permutation(rows)[MOST_ROWS_OF_A_CLASS:]] = False
            weights[rows] *= len(rows) / MOST_ROWS_OF_A_CLASS
    return np.flatnonzero(kept), weights[kept]


def _usable(X: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """The columns that can be cut, less each category's commonest level.

    So a level that is rare or new scores as the commonest does.
    """
    ordered = np.sort(X, axis=0)
    usable = ordered[min(FEWEST_ROWS, len(X)) - 1] < ordered[-min(FEWEST_ROWS, len(X))]
    names, widths = np.unique(sources, return_counts=True)
    for name in names[widths > 2]:
        levels = np.flatnonzero(sources == name)
        usable[levels[X[:, levels].sum(axis=0).argmax()]] = False
    return np.flatnonzero(usable)


def _unit(
    steps: list[Steps], sources: np.ndarray, X: np.ndarray, target: np.ndarray, stake: np.ndarray
) -> float:
    """The log-odds that become one point."""
    heights = np.concatenate([each.heights for each in steps])
    source = np.concatenate([np.full(len(each.heights), sources[each.column]) for each in steps])
    units = max(np.ptp(heights[source == name]) for name in set(source)) / TOP_POINTS
    totals = np.sum([np.rint(each.heights[:, None] / units)[each.band(X)] for each in steps], 0)
    totals -= stake @ totals
    fit = ((stake * target) @ totals) ** 2 / (stake @ totals**2)
    return float(units[np.argmax(fit >= CLOSE_ENOUGH * fit.max())])
