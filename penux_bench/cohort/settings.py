"""The settings that say how to read a cohort. `Experiment` adds the rest."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _as_texts(value: Any) -> Any:
    values = value if isinstance(value, list | tuple | set) else [value]
    return tuple(str(item) for item in values)


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]
"""One value or several, each kept as text."""


class CohortSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    outcome: str | None = None
    positive: Texts = ()
    group: str | None = None
    drop: Texts = ()
    keep: Texts = ()
    folds_from: str | None = None
    site: str | None = None
    time: str | None = None
    subgroups: Texts = ()
    scores: Texts = ()
    """Columns that hold an existing clinical score, to be ranked beside the models."""
