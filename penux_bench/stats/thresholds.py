"""Rules that lock an alert threshold. An alert is a risk at or above it."""

from typing import Literal

import numpy as np

from penux_bench.errors import InputError
from penux_bench.stats.auc import alerts_at


def parse_rule(rule: str) -> tuple[Literal["youden", "sensitivity", "fixed"], float]:
    """The kind of rule and its number (NaN for Youden's)."""
    text = rule.strip().lower()
    if text == "youden":
        return "youden", np.nan
    number = text.removeprefix("sensitivity:")
    try:
        value = float(number)
    except ValueError:
        value = np.nan
    if number != text and 0 < value <= 1:
        return "sensitivity", value
    if number == text and 0 < value < 1:
        return "fixed", value
    raise InputError(
        f"The threshold {rule!r} is not understood. Use youden, a target such as "
        "sensitivity:0.98, or a risk between 0 and 1 such as 0.2."
    )


def choose_threshold(y: np.ndarray, risk: np.ndarray, rule: str) -> float:
    """A chosen threshold is one of the observed risks; among equals, the most sensitive."""
    kind, value = parse_rule(rule)
    if kind == "fixed":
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
