"""Let a height and a weight stand in for a BMI that is not typed."""

import re
from dataclasses import dataclass

from penux_bench.apply.intake.limits import BMI, HEIGHT, WEIGHT, spaced
from penux_leaderboard.calculator.fields import Ends, Field

METRES = (1, 0.01, 0.0254)
KILOGRAMS = (1, 0.45359237)
USUAL_METRES = 1.68
# How far the BMI of the median height and weight may lie from the median BMI.
AGREEMENT = 0.2


@dataclass(frozen=True)
class BodyMass:
    bmi: Field
    height: Field
    weight: Field
    factor: float
    """The BMI is this times the weight, over the height squared."""


def _asked(label: str, unit: str, possible: Ends) -> Field:
    hint = "Only to work out an empty BMI"
    return Field(
        name=None, label=label, unit=unit, hint=hint, is_predictor=False, possible=possible
    )


def body_mass(fields: list[Field]) -> BodyMass | None:
    """The model's own height and weight serve, in their units, if the medians bear them out:
    a column that is named like a weight may be a weight loss."""

    def named(pattern: re.Pattern[str]) -> list[tuple[Field, float]]:
        found = (
            f for f in fields if any(pattern.search(spaced(n or "")) for n in (f.name, f.label))
        )
        return [(field, field.median) for field in found if field.median]

    indices = [(field, median) for field, median in named(BMI) if 12 < median < 60]
    if len(indices) != 1:
        return None
    [(bmi, typical)] = indices
    heights = [(f, unit, unit * median) for f, median in named(HEIGHT) for unit in METRES]
    heights = [each for each in heights if 1 < each[2] < 2]
    if len(heights) != 1:
        heights = [(_asked("Height", "cm", (30, 275)), 0.01, USUAL_METRES)]
    [(height, metres, tall)] = heights
    weights = [
        (field, unit)
        for field, median in named(WEIGHT)
        for unit in KILOGRAMS
        if abs(unit * median / tall**2 / typical - 1) < AGREEMENT
    ]
    weight, kilograms = weights[0] if len(weights) == 1 else (_asked("Weight", "kg", (1, 650)), 1)
    return BodyMass(bmi, height, weight, kilograms / metres**2)
