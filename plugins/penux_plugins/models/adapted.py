"""scikit-learn classifiers, adjusted to cohorts of any size."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from penux_plugins.models.sampling import draw_by_class

# The kernel grows with the square of the rows.
MOST_PER_CLASS = 1500
ROWS_AT_ONCE = 2000


class KernelMachine(ClassifierMixin, BaseEstimator):
    """Gives scores only: core calibrates them, so libsvm's five extra fits are not needed.

    `width` is relative to the data's spread. `gamma`, if given, replaces it. With a rare outcome,
    the plain hinge loss is least for a flat score, and leaves noise whose scale no calibrator can
    foresee. `squared` avoids that.
    """

    def __init__(
        self,
        C: float = 1.0,
        width: float = 1.0,
        gamma: float | None = None,
        squared: bool = False,
        most_per_class: int = MOST_PER_CLASS,
    ) -> None:
        self.C, self.width, self.gamma, self.squared = C, width, gamma, squared
        self.most_per_class = most_per_class

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        rows, weights = draw_by_class(
            y, sample_weight, 1, self.most_per_class, np.random.default_rng(0)
        )
        X = np.asarray(X[rows], float)
        self.gamma_ = self.gamma or 1 / (self.width * (X.var(axis=0).sum() or 1))
        # One matrix product is several times quicker than libsvm's own kernel loop.
        kernel = rbf_kernel(X, gamma=self.gamma_)
        if self.squared:
            # A squared hinge is a hard margin, on a kernel with a raised diagonal.
            kernel[np.diag_indices(len(X))] += 0.5 / (self.C * (1 if weights is None else weights))
            machine = SVC(C=1e6, kernel="precomputed", tol=1e-2).fit(kernel, y[rows])
        else:
            machine = SVC(C=self.C, kernel="precomputed").fit(kernel, y[rows], weights)
        self.classes_, self.vectors_ = machine.classes_, X[machine.support_]
        self.dual_coef_, self.intercept_ = machine.dual_coef_[0], machine.intercept_[0]
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        parts = np.array_split(np.asarray(X, float), -(-len(X) // ROWS_AT_ONCE))
        scores = [rbf_kernel(part, self.vectors_, self.gamma_) @ self.dual_coef_ for part in parts]
        return np.concatenate(scores) + self.intercept_

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


class Neighbours(ClassifierMixin, BaseEstimator):
    """Never asks for more neighbours than half the training rows."""

    def __init__(self, n_neighbors: int = 5, weights: str = "uniform", p: float = 2) -> None:
        self.n_neighbors, self.weights, self.p = n_neighbors, weights, p

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, self.y_ = np.array([0, 1]), np.asarray(y)
        self.index_ = NearestNeighbors(algorithm="brute", p=self.p).fit(np.asarray(X, float))
        return self

    def risks(self, X: np.ndarray, counts: Sequence[int]) -> np.ndarray:
        """One row for each number of neighbours, up to `n_neighbors`."""
        most = max(1, min(self.n_neighbors, len(self.y_) // 2))
        distance, nearest = self.index_.kneighbors(np.asarray(X, float), most)
        # The offset keeps an identical row, common with coarse columns, from taking every vote.
        weights = 1 / (distance + 0.1) if self.weights == "distance" else np.ones_like(distance)
        running = np.cumsum(weights * self.y_[nearest], axis=1) / np.cumsum(weights, axis=1)
        return running[:, np.minimum(counts, most) - 1].T

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = self.risks(X, [self.n_neighbors])[0]
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Gives log-odds: with many columns its probabilities round to 0 or 1, and tie."""

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.bayes_ = GaussianNB(var_smoothing=self.var_smoothing).fit(X, y, sample_weight)
        self.classes_ = self.bayes_.classes_
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return np.diff(self.bayes_.predict_joint_log_proba(np.asarray(X, float)))[:, 0]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.bayes_.predict(X)
