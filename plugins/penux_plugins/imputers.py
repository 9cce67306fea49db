"""Ways to fill the gaps in numeric columns."""

from operator import attrgetter
from typing import Self

import numpy as np

from penux_bench import Filling, Imputer, hookimpl
from penux_plugins.chained import INPUTS, ROUNDS, chained

NEIGHBOURS = 5
MOST_DONORS = 5000


class Median:
    """scikit-learn's SimpleImputer sorts a masked array, which takes several times as long."""

    def fit(self, X: np.ndarray) -> Self:
        ordered = np.sort(X.T, axis=1)
        known, columns = (~np.isnan(ordered)).sum(axis=1), np.arange(X.shape[1])
        self.medians_ = (ordered[columns, (known - 1) // 2] + ordered[columns, known // 2]) / 2
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), self.medians_, X)


class Neighbours:
    """Distances are taken on standardised columns, so that no unit dominates them."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: np.ndarray) -> Self:
        from sklearn.impute import KNNImputer
        from sklearn.preprocessing import StandardScaler

        donors = np.random.default_rng(self.seed).permutation(len(X))[:MOST_DONORS]
        self.scaler_ = StandardScaler().fit(X)
        self.imputer_ = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
        self.imputer_.fit(self.scaler_.transform(X[donors]))
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        filled = self.scaler_.inverse_transform(self.imputer_.transform(self.scaler_.transform(X)))
        return np.where(np.isnan(X), filled, X)


class Iterative:
    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: np.ndarray) -> Self:
        self.filling_ = chained(X, Median().fit(X).medians_, self.seed)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.filling_.transform(X)


def medians_of(fitted: Median) -> Filling:
    return Filling(fitted.medians_)


def median(seed: int) -> Median:
    return Median()


@hookimpl
def register_imputers() -> list[Imputer]:
    return [
        Imputer(
            "median",
            median,
            indicators=True,
            filling=medians_of,
            about="The training median, with a missing indicator",
        ),
        Imputer("knn", Neighbours, about=f"The mean of the {NEIGHBOURS} nearest training rows"),
        Imputer(
            "iterative",
            Iterative,
            filling=attrgetter("filling_"),
            about=f"{ROUNDS} rounds of chained ridge regressions, each on up to {INPUTS} related "
            "numeric predictors and never on the outcome",
        ),
        # The median serves only later, when a locked model meets a row with a gap.
        Imputer(
            "complete_cases",
            median,
            complete_cases=True,
            filling=medians_of,
            about="Rows with a gap are left out",
        ),
    ]
