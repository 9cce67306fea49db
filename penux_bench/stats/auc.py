"""The area under the ROC curve, without scikit-learn's per-call checks."""

import numpy as np


def auc(y: np.ndarray, score: np.ndarray) -> float:
    """The chance that an event outscores a non-event, ties counting half; NaN with one class."""
    events, others = score[y == 1], score[y == 0]
    if not len(events) or not len(others):
        return float("nan")
    return float(beaten(events, others).sum() / (len(events) * len(others)))


def beaten(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """How many rivals each score is above, ties counting half."""
    rivals = np.sort(rivals)
    return (rivals.searchsorted(scores, "left") + rivals.searchsorted(scores, "right")) / 2


def alerts_at(y: np.ndarray, score: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true and the false alerts at each cut, where an alert is a score >= the cut."""
    events, others = np.sort(score[y == 1]), np.sort(score[y == 0])
    return len(events) - events.searchsorted(cuts), len(others) - others.searchsorted(cuts)
