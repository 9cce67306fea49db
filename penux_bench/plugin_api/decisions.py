"""Descriptions of the plugins that turn models' outputs into a risk and an alert.

Each sees only inner out-of-fold predictions, at the natural prevalence.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

BlendScale = Literal["risk", "log-odds"]


@dataclass(frozen=True)
class ThresholdRule:
    """`choose(y, risk)` gives the risk at or above which a patient raises an alert.

    A rule that is written `NAME:VALUE` takes that number as a further argument, and one more
    for each further `:VALUE`.
    """

    name: str
    choose: Callable[..., float]
    _: KW_ONLY
    accepts: Callable[..., bool] | None = None
    """`accepts(value)` says, before any fit, whether the rule can use the number."""
    usage: str = ""
    """How to write the rule, for the message that refuses it."""
    learned: bool = True
    """False if the threshold follows from the value alone, and so is fixed in advance."""
    targets_sensitivity: bool = False
    """Its first value is a sensitivity to reach, and the run reports whether it was reached."""
    assures: bool = False
    """Its second value, if given, is the chance with which new patients should reach the target."""
    about: str = ""


@dataclass(frozen=True)
class Calibrator:
    """`fit(y, score)` gives JSON values, with which `apply(fitted, score)` gives risks.

    A model's probability comes as log-odds, and any other score as it is.
    """

    name: str
    fit: Callable[[np.ndarray, np.ndarray], dict[str, Any]]
    apply: Callable[[Mapping[str, Any], np.ndarray], np.ndarray]
    _: KW_ONLY
    line: Callable[[Mapping[str, Any]], tuple[float, float]] | None = None
    """`line(fitted) -> (slope, intercept)`, if the risk's log-odds are straight in the score."""
    about: str = ""


@dataclass(frozen=True)
class Blender:
    """`share(y, risks, usual)` gives each model's share of `ensemble`. Core scales their sum to 1.

    `risks` has a row for each model, best first. `usual` has each one's `Model.blend_share`,
    scaled in the same way.
    """

    name: str
    share: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    _: KW_ONLY
    scale: BlendScale = "risk"
    """What the shares average. `share` gets risks either way."""
    about: str = ""
