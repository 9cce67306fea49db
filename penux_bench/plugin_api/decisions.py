"""Descriptions of the plugins that turn models' outputs into a risk and an alert.

Each sees only inner out-of-fold predictions, at the natural prevalence.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class ThresholdRule:
    """`choose(y, risk, value)` gives the risk at or above which a patient raises an alert."""

    name: str
    choose: Callable[[np.ndarray, np.ndarray, float], float]
    _: KW_ONLY
    about: str = ""


@dataclass(frozen=True)
class Calibrator:
    """`fit(y, score)` gives JSON values, with which `apply(fitted, score)` gives risks."""

    name: str
    fit: Callable[[np.ndarray, np.ndarray], dict[str, Any]]
    apply: Callable[[Mapping[str, Any], np.ndarray], np.ndarray]
    _: KW_ONLY
    about: str = ""


@dataclass(frozen=True)
class Blender:
    """`share(y, risks)` gives each model's share of `ensemble`. `risks` has a row for each."""

    name: str
    share: Callable[[np.ndarray, np.ndarray], np.ndarray]
    _: KW_ONLY
    about: str = ""
