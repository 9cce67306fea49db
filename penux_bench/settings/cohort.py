"""The settings that say how to read a cohort. `Experiment` adds the rest."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

EVERY_COLUMN = "*"
_ABOUT_ONE_FILE = {"sheet", "header_row", "encoding", "decimal", "date_order"}


def _listed(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _as_texts(value: Any) -> Any:
    return () if value is None else tuple(str(item) for item in _listed(value))


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int) else value


def _as_pairs(value: Any) -> Any:
    """(columns, value) pairs from a mapping, from `COLUMNS=VALUE` texts, or from bare values."""
    if isinstance(value, Mapping):
        return tuple((str(key), item) for key in value for item in _as_texts(value[key]))
    return () if value is None else tuple(_as_pair(item) for item in _listed(value))


def _as_pair(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return _as_texts(item)
    columns, _, value = str(item).rpartition("=")
    return columns or EVERY_COLUMN, value


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]
"""One value or several, each kept as text."""
Name = Annotated[str | None, BeforeValidator(_as_text)]
"""A column or sheet, which a DataFrame or a TOML file may name by a number."""


class CohortSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    outcome: Name = None
    positive: Texts = ()
    group: Name = None
    drop: Texts = ()
    keep: Texts = ()
    folds_from: Name = None
    site: Name = None
    time: Name = None
    subgroups: Texts = ()
    scores: Texts = ()
    """Columns that hold an existing clinical score, to be ranked beside the models."""
    other_outcomes: Texts = ()
    subtype: Name = None
    known_at: Annotated[tuple[tuple[str, float], ...], BeforeValidator(_as_pairs)] = ()
    """When columns become known, in any one unit. A column not listed is known from the start."""
    predict_at: float | None = None

    image: Name = None
    mask: Name = None
    """This and `image` name columns of paths, which start from the table's folder."""
    pixel_size: str | float | None = None
    """In millimetres: a column, or one number for every image."""

    numeric: Texts = ()
    categorical: Texts = ()
    missing: Annotated[tuple[tuple[str, str], ...], BeforeValidator(_as_pairs)] = ()
    """Codes that stand for a gap, each with the column or glob that it applies to."""

    dictionary: Path | None = None

    sheet: Name = None
    header_row: Annotated[int, Field(ge=1)] | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None

    def for_another_file(self, **changes: Any) -> "CohortSettings":
        """The same study in another file, which may be saved in another way."""
        fields = self.model_dump(include=set(CohortSettings.model_fields) - _ABOUT_ONE_FILE)
        return CohortSettings(**fields | changes)

    @model_validator(mode="after")
    def _timing_is_complete(self) -> Self:
        if self.known_at and self.predict_at is None:
            raise ValueError("--known-at needs --predict-at, the time at which the model is used")
        if self.image is None and (self.mask, self.pixel_size) != (None, None):
            raise ValueError("--mask and --pixel-size need --image, the column of the images")
        return self
