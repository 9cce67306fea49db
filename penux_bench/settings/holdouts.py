"""An experiment's named hold-outs."""

from datetime import date
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from penux_bench.settings.cohort import Name, Texts

TRAINING = "training"


class Holdout(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )

    column: Name = None
    """Default: the experiment's `time` column."""
    fraction: float | None = Field(None, gt=0, lt=1)
    """Drawn at random or, beside `column`, the latest rows."""
    values: Texts = ()
    last: int | None = Field(None, ge=1)
    """This many of the highest values; for dates, calendar years."""
    start: float | date | None = Field(None, alias="from")
    until: float | date | None = None

    @property
    def is_random(self) -> bool:
        return self.fraction is not None and self.column is None

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        spanned = self.start is not None or self.until is not None
        if sum(map(bool, (self.fraction, self.values, self.last, spanned))) != 1:
            raise ValueError("give one of fraction, values, last, or from and until")
        return self


def _free_names(holdouts: dict[str, Holdout]) -> dict[str, Holdout]:
    if any(name.strip().casefold() in ("", TRAINING) for name in holdouts):
        raise ValueError(f"a hold-out needs a name, and {TRAINING!r} is taken")
    return holdouts


Holdouts = Annotated[dict[str, Holdout], AfterValidator(_free_names)]
