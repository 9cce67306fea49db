"""The calculator's fields: their order, and which values are possible or familiar."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from penux_bench.apply.intake.shift import AGE
from penux_bench.apply.risk.contributions import within_budget
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.data.cells.spelling import number_label

RANKED_ROWS = (300, 100, 30)
# A value this many development ranges past either end is a slip of the hand, not a patient.
RANGES_BEYOND = 10
NARROW = 5
BMI = re.compile(r"\bbmi\b|body mass index|体质?重?量?指数")
HEIGHT = re.compile(r"^(body )?(height|ht)\b|身高")
WEIGHT = re.compile(r"^(body )?(weight|wt)\b|体重(?!指数)")
# Each applies only where every development value obeys it, so an age in days is let through.
LIMITS_BY_NAME = (
    (AGE, (0, 125)),
    (re.compile(r"percent|\bpct\b|%|百分比|spo2|sao2"), (0, 100)),
    (BMI, (5, 150)),
    (re.compile(r"\bph\b"), (0, 14)),
    (re.compile(r"\btemp(erature)?\b|体温"), (10, 47)),
)


@dataclass(frozen=True)
class Field:
    name: str
    options: tuple[str, ...] = ()
    """For a category or a two-valued code. The rest are for numbers."""
    seen: tuple[float, float] = (-np.inf, np.inf)
    possible: tuple[float, float] = (-np.inf, np.inf)
    typical: float = np.nan

    def refusal(self, value: Any) -> str | None:
        low, high = self.possible
        if self.options or low <= value <= high:
            return None
        end = f"below {low:.3g}" if value < low else f"above {float(f'{high:.3g}'):g}"
        return f"{self.name} cannot be {value:g}: values {end} are refused. Check the unit."

    def caution(self, value: Any) -> str | None:
        low, high = self.seen
        if self.options or low <= value <= high:
            return None
        return (
            f"{self.name} = {value:g} is outside the range that the model was trained on "
            f"({low:g} to {high:g}), so the risk is less reliable."
        )


@dataclass(frozen=True)
class BodyMass:
    """How to get the model's BMI from a height and a weight."""

    bmi: str
    height: Field
    weight: Field
    factor: float

    def index(self, values: dict[str, Any]) -> float | None:
        height, weight = values.get(self.height.name), values.get(self.weight.name)
        return round(self.factor * weight / height**2, 2) if height and weight else None


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name).casefold()


def _possible(name: str, distinct: np.ndarray) -> tuple[float, float]:
    low, high = float(distinct[0]), float(distinct[-1])
    for pattern, (least, most) in LIMITS_BY_NAME:
        if pattern.search(_words(name)) and least <= low and high <= most:
            return least, most
    margin = RANGES_BEYOND * ((high - low) or abs(high))
    # What the body holds in a narrow band, such as calcium, is never near zero.
    is_narrow = len(distinct) > 20 and high < NARROW * low
    floor = low / NARROW if is_narrow else 0 if low >= 0 else -np.inf
    return max(low - margin, floor), high + margin


def _field(predictor: Predictor, at: int) -> Field:
    column, values = predictor.locked.recipe.columns[at], predictor.locked.development.X[:, at]
    distinct = np.unique(values[~np.isnan(values)])
    if column.levels or len(distinct) == 2:
        return Field(column.name, column.levels or tuple(map(number_label, distinct.tolist())))
    seen = float(distinct[0]), float(distinct[-1])
    possible = predictor.mapping.limits.get(column.name) or _possible(column.name, distinct)
    return Field(column.name, (), seen, possible, float(np.nanmedian(values)))


def ranked_fields(predictor: Predictor) -> list[Field]:
    """The largest mean SHAP contribution in development comes first."""
    if predictor.declined:
        return [_field(predictor, at) for at in predictor.used]
    patients = predictor.locked.development
    quick = (rows for rows in RANKED_ROWS if within_budget(predictor.locked, predictor.name, rows))
    sample = patients.take(
        np.arange(0, len(patients), len(patients) // next(quick, RANKED_ROWS[-1]) + 1)
    )
    importance = np.nanmean(np.abs(predictor.explain(sample).values), axis=0)
    return [_field(predictor, predictor.used[at]) for at in np.argsort(-importance, kind="stable")]


def body_mass(fields: list[Field]) -> BodyMass | None:
    """Where the model has its own height or weight, that field serves, in its own unit."""

    def find(pattern: re.Pattern[str]) -> Field | None:
        return next((f for f in fields if pattern.search(_words(f.name)) and not f.options), None)

    if (bmi := find(BMI)) is None or not 12 < bmi.typical < 60:
        return None
    height = find(HEIGHT) or Field("Height (cm)", possible=(30, 260), typical=170)
    weight = find(WEIGHT) or Field("Weight (kg)", possible=(1, 500), typical=70)
    metres = 1 if height.typical < 3 else 0.0254 if height.typical < 90 else 0.01
    implied = bmi.typical * (height.typical * metres) ** 2
    kilograms = 0.45359237 if weight.typical > 1.6 * implied and weight in fields else 1
    return BodyMass(bmi.name, height, weight, kilograms / metres**2)
