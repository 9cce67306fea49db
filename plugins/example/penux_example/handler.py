"""Adds the imbalance handler `oversample`, which repeats events until they match the others."""

import numpy as np

from penux_bench import Imbalance, hookimpl


def oversample(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    rare, common = sorted((np.flatnonzero(y == label) for label in (0, 1)), key=len)
    copies = np.random.default_rng(seed).choice(rare, len(common) - len(rare))
    return np.concatenate([X, X[copies]]), np.concatenate([y, y[copies]])


@hookimpl
def register_imbalance() -> list[Imbalance]:
    return [Imbalance("oversample", resample=oversample, about="Random copies of the rarer class")]
