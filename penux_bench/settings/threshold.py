"""How a threshold rule is written. Settings are checked with this, so it loads no NumPy."""

from math import nan
from typing import Literal


def parse_rule(rule: str) -> tuple[Literal["youden", "sensitivity", "fixed"], float]:
    """The kind of rule and its number (NaN for Youden's)."""
    text = rule.strip().lower()
    if text == "youden":
        return "youden", nan
    number = text.removeprefix("sensitivity:")
    try:
        value = float(number)
    except ValueError:
        value = nan
    if number != text and 0 < value <= 1:
        return "sensitivity", value
    if number == text and 0 < value < 1:
        return "fixed", value
    raise ValueError("use youden, a target such as sensitivity:0.98, or a risk such as 0.2")
