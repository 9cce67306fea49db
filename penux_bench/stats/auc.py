"""The area under the ROC curve, without scikit-learn's per-call checks."""

import numpy as np


def auc(y: np.ndarray, score: np.ndarray) -> float:
    """The chance that an event outscores a non-event, ties counting half; NaN with one class."""
    events, others = score[y == 1], np.sort(score[y == 0])
    if not len(events) or not len(others):
        return float("nan")
    below = others.searchsorted(events, "left").sum() + others.searchsorted(events, "right").sum()
    return float(below / (2 * len(events) * len(others)))
