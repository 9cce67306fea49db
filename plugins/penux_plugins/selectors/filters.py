"""Selectors that score every column, then keep the significant or the best."""

import math

import numpy as np

from penux_bench import Selection

QUARTILES = (0.25, 0.5, 0.75)
MOST_RELIEF_ROWS = 1000
MOST_SHAP_ROWS = 2000


def _best(score: np.ndarray, keep: float) -> Selection:
    """`keep` is a count or, below 1, a share of the columns."""
    count = math.ceil(keep * len(score) if keep < 1 else keep)
    return Selection(np.isin(np.arange(len(score)), np.argsort(-score, kind="stable")[:count]))


def univariate(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, alpha: float
) -> Selection:
    from penux_bench import group_tests

    return Selection(group_tests(X[y == 1], X[y == 0], near=alpha).p < alpha)


def rank_sum(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, alpha: float
) -> Selection:
    from penux_bench import rank_sum_p

    return Selection(rank_sum_p(X[y == 1], X[y == 0]) < alpha)


def chi_squared(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, keep: float
) -> Selection:
    from penux_bench import chi_squared_p

    two_valued = ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)
    quarter = sum(cut < X for cut in np.quantile(X, QUARTILES, axis=0))
    bins = np.where(two_valued, X.max(axis=0) == X, quarter)
    counts = [[(bins[y == side] == b).sum(axis=0) for side in (1, 0)] for b in range(4)]
    return _best(-chi_squared_p(np.moveaxis(np.array(counts), -1, 0)), keep)


def relief(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, keep: float, neighbours: int
) -> Selection:
    """ReliefF. Both outcomes count equally, and a patient's other rows are no neighbours."""
    from scipy.spatial.distance import cdist

    rng = np.random.default_rng(seed)
    sides = [rng.permutation(np.flatnonzero(y == side))[:MOST_RELIEF_ROWS] for side in (0, 1)]
    scaled = X / np.ptp(X, axis=0)
    score = np.zeros(X.shape[1])
    for rows in sides:
        for others in sides:
            distance = cdist(scaled[rows], scaled[others], "cityblock")
            distance[patient[rows, None] == patient[others]] = np.inf
            nearest = np.argsort(distance, axis=1, kind="stable")[:, :neighbours]
            gap = np.mean([np.abs(scaled[rows] - scaled[others[n]]).mean(0) for n in nearest.T], 0)
            score += -gap if others is rows else gap
    return _best(score, keep)


def logistic(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, keep: float, C: float
) -> Selection:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    return _best(np.abs(LogisticRegression(C=C, max_iter=1000).fit(scale(X), y).coef_[0]), keep)


def top_shap(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, keep: float
) -> Selection:
    from lightgbm import Dataset, train

    shape = {"num_leaves": 6, "min_data_in_leaf": 5, "feature_fraction": 0.3, "lambda_l2": 5}
    fixed = {"max_bin": 32, "force_col_wise": True, "num_threads": 1, "verbose": -1, "seed": seed}
    trees = train({"objective": "binary", "learning_rate": 0.05} | shape | fixed, Dataset(X, y))
    rows = np.random.default_rng(seed).permutation(len(y))[:MOST_SHAP_ROWS]
    values = np.asarray(trees.predict(X[rows], pred_contrib=True, num_threads=1))
    return _best(np.abs(values[:, :-1]).mean(axis=0), keep)
