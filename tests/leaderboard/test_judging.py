"""The rule behind a validation's first sentence."""

from math import nan

import pytest

from penux_leaderboard.validation.judging import State, judge
from tests.support import ROOT

GOOD = {"auc": (0.8, 0.77, 0.83), "intercept": (0, -0.2, 0.2), "slope": (1, 0.85, 1.15)}


def judged(development=(0.81, 0.8), exploratory=False, **figures):
    row = {
        name.replace("intercept", "calibration_intercept").replace("slope", "calibration_slope")
        + end: value
        for name, values in (GOOD | figures).items()
        for end, value in zip(("", "_low", "_high"), values, strict=True)
    }
    return judge(row, dict(zip(("auc", "auc_low"), development, strict=True)), exploratory).overall


@pytest.mark.parametrize(
    ("figures", "state"),
    [
        ({}, State.HELD),
        ({"auc": (0.9, 0.87, 0.93)}, State.HELD),
        ({"auc": (0.54, 0.45, 0.63), "slope": (0.05, -0.2, 0.3)}, State.FAILED),
        ({"auc": (0.74, 0.71, 0.77)}, State.SLIPPED),
        ({"auc": (0.58, 0.56, 0.6), "development": (0.58, 0.56)}, State.FAILED),
        ({"auc": (0.74, 0.71, 0.77), "development": (0.81, 0.72)}, State.DOUBTFUL),
        ({"intercept": (-0.7, -0.9, -0.5)}, State.FAILED),
        ({"slope": (0.5, -0.1, 1.1)}, State.DOUBTFUL),
        ({"auc": (0.85, 0.6, 0.95)}, State.UNSURE),
        ({"intercept": (0, -0.6, 0.6)}, State.UNSURE),
        ({"slope": (1, 0.4, 1.6)}, State.UNSURE),
        ({"slope": (1, nan, nan)}, State.UNSURE),
        ({"slope": (nan, nan, nan)}, State.UNSURE),
        ({"exploratory": True}, State.UNSURE),
    ],
)
def test_success_needs_a_narrow_interval_and_failure_a_clear_miss(figures, state):
    assert judged(**figures) is state


def test_simulated_cohorts_get_the_verdict_that_they_should(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from verdict import verdicts

    assert verdicts("as in development", 300, 10)[State.HELD] >= 9
    assert verdicts("as in development", 15, 10)[State.HELD] == 0
    assert verdicts("slope 0.1", 50, 10)[State.FAILED] == 10
    assert verdicts("odds 2 times too high", 100, 10)[State.FAILED] >= 9
