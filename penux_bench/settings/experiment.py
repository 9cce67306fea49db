"""The settings of a run: one frozen model for TOML, flags and Python."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from penux_bench.errors import InputError, suggestion
from penux_bench.settings.cohort import CohortSettings, Texts
from penux_bench.settings.holdouts import Holdouts
from penux_bench.settings.threshold import Threshold


class Preset(NamedTuple):
    trials: int
    repeats: int
    every_plugin: bool


PRESETS = {
    "quick": Preset(trials=1, repeats=1, every_plugin=False),
    "standard": Preset(trials=20, repeats=1, every_plugin=True),
    "publish": Preset(trials=40, repeats=3, every_plugin=True),
}


def _as_names(value: Any) -> Any:
    names = value.split(",") if isinstance(value, str) else value
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return tuple(dict.fromkeys(name.strip() for name in names if name.strip()))
    return value


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]
Value = bool | int | float | str | None
# A choice may itself be a list, such as the sizes of a network's layers.
Choices = Annotated[list[Value | tuple[int, ...]], Field(min_length=1)]


class Range(BaseModel):
    """A span to search. Whole-number ends make a whole-number parameter."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    low: int | float
    high: int | float
    log: bool = False
    step: int | float | None = None


class Experiment(CohortSettings):
    """Every setting. docs/settings.md describes them."""

    # An unpenalised model is stated as C = inf, which must not be stored as null.
    model_config = ConfigDict(ser_json_inf_nan="constants")

    data: str | None = None
    dataset_options: dict[str, Any] = {}
    title: str | None = None

    preset: Literal["quick", "standard", "publish"] = "standard"
    models: Names = ()
    imbalance: Names = ()
    selectors: Names = ()
    selector_options: dict[str, dict[str, Any]] = {}
    extractors: Names = ()
    extractor_options: dict[str, dict[str, Any]] = {}
    weights: Path | None = None
    feature_sets: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Texts] = {}
    max_predictors: int | None = Field(None, ge=1)
    imputer: str = "median"
    scaling: Literal["standard", "robust", "zero-one", "symmetric", "none"] | None = None

    splitter: str | None = None
    folds: int = Field(5, ge=2, le=100)
    inner_folds: int | None = Field(None, ge=2, le=100)
    repeats: int | None = Field(None, ge=1, le=100)
    test_fraction: float = Field(0.2, gt=0, lt=1)
    holdouts: Holdouts = {}

    search: Literal["tpe", "random", "grid"] = "tpe"
    trials: int | None = Field(None, ge=1, le=10_000)
    prune: bool = True
    spaces: dict[str, dict[str, Value | Choices | Range]] = {}

    threshold: str = "prevalence"
    calibrate: bool = True
    calibrator: str = "logistic"
    blender: str = "shrunk"
    reference: str | None = None
    rank_by: str = "auc"
    tune_by: str = "auc"
    explain: bool = True
    seed: int = Field(0, ge=0)

    jobs: int | None = Field(None, ge=1, le=1024)
    scheduler: str | None = None
    fit_timeout: float | None = Field(None, gt=0)
    out: Path | None = None

    @field_validator("threshold", mode="before")
    @classmethod
    def _known_threshold(cls, value: Any) -> str:
        return str(Threshold.parse(str(value)))

    @field_validator("imputer", mode="before")
    @classmethod
    def _joined_imputers(cls, value: Any) -> Any:
        """They stay one text, so that a run with one imputer is the experiment that it was."""
        names = _as_names(value)
        return ",".join(map(str, names)) if isinstance(names, tuple) else value

    @model_validator(mode="after")
    def _one_source_of_folds(self) -> Self:
        if self.folds_from and self.splitter not in (None, "column"):
            raise ValueError(f"--folds-from and --splitter {self.splitter} both set the folds")
        return self

    @property
    def imputers(self) -> list[str]:
        return self.imputer.split(",")

    @property
    def alert(self) -> Threshold:
        return Threshold.parse(self.threshold)

    @property
    def trial_count(self) -> int:
        changes = [change for space in self.spaces.values() for change in space.values()]
        # One trial would leave a stated space unsearched.
        searches = any(isinstance(change, list | Range) for change in changes)
        preset = "standard" if searches and self.preset == "quick" else self.preset
        return self.trials or PRESETS[preset].trials


def validated(settings: dict[str, Any]) -> Experiment:
    try:
        return Experiment(**settings)
    except ValidationError as error:
        raise InputError("\n".join(dict.fromkeys(map(_problem, error.errors())))) from None


def _problem(detail: Any) -> str:
    key = ".".join(map(str, detail["loc"]))
    if detail["type"] == "extra_forbidden" and detail["loc"][0] != "spaces":
        return f"There is no setting called {key!r}.{suggestion(key, Experiment.model_fields)}"
    if detail["loc"][:1] == ("spaces",) and len(detail["loc"]) > 3:
        return (
            f"{'.'.join(detail['loc'][:3])} must be a value, a list of choices, or {{low, high}}."
        )
    reason = detail["msg"].removeprefix("Value error, ")
    return f"{key} cannot be {detail['input']!r}: {reason}." if key else f"{reason}."


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
