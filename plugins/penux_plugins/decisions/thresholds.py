"""The built-in threshold rules."""

import numpy as np

from penux_bench import ThresholdRule, hookimpl


def _prevalence(y: np.ndarray, risk: np.ndarray) -> float:
    return float(y.mean())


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


@hookimpl
def register_thresholds() -> list[ThresholdRule]:
    return [
        ThresholdRule(
            "prevalence",
            _prevalence,
            about="The share of rows with the event, which is where Youden’s index is highest "
            "for calibrated risks.",
        ),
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
