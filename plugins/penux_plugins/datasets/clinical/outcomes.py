"""Two ways to make a yes/no outcome. Each gives 1, 0, or a gap where it is not known."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Recorded:
    """An outcome that is known for everyone."""

    column: str
    event: object = 1

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def definition(self) -> str:
        return f"`{self.column}` is {self.event}."

    def of(self, table: pd.DataFrame) -> pd.Series:
        return table[self.column].eq(self.event).astype(float).where(table[self.column].notna())


@dataclass(frozen=True)
class Within:
    """An event by a fixed time, where follow-up varies."""

    horizon: int
    unit: str = "days"
    time: str = "time"
    status: str = "event"
    event: object = 1

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.time, self.status)

    @property
    def definition(self) -> str:
        return (
            f"`{self.status}` is {self.event} and `{self.time}` is at most {self.horizon:,} "
            f"{self.unit}. Anyone whose follow-up ended sooner without the event is left out."
        )

    def of(self, table: pd.DataFrame) -> pd.Series:
        time = table[self.time]
        happened = table[self.status].eq(self.event) & time.le(self.horizon)
        return happened.astype(float).where(happened | time.ge(self.horizon))
