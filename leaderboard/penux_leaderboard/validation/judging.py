"""Whether a locked model held up in a cohort: the rule, with no words.

Each aspect is judged alike. It has *held* if its estimate is close to the target and its 95%
interval rules out a large miss. If its estimate is not close and its interval rules out the
target, it has *slipped* or, where the miss is large, *failed*. Otherwise there were too few events
to tell.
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
NEAR_CHANCE = 0.6
CLOSE_FACTOR, FAR_FACTOR = 1.25, 1.5
"""Either way: of the calibration slope, and of the odds on average."""
Band = tuple[float, float]


class State(Enum):
    """From best to worst."""

    HELD = "held"
    UNSURE = "unsure"
    """Close, but with a wide interval or none."""
    DOUBTFUL = "doubtful"
    """Not close, though chance could explain that."""
    SLIPPED = "slipped"
    FAILED = "failed"


class Judgement(NamedTuple):
    ranking: State
    level: State
    spread: State

    @property
    def overall(self) -> State:
        """The worst of the three."""
        return max(self, key=list(State).index)


def judge(now: Row, before: Row, exploratory: bool = False) -> Judgement:
    """From the model's leaderboard rows in the cohort and in development. With `exploratory`,
    there were so few events that even a narrow interval is not trusted to show success."""
    target = max(LEAST_TARGET_AUC, before.get("auc", 0))
    doubt = target - max(LEAST_TARGET_AUC, before.get("auc_low", target))
    close, far = math.log(CLOSE_FACTOR), math.log(FAR_FACTOR)
    slopes = (1 / CLOSE_FACTOR, CLOSE_FACTOR), (1 / FAR_FACTOR, FAR_FACTOR)
    ranking = _state(now, "auc", target, (target - CLOSE_AUC, 1), (target - FAR_AUC, 1), doubt)
    states = (
        State.FAILED if ranking is State.SLIPPED and now["auc"] < NEAR_CHANCE else ranking,
        _state(now, "calibration_intercept", 0, (-close, close), (-far, far)),
        _state(now, "calibration_slope", 1, *slopes),
    )
    return Judgement(*(State.UNSURE if exploratory and s is State.HELD else s for s in states))


def _state(row: Row, metric: str, target: float, close: Band, far: Band, doubt: float = 0) -> State:
    """`doubt` is how far the target's own interval reaches below it."""
    value, low, high = (row.get(metric + end, math.nan) for end in ("", "_low", "_high"))
    if pd.isna(value):
        return State.UNSURE
    if close[0] <= value <= close[1]:
        return State.HELD if far[0] <= low and high <= far[1] else State.UNSURE
    if not (value + math.hypot(high - value, doubt) < target or target < low):
        return State.DOUBTFUL
    return State.SLIPPED if far[0] <= value <= far[1] else State.FAILED
