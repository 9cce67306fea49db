"""Rules that lock an alert threshold. An alert is a risk at or above it."""

import numpy as np

from penux_bench.errors import InputError
from penux_bench.settings.threshold import FIXED, Threshold
from penux_bench.stats.auc import alerts_at


def choose_threshold(y: np.ndarray, risk: np.ndarray, rule: str) -> float:
    """A chosen threshold is one of the observed risks; among equals, the most sensitive."""
    kind, value = Threshold.parse(rule)
    if kind == FIXED:
        return value
    # Only an event's risk can be best: any other cut adds false alerts and catches nothing.
    cuts = np.unique(risk[y == 1])
    if not len(cuts):
        raise InputError(f"The threshold rule {rule!r} needs at least one event.")
    true, false = alerts_at(y, risk, cuts)
    events = true[0]
    if kind == "sensitivity":
        return float(cuts[true >= value * events - 1e-9][-1])
    return float(cuts[np.argmax(true * (len(y) - events) - false * events)])
