"""The description of a metric."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np


@dataclass(frozen=True)
class Metric:
    """`score(y, risk, alert)` gives a number, or NaN where the metric is undefined."""

    name: str
    score: Callable[[np.ndarray, np.ndarray, np.ndarray], float]
    _: KW_ONLY
    about: str = ""
