"""The built-in threshold rules, calibrators and blenders."""

from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from penux_bench import Blender, Calibrator, ThresholdRule, hookimpl

# Log-odds per standard deviation. A score that is noise gets nearly the prevalence, in its order.
LEAST_SLOPE = 0.01
# Past these log-odds the scale is compressed, or extreme scores would all round to a risk of 1.
TAIL = 12.0
# The ensemble starts with a vote each for the best models, then adds the most useful one by one.
FIRST_VOTES = 4
# More added votes pile up on one lucky model when the signal is weak.
ADDED_VOTES = 3


def _youden(y: np.ndarray, risk: np.ndarray) -> float:
    """Among equals, the most sensitive."""
    # Only an event's risk can be best: any other cut adds false alerts and catches nothing.
    events, others = np.sort(risk[y == 1]), np.sort(risk[y == 0])
    missed, spared = events.searchsorted(events), others.searchsorted(events)
    return float(events[np.argmax(spared * len(events) - missed * len(others))])


def _sensitivity(y: np.ndarray, risk: np.ndarray, target: float) -> float:
    events = np.sort(risk[y == 1])
    caught = len(events) - events.searchsorted(events)
    return float(events[caught >= target * len(events) - 1e-9][-1])


def _fixed(y: np.ndarray, risk: np.ndarray, threshold: float) -> float:
    return threshold


def _fit_platt(y: np.ndarray, score: np.ndarray) -> dict[str, float]:
    """Fit risk = sigmoid(slope x score + intercept). A positive slope keeps patients in order."""
    from penux_bench import fit_logistic

    events = np.count_nonzero(y)
    # Platt's targets stop short of 0 and 1, which keeps the fit finite under separation.
    target = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
    size = float(np.abs(score).max()) or 1.0
    unit = score / size
    varies = unit.std() > 1e-14
    scale = float(unit.std()) * size if varies else max(size, 1.0)
    standard = score / scale
    intercept, slope, _ = fit_logistic(target, standard, None if varies else LEAST_SLOPE)
    if slope < LEAST_SLOPE:
        intercept, slope, _ = fit_logistic(target, standard, LEAST_SLOPE)
    return {"slope": slope / scale, "intercept": intercept}


def _apply_platt(fitted: Mapping[str, float], score: np.ndarray) -> np.ndarray:
    from scipy.special import expit

    log_odds = fitted["slope"] * score + fitted["intercept"]
    body = np.clip(log_odds, -TAIL, TAIL)
    return expit(body + np.arcsinh(np.arcsinh(log_odds - body)))


def _votes(y: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """Forward selection with replacement (Caruana and others, 2004), by log loss."""
    likelihoods = np.where(y == 1, risks, 1 - risks) + 1e-12
    votes = (np.arange(len(risks)) < FIRST_VOTES).astype(float)
    for _ in range(ADDED_VOTES):
        votes[np.log(votes @ likelihoods + likelihoods).sum(axis=1).argmax()] += 1
    return votes


@hookimpl
def register_thresholds() -> list[ThresholdRule]:
    return [
        ThresholdRule(
            "youden",
            _youden,
            about="The risk at which sensitivity plus specificity is highest (Youden’s index).",
        ),
        ThresholdRule(
            "sensitivity",
            _sensitivity,
            accepts=lambda target: 0 < target <= 1,
            usage="a target above 0 and up to 1, such as sensitivity:0.98",
            targets_sensitivity=True,
            about="The highest risk that reaches a target sensitivity.",
        ),
        ThresholdRule(
            "fixed",
            _fixed,
            accepts=lambda threshold: 0 < threshold < 1,
            usage="a risk between 0 and 1, such as 0.2",
            learned=False,
            about="A risk that is fixed in advance.",
        ),
    ]


@hookimpl
def register_calibrators() -> list[Calibrator]:
    return [
        Calibrator(
            "logistic",
            _fit_platt,
            _apply_platt,
            line=itemgetter("slope", "intercept"),
            about="Logistic regression on the model's log-odds or score (Platt scaling).",
        )
    ]


@hookimpl
def register_blenders() -> list[Blender]:
    about = (
        f"A vote each for the {FIRST_VOTES} best models, then {ADDED_VOTES} more, one at a time, "
        "for the model that most lowers log loss."
    )
    return [Blender("votes", _votes, about=about)]
