"""How an alert threshold is written: `NAME`, `NAME:VALUE`, or a risk such as `0.2`."""

from math import isfinite, isnan, nan
from typing import NamedTuple, Self

from penux_bench.plugin_api.registry import NAME

FIXED = "fixed"
"""The rule that a bare number stands for."""


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


class Threshold(NamedTuple):
    rule: str
    value: float = nan

    @classmethod
    def parse(cls, text: str) -> Self:
        """Only the form. Whether a rule has the name, and can use the value, is for the plan."""
        text = text.strip().lower()
        rule, colon, rest = (text if _number(text) is None else f"{FIXED}:{text}").partition(":")
        if NAME.fullmatch(rule) and not colon:
            return cls(rule)
        if NAME.fullmatch(rule) and (value := _number(rest)) is not None and isfinite(value):
            return cls(rule, value)
        raise ValueError("use youden, a target such as sensitivity:0.98, or a risk such as 0.2")

    def __str__(self) -> str:
        if self.rule == FIXED and self.values:
            return str(self.value)
        return ":".join([self.rule, *map(str, self.values)])

    @property
    def values(self) -> tuple[float, ...]:
        return () if isnan(self.value) else (self.value,)

    @property
    def target_sensitivity(self) -> float | None:
        return self.value if self.rule == "sensitivity" else None
