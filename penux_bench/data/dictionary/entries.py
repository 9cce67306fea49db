"""What a data dictionary says. It changes how things read, and never a fit or a stored name."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict

from penux_bench.data.cells.spelling import NO, YES, fold, number_label, value_key

if TYPE_CHECKING:
    from penux_bench.data.audit.report import Audit

Value = TypeVar("Value")


def _spelled(value: object) -> str:
    return number_label(value) if isinstance(value, float) else str(value)


def level_key(value: object) -> str:
    """The key under which `1`, `1.0` and `True` meet."""
    return value_key(_spelled(value))


def is_yes_or_no(name: str) -> bool:
    return fold(name) in YES | NO


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    label: str = ""
    unit: str = ""
    levels: dict[str, str] = {}
    """Each value as the cohort spells it, with its name, in the order to show them."""
    low: float | None = None
    high: float | None = None
    """The ends of what is possible, not of what is usual."""


class Dictionary(BaseModel):
    """Every method falls back on the cohort's own spelling, so an empty one can be used too."""

    model_config = ConfigDict(frozen=True)

    entries: dict[str, Entry] = {}
    """By the column's name in the cohort."""
    event: str = ""
    """What a risk is the risk of, such as `Severe pancreatitis`. Only a run's has it."""

    def entry(self, column: str) -> Entry:
        return self.entries.get(column) or Entry()

    def label(self, column: str) -> str:
        """`Calcium`."""
        return self.entry(column).label or column

    def title(self, column: str) -> str:
        """`Calcium (mmol/L)`."""
        label, unit = self.label(column), self.entry(column).unit
        has_unit = label.endswith((f"({unit})", f"[{unit}]", f", {unit}"))
        return f"{label} ({unit})" if unit and not has_unit else label

    def level(self, column: str, value: object) -> str:
        """`Woman`, for 2, 2.0 or "2"."""
        text, levels = _spelled(value), self.entry(column).levels
        named = {level_key(code): name for code, name in levels.items()}
        return levels.get(text) or named.get(level_key(text), text)

    def ordered(self, column: str, values: Iterable[Value]) -> list[Value]:
        """In the dictionary's order. Those that it lacks come last, as they were."""
        places = {level_key(code): at for at, code in enumerate(self.entry(column).levels)}
        return sorted(values, key=lambda value: places.get(level_key(value), len(places)))

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """The possible values, as a mapping's `[limits]` gives them. An open end is infinite."""
        return {
            column: (
                -math.inf if entry.low is None else entry.low,
                math.inf if entry.high is None else entry.high,
            )
            for column, entry in self.entries.items()
            if (entry.low, entry.high) != (None, None)
        }

    def stored(self) -> dict[str, Any]:
        """As JSON. `Dictionary(**stored)` reads it back."""
        return self.model_dump(exclude_defaults=True)

    @classmethod
    def of(cls, audit: "Audit") -> "Dictionary":
        """The user's words, and then those inside the cohort's file."""
        stored = audit.get("dictionaries", {})
        return cls(**stored.get("given", {})).over(cls(**stored.get("within", {})))

    def over(self, other: "Dictionary") -> "Dictionary":
        """Whatever this one leaves blank comes from the other."""
        entries = {
            column: other.entry(column).model_copy(update=entry.model_dump(exclude_defaults=True))
            for column, entry in self.entries.items()
        }
        return Dictionary(entries=other.entries | entries, event=self.event or other.event)

    def with_event(self, outcome: str, values: Sequence[str], known_as: str = "") -> "Dictionary":
        """`known_as` is a dataset's name for the event, which the user's own words outrank."""
        return self.model_copy(update={"event": self._event(outcome, values, known_as)})

    def _event(self, outcome: str, values: Sequence[str], known_as: str) -> str:
        entry = self.entry(outcome)
        if known_as and not (entry.label or entry.levels):
            return known_as
        names = [self.level(outcome, value) for value in self.ordered(outcome, values)]
        label, said = self.label(outcome), " or ".join(names)
        # The label alone would be false where the event is "Survived: No", or a bare 0.
        if entry.label and fold(said) in YES:
            return label
        if set(names) == set(values):
            return f"{label}: {said}" if entry.label and said[:1].isalpha() else f"{label} = {said}"
        stands_alone = all(" " in name and not name[0].isdigit() for name in names)
        return said if stands_alone else f"{label}: {said}"
