"""One predictor, as the calculator asks for it."""

import re
from dataclasses import dataclass

from penux_bench.apply.export.document import Input, Level
from penux_bench.data.cells.spelling import number_label
from penux_leaderboard.wording import percent

Ends = tuple[float | None, float | None]
NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Option:
    value: float
    label: str


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str | None
    """None if the model has no such input."""
    label: str
    unit: str
    hint: str
    is_predictor: bool
    possible: Ends
    seen: Ends | None = None
    median: float | None = None
    missing_codes: tuple[float, ...] = ()
    options: tuple[Option, ...] = ()
    """For a category or a set of codes."""

    @property
    def can_be_negative(self) -> bool:
        return self.possible[0] is None or self.possible[0] < 0


def field_of(given: Input) -> Field:
    unit, levels = given.unit or "", given.levels
    are_codes = bool(levels) and all(NUMBER.fullmatch(level.label) for level in levels)
    options = [Option(level.value, _label(level, are_codes)) for level in levels] or [
        Option(float(code), name) for code, name in given.choices.items() if NUMBER.fullmatch(code)
    ]
    ends = (number_label(end) for end in (*given.quantiles[:1], *given.quantiles[-1:]))
    usual = " to ".join(dict.fromkeys(ends)).replace("-", "−")
    hints = (
        "The study’s codes, with their shares of its patients" * are_codes,
        f"Mostly {usual}" * bool(usual and not options),
        "Only helps to fill gaps in others" * given.fills_only,
    )
    return Field(
        name=given.name,
        label=given.label,
        unit="" if given.label.endswith((f"({unit})", f"[{unit}]", f", {unit}")) else unit,
        hint=". ".join(filter(None, hints)),
        is_predictor=not given.fills_only,
        possible=given.possible,
        seen=given.usual,
        median=given.median,
        missing_codes=tuple(map(float, filter(NUMBER.fullmatch, given.missing_codes))),
        options=tuple(options),
    )


def _label(level: Level, is_code: bool) -> str:
    """With no dictionary, its share is all that tells one code from another."""
    if is_code and level.share is not None:
        return f"{level.label} ({percent(level.share)})"
    return level.label
