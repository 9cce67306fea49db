"""Ways to treat a rare outcome while training."""

from typing import Any

import numpy as np

from penux_bench import Imbalance, hookimpl

NEIGHBOURS = 5


def smote(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """SMOTE for numbers, SMOTE-N for categories, SMOTE-NC for a mix, and copies of a lone event."""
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
        Imbalance("smote", resample=smote, about="Synthetic rows bring the rarer class level"),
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
