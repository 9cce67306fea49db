"""Keep extreme patients' values out of the constants that scale a model's columns.

Some scalings are made of the lowest and highest value. A mean and an SD give away a patient who
makes most of the variance: exactly, if the others are all alike.
"""

import math

import numpy as np

from penux_bench.apply.export.document import Member
from penux_bench.apply.locked.models import Locked
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.pipeline import Number, Rescale
from penux_bench.model.plain.sums import Sum, substituted
from penux_bench.model.scaling import is_flag, power_of_ten, quartiles
from penux_bench.stats.small_groups import common_range, is_dominated

BY_EXTREMES = ("zero-one", "symmetric")


def without_extremes(member: Member, locked: Locked, read: list[int]) -> Member:
    """The same model, or `NoFormula`. `read` holds the cohort's column for each input."""
    recipe, rows, member = locked.recipe, locked.patients, member.model_copy(deep=True)
    scaling = recipe.scaling or recipe.members[member.name].scaling
    # Rescaling would move a value that lies on a cut to its other side.
    has_cuts = bool(member.formula.trees or member.formula.point)
    filled = dict(zip(member.filling.inputs, member.filling(rows.X[:, read]).T, strict=True))
    for place, column in enumerate(member.columns):
        if column.kind != "number" or not column.shifts:
            continue
        values = filled[column.input]
        if has_cuts and scaling in BY_EXTREMES:
            raise NoFormula(
                f"its scaling, {scaling}, would give away each predictor's lowest and highest "
                "value (trees need no --scaling)"
            )
        kept = column.shifts if has_cuts else column.shifts[:-1]
        is_round = all(math.isclose(each.spread, power_of_ten(each.spread)) for each in kept)
        if not is_round and _tells_exactly(values, rows.person):
            raise NoFormula(
                f"its scaling of {recipe.columns[read[column.input]].name!r} would give away the "
                "value of one patient, who is far from all the others (repeat the run with "
                "--scaling robust, or leave that column out)"
            )
        before = Number(input=column.input, shifts=column.shifts[:-1])(values)
        if not has_cuts and (scaling in BY_EXTREMES or is_dominated(before, rows.person)):
            low, high = sorted(common_range(before, rows.person))
            new = Rescale(centre=low, spread=high - low or 1, asinh=False)
            _absorb(member.formula, place, column.shifts[-1], new)
            column.shifts[-1] = new
    return member


def _tells_exactly(values: np.ndarray, person: np.ndarray) -> bool:
    first, _, third = quartiles(values)
    return bool(first == third and not is_flag(values) and is_dominated(values, person))


def _absorb(formula: Sum, place: int, old: Rescale, new: Rescale) -> None:
    """Change the formula to give from a column's new scale what it gave from the old."""
    stretch, offset = new.spread / old.spread, (new.centre - old.centre) / old.spread
    if formula.weights:
        formula.intercept += offset * formula.weights[place]
        formula.weights[place] *= stretch
    for curve in (curve for curve in formula.curves if curve.column == place):
        curve.breaks = [(each - offset) / stretch for each in curve.breaks]
        curve.coefficients = substituted(np.array(curve.coefficients), offset, stretch).tolist()
    for first in formula.layers[:1]:
        weights = np.array(first.weights[place])
        first.biases = (offset * weights + first.biases).tolist()
        first.weights[place] = (stretch * weights).tolist()
