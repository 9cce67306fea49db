"""Rewrite an exported model as an equation that a reader can work by hand."""

import math
from collections.abc import Sequence

import numpy as np

from penux_bench.apply.export.document import Document, Input, Member
from penux_bench.apply.locked.gap_rule import GapRule
from penux_bench.model.plain.pipeline import Number, PlainModel
from penux_bench.model.plain.sums import Sum, substituted
from penux_bench.results.equation import Equation, Shape, Term, Value

MOST_PREDICTORS = 150
DIGITS = 5
UPPER_QUARTILE = 14
"""Its place among an input's quantiles."""


def is_printable(model: PlainModel) -> bool:
    """Curves that add up to a mere score, as naive Bayes's do, are not worth a reader's time."""
    formula = model.formula
    if formula.trees or formula.layers or (formula.curves and formula.scale == "score"):
        return False
    return len(set(model.source)) <= MOST_PREDICTORS


def equation_in(document: Document) -> Equation | None:
    member = document.members[0]
    if document.blend or not is_printable(member):
        return None
    return equation_of(member, document.inputs, document.gaps, document.threshold)


def equation_of(
    member: Member, inputs: Sequence[Input], gaps: GapRule, threshold: float
) -> Equation:
    formula, terms, intercept = member.formula, {}, member.formula.intercept
    at_gap, *at_levels = _probed(member, inputs)
    for at in np.unique(member.source).tolist():
        each = inputs[at]
        shape = None if each.levels or each.kind == "category" else _shape(member, at, each)
        levels = {level.text: row[at] for level, row in zip(each.levels, at_levels, strict=False)}
        learned = gaps.rarity[at] is not None and not each.tick_box
        fixed = at not in member.filling.inputs or not member.filling.rounds
        # With nothing else to show, the term is written for a patient who lacks the value.
        gap = at_gap[at] if (learned and fixed) or not (shape or levels) else None
        typical, unusual = _examples(each, shape)
        term = Term(
            name=each.name, shape=shape, levels=levels, gap=gap, typical=typical, unusual=unusual
        )
        base = _least(term) if formula.point else term.adds(typical)
        terms[at] = _rounded(term, base, formula.point or 1, 0 if formula.point else DIGITS)
        intercept += base
    order = sorted(terms, key=lambda at: -_strength(terms[at], inputs[at]))
    return Equation(
        pipeline=member.name,
        scale=formula.scale,
        intercept=intercept,
        point=formula.point,
        terms=[terms[at] for at in order],
        fills_from_others=bool(member.filling.rounds),
        calibration=member.calibration,
        threshold=threshold,
    )


def _probed(member: Member, inputs: Sequence[Input]) -> np.ndarray:
    """What each input adds as a gap, and then at each of its levels."""
    X = np.full((1 + max((len(each.levels) for each in inputs), default=0), len(inputs)), np.nan)
    for at, each in enumerate(inputs):
        X[1 : 1 + len(each.levels), at] = [level.value for level in each.levels]
    design = member.design(X)
    parts = design.astype(float) * (member.formula.weights or 0)
    for curve in member.formula.curves:
        parts[:, curve.column] += curve(design)
    return parts @ (member.source[:, None] == np.arange(len(inputs)))


def _pieces(formula: Sum, column: int) -> tuple[np.ndarray, np.ndarray]:
    """The breaks and polynomials of a column's curves and weight, taken together."""
    curves = [(c.breaks, c.coefficients) for c in formula.curves if c.column == column]
    if formula.weights and formula.weights[column]:
        curves.append(([], [[0, formula.weights[column]]]))
    breaks = np.unique([each for own, _ in curves for each in own])
    powers = np.zeros((len(breaks) + 1, max((len(rows[0]) for _, rows in curves), default=1)))
    for own, rows in curves:
        stretch = np.searchsorted(own, [-np.inf, *breaks], "right")
        powers[:, : len(rows[0])] += np.array(rows)[stretch]
    return breaks, powers


