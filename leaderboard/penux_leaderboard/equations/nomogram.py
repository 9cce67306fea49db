"""A nomogram: a ruler for each leading predictor, and one from the total of points to the risk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.results.equation import Equation, Shape, Term
from penux_leaderboard.blocks import Drawing
from penux_leaderboard.equations.notation import figure, named_values
from penux_leaderboard.equations.rulers import Ruler, Tick, drawn
from penux_leaderboard.wording import count

MOST_PREDICTORS = 10
RISKS = (0.1, 0.5, 0.01, 0.9, 0.05, 0.3, 0.7, 0.2, 0.02, 0.8, 0.4, 0.6, 0.95, 0.001, 0.005, 0.99)
WIDE, NARROW = 900, 350


@dataclass(frozen=True)
class Scale:
    """One predictor's ticks, at what they add to the total."""

    name: str
    ticks: list[Tick]
    low: float
    high: float


def _multiples(low: float, high: float, step: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [float(f"{times * step:.12g}") for times in range(first, last + 1)]


def _round_values(low: float, high: float) -> list[float]:
    """The roundest first."""
    decade = 10.0 ** math.floor(math.log10((high - low) / 2))
    steps = [decade * size for size in (5, 1, 0.5, 0.1) if (high - low) / (decade * size) <= 12]
    return list(dict.fromkeys(value for step in steps for value in _multiples(low, high, step)))


def _number_ticks(shape: Shape, low: float, high: float) -> Iterator[Tick]:
    """Where a curve turns back, its values go on the other side of the ruler."""
    # A skewed value needs finer ticks around its median.
    near = min(shape.centre - low, high - shape.centre)
    finer = _round_values(shape.centre - near, shape.centre + near) if near > 0 else []
    decades = (lead * 10.0**k for lead in (1, 5, 2) for k in range(-3, 7) if shape.asinh)
    rounds = [value for value in decades if low < value < high and 10 * low < high]
    values = np.array([low, high, *_round_values(low, high), *rounds, *finer])
    adds = shape(values)
    rising = shape(values + (high - low) * 1e-4) >= adds
    onwards = rising.mean() >= 0.5
    for value, at, rises in zip(values.tolist(), adds.tolist(), rising, strict=True):
        yield Tick(figure(value, 9), at, above=bool(rises != onwards))


def _scale(term: Term, words: Dictionary) -> Scale:
    ticks = [Tick(name, adds, needed=True) for name, adds in named_values(term, words)]
    reach = [tick.at for tick in ticks]
    if (shape := term.shape) and shape.usual and shape.usual[0] < shape.usual[1]:
        ticks = [*_number_ticks(shape, *shape.usual), *ticks]
        reach = [*(tick.at for tick in ticks), *shape(np.linspace(*shape.usual))]
    return Scale(words.title(term.name), ticks, min(reach, default=0), max(reach, default=0))


def nomogram(equation: Equation, words: Dictionary) -> Drawing | None:
    scales = [_scale(term, words) for term in equation.terms[:MOST_PREDICTORS]]
    longest = max(scale.high - scale.low for scale in scales)
    if not longest:
        return None
    tens = [Tick(str(points), points / 100) for points in (*range(0, 101, 20), *range(10, 100, 20))]
    rulers = [Ruler("Points", tens, 1, gridded=True)]
    for scale in scales:
        ticks = [tick._replace(at=(tick.at - scale.low) / longest) for tick in scale.ticks]
        rulers.append(Ruler(scale.name, ticks, (scale.high - scale.low) / longest, gridded=True))
    totals = np.linspace(0, 100 * sum(scale.high - scale.low for scale in scales) / longest, 2001)
    risks = equation.risk(sum(scale.low for scale in scales) + totals * longest / 100)
    rulers += _total_and_risk(totals, risks)
    caption = (
        "Read each predictor's points from the top ruler, add them up, and read the risk under "
        "the total."
    )
    if any(tick.above for scale in scales for tick in scale.ticks):
        caption += " Numbers above a ruler are past a point where that predictor's effect turns."
    if others := len(equation.terms) - len(scales):
        caption += (
            " That risk holds only for a patient who is typical in the rest: "
            f"{count(others, 'weaker predictor')}, which the equation below includes."
        )
    title = f"Nomogram of the {len(scales)} strongest predictors" if others else "Nomogram"
    return Drawing(title, drawn(rulers, WIDE), drawn(rulers, NARROW), caption)


def _total_and_risk(totals: np.ndarray, risks: np.ndarray) -> list[Ruler]:
    """Totals whose risk is all but 0 or 1 are left off, to give the others room."""
    inside = totals[(risks >= min(RISKS) * 0.9) & (risks <= 1 - (1 - max(RISKS)) * 0.9)]
    low, high = inside[[0, -1]] if len(inside) > 1 else totals[[0, -1]]
    # A weak model's risks may all lie between two of the usual ticks.
    finer = _round_values(risks.min(), risks.max()) if 1e-4 < np.ptp(risks) < 0.3 else []
    rising = np.argsort(risks)

    def tick(text: str, total: float) -> Tick:
        return Tick(text, (total - low) / (high - low))

    marks = [
        tick(f"{figure(100 * risk, 3)}%", np.interp(risk, risks[rising], totals[rising]))
        for risk in (*RISKS, *finer)
        if max(risks.min(), min(RISKS)) <= risk <= risks.max()
    ]
    sums = [tick(figure(total), total) for total in _round_values(low, high) if total % 1 == 0]
    return [Ruler("Total points", sums, 1), Ruler("Risk", marks, 1)]
