"""Adds the metric `tjur`: how far the mean risk of events lies above that of the others."""

import numpy as np

from penux_bench import Metric, hookimpl


def tjur(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> float:
    if y.min() == y.max():
        return np.nan
    return float(risk[y == 1].mean() - risk[y == 0].mean())


@hookimpl
def register_metrics() -> list[Metric]:
    about = "Mean risk of events, less that of the others"
    return [Metric("tjur", tjur, label="Tjur's R²", bounds=(-1, 1), reads="risks", about=about)]
