"""Ways to treat a rare outcome while training."""

from typing import Any

import numpy as np

from penux_bench import Imbalance, hookimpl

NEIGHBOURS = 5


def smote(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each synthetic row starts from a real row of the rarer class, and keeps its categories.

    SMOTE-NC takes the neighbours' majority instead, which erases the rare flags that mark events.
    """
    rng, counts = np.random.default_rng(seed), np.bincount(y)
    real = np.flatnonzero(y == counts.argmin())
    starts = np.resize(rng.permutation(len(real)), np.ptp(counts))
    synthetic = X[real[starts]]
    if len(real) > 1 and not categorical.all():
        synthetic[:, ~categorical] = _interpolated(X[:, ~categorical], real, starts, rng)
    return np.vstack([X, synthetic]), np.append(y, y[real[starts]])


def _interpolated(
    numbers: np.ndarray, real: np.ndarray, starts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A point between each start and one of its nearest neighbours among the real rows."""
    from sklearn.neighbors import NearestNeighbors

    # Neighbours are found on a common scale, also for models that take raw values.
    rows, spread = numbers[real].astype(float), numbers.std(axis=0, dtype=float)
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(rows) - 1))
    near = search.fit(rows / np.where(spread > 0, spread, 1)).kneighbors(return_distance=False)
    ends = near[starts, rng.integers(near.shape[1], size=len(starts))]
    points = rows[starts] + rng.random((len(starts), 1)) * (rows[ends] - rows[starts])
    # A tree would know a score of 2.4 for a synthetic event. Scaling hides that a column is a
    # count or a score, but not that its values repeat.
    ordered = np.sort(numbers, axis=0).astype(float)
    repeating = (ordered[1:] == ordered[:-1]).mean(axis=0) >= 0.5
    for column in np.flatnonzero(repeating):
        values = np.unique(ordered[:, column])
        midpoints = (values[1:] + values[:-1]) / 2
        points[:, column] = values[np.searchsorted(midpoints, points[:, column])]
    return points


def smote_by_vote(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """SMOTE, SMOTE-N or SMOTE-NC. It serves only to refit models that were locked with it."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, RandomOverSampler

    neighbours = min(NEIGHBOURS, int(np.bincount(y).min()) - 1)
    settings = {"k_neighbors": neighbours, "random_state": seed}
    sampler: Any
    if neighbours < 1:
        sampler = RandomOverSampler(random_state=seed)
    elif categorical.all():
        sampler = SMOTEN(**settings)
    elif categorical.any():
        sampler = SMOTENC(np.flatnonzero(categorical).tolist(), **settings)
    else:
        sampler = SMOTE(**settings)
    # Neighbours are found on a common scale, also for models that take raw values.
    spread = X.std(axis=0, dtype=float)
    spread[categorical | (spread == 0)] = 1
    resampled, y = sampler.fit_resample(X / spread, y)
    return np.vstack([X, resampled[len(X) :] * spread]), y


def downsample(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    from imblearn.under_sampling import RandomUnderSampler

    return RandomUnderSampler(random_state=seed).fit_resample(X, y)


def downsampled_rows(y: np.ndarray, seed: int) -> np.ndarray:
    return downsample(np.arange(len(y))[:, None], y, np.array([True]), seed)[0].ravel()


def scale_pos_weight(y: np.ndarray) -> np.ndarray:
    return np.where(y == 1, (y == 0).sum() / y.sum(), 1.0)


@hookimpl
def register_imbalance() -> list[Imbalance]:
    return [
        Imbalance("none", about="Training rows as they are"),
        Imbalance(
            "smote",
            resample=smote,
            former_resamples=(smote_by_vote,),
            about="Synthetic rows bring the rarer class level: each keeps one real row's "
            "categories and flags, and its numbers lie towards a near neighbour's, with counts "
            "and scores rounded to observed values",
        ),
        Imbalance(
            "downsample",
            resample=downsample,
            rows=downsampled_rows,
            about="The commoner class is thinned to match",
        ),
        Imbalance(
            "scale_pos_weight",
            weigh=scale_pos_weight,
            about="Events weigh as much as non-events in total",
        ),
    ]