def _shape(member: Member, at: int, each: Input) -> Shape | None:
    """None if its numbers would tell of too few patients. A scorecard's round cuts do not."""
    # The model may read only whether it was recorded.
    shifts, breaks, powers = [], np.empty(0), np.zeros((1, 1))
    for place in np.flatnonzero(member.source == at).tolist():
        if isinstance(column := member.columns[place], Number):
            shifts, (breaks, powers) = column.shifts, _pieces(member.formula, place)
    low, high = each.usual or (0, 0)
    if asinh := bool(shifts and shifts[0].asinh):
        centre, spread, shifts = shifts[0].centre, shifts[0].spread, shifts[1:]
        slope, start = 1.0, 0.0
    else:
        curved = powers.shape[1] > 2 and high > low
        centre, spread = each.median or 0, 10 ** math.floor(math.log10(high - low)) if curved else 1
        slope, start = spread, centre
    # The model's column is start + slope * u.
    for shift in shifts:
        slope, start = slope / shift.spread, (start - shift.centre) / shift.spread
    places_kept = DIGITS - 1 - math.floor(math.log10(spread if asinh else high - low or 1))
    if asinh or shifts:
        u = (breaks - start) / slope
        breaks = np.round(centre + spread * (np.sinh(u) if asinh else u), places_kept)
    else:
        breaks = np.array([float(str(np.float32(cut))) for cut in breaks])
    # A spread wider than the usual range is made by the few patients outside it.
    if not (member.formula.point or (each.usual and high - low >= spread * asinh)):
        return None
    return Shape(
        centre=round(centre, places_kept) if asinh else centre,
        spread=round(spread, places_kept) if asinh else spread,
        asinh=asinh,
        breaks=breaks.tolist(),
        powers=substituted(powers, start, slope).tolist(),
        usual=each.usual,
    )


def _examples(each: Input, shape: Shape | None) -> tuple[Value, Value]:
    if shape:
        others = [*each.quantiles[UPPER_QUARTILE:], *each.quantiles[::-1]]
        return shape.centre, next((x for x in others if x != each.median), shape.centre)
    common = [level.text for level in sorted(each.levels, key=lambda level: -(level.share or 0))]
    return (common[0], common[:2][-1]) if common else (None, None)


def _least(term: Term) -> float:
    steps = [row[0] for row in term.shape.powers] if term.shape else []
    return min([*steps, *term.levels.values(), *([] if term.gap is None else [term.gap])])


def _rounded(term: Term, base: float, unit: float, decimals: int) -> Term:
    def rounded(value: float, less: float = base) -> float:
        return round((value - less) / unit, decimals) + 0.0

    def slope(value: float) -> float:
        """One in the user's own units may be tiny, and still matter."""
        in_units = term.shape and term.shape.spread == 1
        return float(f"{value:.{DIGITS}g}") if in_units and abs(value) < 0.1 else rounded(value, 0)

    changes = {
        "levels": {text: rounded(adds) for text, adds in term.levels.items()},
        "gap": None if term.gap is None else rounded(term.gap),
        "shape": term.shape
        and term.shape.model_copy(
            update={"powers": [[rounded(c), *map(slope, rest)] for c, *rest in term.shape.powers]}
        ),
    }
    return term.model_copy(update=changes)


def _strength(term: Term, each: Input) -> float:
    """Roughly, the variance of what it adds."""
    adds, shares = list(term.levels.values()), [level.share or 0.0 for level in each.levels]
    if term.shape and each.quantiles:
        adds = term.shape(np.array(each.quantiles)).tolist()
        shares = [1 / len(adds)] * len(adds)
    weights = np.append(np.multiply(shares, 1 - each.gap_share), each.gap_share)
    values = np.append(adds, term.gap or 0)
    return float(weights @ (values - weights @ values) ** 2)
