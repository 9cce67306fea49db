"""Scaling by each column's lowest and highest value would write those two patients' values out."""

from collections.abc import Sequence

import numpy as np

from penux_bench.apply.export.document import Input, Member
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.pipeline import PlainModel, Rescale

BY_EXTREMES = ("zero-one", "symmetric")


def refuse_unless_absorbed(plain: PlainModel, scaling: str) -> None:
    if plain.formula.trees or plain.formula.curves:
        raise NoFormula(
            f"its scaling, {scaling}, would give away each predictor's lowest and highest value "
            "(trees and curves need no --scaling)"
        )


def rescaled(member: Member, inputs: Sequence[Input]) -> Member:
    """The same model on the usual ranges. Its weights absorb the difference."""
    member, count = member.model_copy(deep=True), len(member.columns)
    stretch, offset, formula = np.ones(count), np.zeros(count), member.formula
    for at, column in enumerate(member.columns):
        if column.kind == "number":
            [old], (low, high) = column.shifts, inputs[column.input].usual or (0, 1)
            new = Rescale(centre=low, spread=high - low or 1, asinh=False)
            stretch[at], offset[at] = new.spread / old.spread, (low - old.centre) / old.spread
            column.shifts = [new]
    if formula.weights:
        formula.intercept += float(offset @ formula.weights)
        formula.weights = (stretch * formula.weights).tolist()
    for first in formula.layers[:1]:
        first.biases = (offset @ first.weights + first.biases).tolist()
        first.weights = (stretch[:, None] * first.weights).tolist()
    return member
