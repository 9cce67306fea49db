"""How an alert threshold is written: `NAME`, `NAME:VALUE[:VALUE]`, or a risk such as `0.2`."""

from math import isfinite, nan
from typing import NamedTuple, Self

from penux_bench.plugin_api.registry import NAME

FIXED = "fixed"
"""The rule that a bare number stands for."""


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return nan


class Threshold(NamedTuple):
    rule: str
    values: tuple[float, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Only the form. Whether a rule has the name, and can use the value, is for the plan."""
        text = text.strip().lower()
        rule, *rest = (f"{FIXED}:{text}" if isfinite(_number(text)) else text).split(":")
        values = tuple(map(_number, rest))
        if NAME.fullmatch(rule) and all(map(isfinite, values)):
            return cls(rule, values)
        raise ValueError("use a rule such as youden or sensitivity:0.98, or a risk such as 0.2")

    def __str__(self) -> str:
        if self.rule == FIXED and len(self.values) == 1:
            return str(self.values[0])
        return ":".join([self.rule, *map(str, self.values)])
