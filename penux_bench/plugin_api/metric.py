"""The description of a metric."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

AUC = "auc"
"""The one metric that core computes itself, whichever plugin describes it."""
Counts = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
PerRow = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Metric:
    """`score(y, risk, alert)` gives a number, or NaN where the metric is undefined.

    A name and a score are enough: the interval then comes from a jackknife over patients.
    `Metric.proportion` and `Metric.mean` make metrics whose intervals need no resampling.
    """

    name: str
    score: Callable[[np.ndarray, np.ndarray, np.ndarray], float]
    _: KW_ONLY
    label: str = ""
    bounds: tuple[float, float] = (-np.inf, np.inf)
    ideal: float | None = None
    """What a perfect model scores. Nearer is better; with no ideal, higher is better."""
    reads: Literal["ranks", "risks", "alerts"] | None = None
    """A metric of "risks" needs probabilities, and is also reported before recalibration."""
    counts: Counts | None = None
    """`counts(event, alert) -> (hits, trials)`, all four being one flag a row."""
    rescale: Callable[[float], float] = float
    """An increasing function from the share of hits to the metric."""
    per_row: PerRow | None = None
    """`per_row(y, risk, alert)`: the metric plus each row's influence on it."""
    quotient: bool = False
    """It divides by the strength that the model gives its signal, as the calibration slope does."""
    about: str = ""

    def merit(self, value: float) -> float:
        """Higher is better, and an undefined value is the worst."""
        if not np.isfinite(value):
            return -np.inf
        return value if self.ideal is None else -abs(value - self.ideal)

    @classmethod
    def proportion(
        cls, name: str, counts: Counts, rescale: Callable[[float], float] = float, **extras: Any
    ) -> Metric:
        """The share of trials that are hits, as sensitivity is the share of events alerted."""
        extras = {"bounds": (0.0, 1.0), "reads": "alerts", "rescale": rescale, **extras}
        return cls(name, partial(_share, counts, rescale), counts=counts, **extras)

    @classmethod
    def mean(cls, name: str, per_row: PerRow, **extras: Any) -> Metric:
        """The mean of one value a row, as the Brier score is of squared errors."""
        return cls(name, partial(_mean, per_row), per_row=per_row, **extras)


def _share(
    counts: Counts,
    rescale: Callable[[float], float],
    y: np.ndarray,
    risk: np.ndarray,
    alert: np.ndarray,
) -> float:
    hits, trials = map(np.count_nonzero, counts(y == 1, alert))
    return rescale(hits / trials) if trials else np.nan


def _mean(per_row: PerRow, y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> float:
    return float(per_row(y, risk, alert).mean())
