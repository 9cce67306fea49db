"""Whether a locked model held up in a cohort: the rule, with no words.

Each aspect is judged alike. It has *held* if its estimate is close to the target and its 95%
interval rules out a large miss. It has *failed* if its estimate is not close and its interval
rules out the target. Otherwise there were too few events to tell.
"""

import math
from enum import Enum
from typing import NamedTuple

import pandas as pd

from penux_leaderboard.wording import Row

CLOSE_AUC, FAR_AUC = 0.05, 0.10
"""Below development's."""
LEAST_TARGET_AUC = 0.65
"""So that a model which never told patients apart is not said to have held up."""
CLOSE_FACTOR, FAR_FACTOR = 1.25, 1.5
"""Either way: of the calibration slope, and of the odds on average."""
Band = tuple[float, float]


class State(Enum):
    HELD = "held"
    UNSURE = "unsure"
    """Close, but with a wide interval or none."""
    DOUBTFUL = "doubtful"
    """Not close, though chance could explain that."""
    FAILED = "failed"


class Judgement(NamedTuple):
    ranking: State
    level: State
    spread: State

    @property
    def has_held(self) -> bool:
        return set(self) == {State.HELD}

    @property
    def has_failed(self) -> bool:
        return State.FAILED in self


def judge(now: Row, development_auc: float, exploratory: bool = False) -> Judgement:
    """`now` is the model's leaderboard row in the cohort. With `exploratory`, there were so few
    events that even a narrow interval is not trusted to show success."""
    target = max(LEAST_TARGET_AUC, development_auc)
    close, far = math.log(CLOSE_FACTOR), math.log(FAR_FACTOR)
    slopes = (1 / CLOSE_FACTOR, CLOSE_FACTOR), (1 / FAR_FACTOR, FAR_FACTOR)
    states = (
        _state(now, "auc", target, (target - CLOSE_AUC, 1), (target - FAR_AUC, 1)),
        _state(now, "calibration_intercept", 0, (-close, close), (-far, far)),
        _state(now, "calibration_slope", 1, *slopes),
    )
    return Judgement(*(State.UNSURE if exploratory and s is State.HELD else s for s in states))


def _state(row: Row, metric: str, target: float, close: Band, far: Band) -> State:
    value, low, high = (row.get(metric + end, math.nan) for end in ("", "_low", "_high"))
    if pd.isna(value):
        return State.UNSURE
    if close[0] <= value <= close[1]:
        return State.HELD if far[0] <= low and high <= far[1] else State.UNSURE
    return State.FAILED if high < target or target < low else State.DOUBTFUL
