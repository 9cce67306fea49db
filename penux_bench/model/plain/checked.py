"""The base of all that is read from a model's JSON, which anyone may have written."""

from pydantic import BaseModel, ConfigDict


class Checked(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
    )


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


class NoFormula(ValueError):
    """Says why something cannot be written as plain numbers."""
