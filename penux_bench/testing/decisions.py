"""The contracts of threshold rules, calibrators and blenders."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import get_args

import numpy as np
from scipy.special import expit, logit

from penux_bench.errors import InputError
from penux_bench.model import answers
from penux_bench.model.rules import can_use
from penux_bench.plugin_api.decisions import Blender, BlendScale, Calibrator, ThresholdRule
from penux_bench.stats.auc import auc
from penux_bench.testing.common import BrokenContract, easy_cohort, repeatable, require

TRIED_VALUES = ((), (0.1,), (0.5,), (0.9,), (2.0,), (10.0,), (100.0,), (0.9, 0.8))


@contextmanager
def _as_a_run_checks() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BrokenContract(str(error)) from error


def _scores() -> tuple[np.ndarray, np.ndarray]:
    """The outcomes, and the log-odds of three models, of which the last is noise."""
    X, y = easy_cohort()
    return y, X[:, :3].T.astype(float) - 1.5


@_as_a_run_checks()
def check_threshold_rule(rule: ThresholdRule) -> None:
    y, scores = _scores()
    usable = [values for values in TRIED_VALUES if can_use(rule, values)]
    require(usable or rule.accepts, "choose must take y and risk, then any values")
    for values in usable:
        choose = partial(answers.chosen_threshold, rule, values)
        cuts = [repeatable(choose, y, risk) for risk in (*expit(scores), np.full(len(y), 0.25))]
        if not rule.learned:
            alike = {*cuts, choose(1 - y, expit(scores[0]))}
            require(len(alike) == 1, "it says learned=False, but its threshold follows the data")
        if rule.targets_sensitivity and values:
            require(0 < values[0] <= 1, "it must accept only a target above 0 and up to 1")


@_as_a_run_checks()
def check_calibrator(calibrator: Calibrator) -> None:
    y, (score, *_) = _scores()
    values = answers.calibrator_values(calibrator, y, score)
    require(values == answers.calibrator_values(calibrator, y, score), "it is not deterministic")
    apply = partial(answers.calibrated, calibrator, values)
    risk = repeatable(apply, score)
    alone = [apply(score[at : at + 1]).item() for at in range(5)]
    require(np.allclose(alone, risk[:5]), "a patient's risk must not depend on the other rows")
    require(auc(y, risk) > auc(y, score) - 0.1, "a higher score must give a higher risk")
    require(abs(risk.mean() - y.mean()) < 0.05, "its mean risk must be near the prevalence")
    # New patients can lie far outside the training scores, and a model can be constant.
    apply(np.array([-1e3, 1e3]))
    flat = np.zeros(len(y))
    answers.calibrated(calibrator, answers.calibrator_values(calibrator, y, flat), flat)
    if line := answers.calibrator_line(calibrator, values):
        straight = np.allclose(logit(risk), line[0] * score + line[1], atol=1e-4)
        require(straight, "line must give the slope and intercept of the risk's log-odds")


@_as_a_run_checks()
def check_blender(blender: Blender) -> None:
    require(blender.scale in get_args(BlendScale), "its scale must be risk or log-odds")
    y, scores = _scores()
    risks = expit(scores)
    # Two models, models that agree, and a model whose risks are all 0 or 1.
    for case in (risks, risks[:2], risks[[0, 0]], np.vstack([risks[0], risks[1].round()])):
        repeatable(
            partial(answers.blend_shares, blender), y, case, np.full(len(case), 1 / len(case))
        )
