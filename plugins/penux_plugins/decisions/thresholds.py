"""The built-in threshold rules."""

import numpy as np

from penux_bench import ThresholdRule, hookimpl

# A risk of exactly 0 or 1 has no log-odds.
LEAST_RISK = 1e-7
# In standard deviations, times n^(-1/3): the usual bandwidth for a distribution function.
BANDWIDTH = 1.3
MISCALIBRATED = 0.2


def _prevalence(y: np.ndarray, risk: np.ndarray) -> float:
    """Risks that were left uncalibrated have another mean, which then plays its part."""
    apart = abs(risk.mean() - y.mean()) > MISCALIBRATED * min(y.mean(), 1 - y.mean())
    return float((risk if apart else y).mean())


def _youden(y: np.ndarray, risk: np.ndarray) -> float:
    """Among equals, the most sensitive."""
    # Only an event's risk can be best: any other cut adds false alerts and catches nothing.
    events, others = np.sort(risk[y == 1]), np.sort(risk[y == 0])
    missed, spared = events.searchsorted(events), others.searchsorted(events)
    return float(events[np.argmax(spared * len(events) - missed * len(others))])


def _empirical_sensitivity(y: np.ndarray, risk: np.ndarray, target: float) -> float:
    events = np.sort(risk[y == 1])
    caught = len(events) - events.searchsorted(events)
    return float(events[caught >= target * len(events) - 1e-9][-1])


def _share_to_miss(events: int, target: float, assurance: float) -> float:
    """The k-th lowest of n events spares a Beta(k, n + 1 - k) share of future ones (Wilks)."""
    from scipy.optimize import brentq
    from scipy.special import betainc

    def surplus(share: float) -> float:
        return betainc(share * (events + 1), (1 - share) * (events + 1), 1 - target) - assurance

    return brentq(surplus, 0, 1)


def _sensitivity(
    y: np.ndarray, risk: np.ndarray, target: float, assurance: float | None = None
) -> float:
    """A quantile of the events' log-odds, smoothed so that no single event decides it."""
    from scipy.optimize import brentq
    from scipy.special import expit, logit, ndtr

    highest = _empirical_sensitivity(y, risk, target)
    events = logit(risk[y == 1].clip(LEAST_RISK, 1 - LEAST_RISK))
    if target == 1 or not np.ptp(events):
        return highest
    missed = 1 - target if assurance is None else _share_to_miss(len(events), target, assurance)
    width = BANDWIDTH * events.std() / np.cbrt(len(events))
    ends = events.min() - 40 * width, events.max() + 40 * width
    cut = brentq(lambda cut: ndtr((cut - events) / width).mean() - missed, *ends)
    return min(float(expit(cut)), highest)


def _can_aim_at(target: float, assurance: float | None = None) -> bool:
    return 0 < target <= 1 if assurance is None else 0 < target < 1 and 0.5 <= assurance < 1


def _fixed(y: np.ndarray, risk: np.ndarray, threshold: float) -> float:
    return threshold


@hookimpl
def register_thresholds() -> list[ThresholdRule]:
    return [
        ThresholdRule(
            "prevalence",
            _prevalence,
            about="The share of rows with the event, which is where Youden’s index is highest "
            "for calibrated risks; or the mean risk, if that is far from it.",
        ),
        ThresholdRule(
            "youden",
            _youden,
            about="The risk at which sensitivity plus specificity is highest (Youden’s index).",
        ),
        ThresholdRule(
            "sensitivity",
            _sensitivity,
            accepts=_can_aim_at,
            usage="a target above 0 and up to 1, such as sensitivity:0.98, or a target below 1 "
            "and an assurance from 0.5 to below 1, such as sensitivity:0.9:0.8",
            targets_sensitivity=True,
            assures=True,
            about="A kernel-smoothed quantile of the events’ risks, low enough to reach a target "
            "sensitivity.",
        ),
        ThresholdRule(
            "empirical_sensitivity",
            _empirical_sensitivity,
            accepts=_can_aim_at,
            usage="a target above 0 and up to 1, such as empirical_sensitivity:0.98",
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
