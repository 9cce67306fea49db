"""How an alert threshold is written: `youden`, `sensitivity:0.98`, or a risk such as `0.2`."""

from math import isnan, nan
from typing import NamedTuple, Self

FIXED = "fixed"


class Threshold(NamedTuple):
    rule: str
    value: float = nan

    @classmethod
    def parse(cls, text: str) -> Self:
        rule, _, number = text.strip().lower().rpartition(":")
        if (rule, number) == ("", "youden"):
            return cls(number)
        try:
            value = float(number)
        except ValueError:
            value = nan
        if (rule == "sensitivity" and 0 < value <= 1) or (not rule and 0 < value < 1):
            return cls(rule or FIXED, value)
        raise ValueError("use youden, a target such as sensitivity:0.98, or a risk such as 0.2")

    def __str__(self) -> str:
        if self.rule == FIXED:
            return str(self.value)
        return f"{self.rule}:{self.value}" if self.value == self.value else self.rule

    @property
    def values(self) -> tuple[float, ...]:
        return () if isnan(self.value) else (self.value,)

    @property
    def target_sensitivity(self) -> float | None:
        return self.value if self.rule == "sensitivity" else None
