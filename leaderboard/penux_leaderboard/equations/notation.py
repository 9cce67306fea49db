"""An equation's terms and steps, as text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from penux_bench.apply.export.equations import DIGITS
from penux_bench.apply.export.inputs import level_label
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.model.plain.links import Line
from penux_bench.results.equation import Equation, Shape, Term, Value

GAP = "Not recorded"
WHOLE = re.compile(r"-?\d+(\.0+)?")
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def figure(value: float, digits: int | None = None) -> str:
    """In full, or to some significant digits."""
    text = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    return text.replace("-", "−")


def _signed(value: float, digits: int | None = None) -> str:
    return f"{'−' if value < 0 else '+'} {figure(abs(value), digits)}"


def value_name(term: Term, value: Value, words: Dictionary) -> str:
    if isinstance(value, str):
        return level_label(words, term.name, value, EMPTY_LEVEL in term.levels)
    return GAP if value is None else figure(value)


def by_codes(term: Term, words: Dictionary) -> Term:
    """A number's term as levels, if the dictionary lists every whole number in its usual range."""
    codes = {float(code): code for code in words.entry(term.name).levels if WHOLE.fullmatch(code)}
    if not (codes and term.shape and term.shape.usual):
        return term
    (low, high), examples = term.shape.usual, (term.typical, term.unusual)
    are_whole = low.is_integer() and high.is_integer() and all(x in codes for x in examples)
    if not are_whole or sum(low <= code <= high for code in codes) <= high - low:
        return term
    levels = {code: round(term.adds(value), DIGITS) + 0.0 for value, code in codes.items()}
    typical, unusual = (code for x in examples for value, code in codes.items() if value == x)
    changes = {"shape": None, "levels": levels, "typical": typical, "unusual": unusual}
    return term.model_copy(update=changes)


def named_values(term: Term, words: Dictionary) -> list[tuple[str, float]]:
    """What each level adds, and then a gap."""
    values = [*words.ordered(term.name, term.levels), *[None] * (term.gap is not None)]
    return [(value_name(term, value, words), term.adds(value)) for value in values]


def stretches(breaks: Sequence[float]) -> list[str]:
    if not (cuts := [figure(cut) for cut in breaks]):
        return ["Any value"]
    between = (f"{low} to under {high}" for low, high in pairwise(cuts))
    return [f"Under {cuts[0]}", *between, f"{cuts[-1]} or more"]


def _variable(shape: Shape) -> str:
    text = f"(x {_signed(-shape.centre)})" if shape.centre else "x"
    if shape.spread != 1:
        text = f"({text} / {figure(shape.spread)})"
    bracketed = "(x)" if text == "x" else text
    return f"asinh{bracketed}" if shape.asinh else text


def _polynomial(powers: Sequence[float], variable: str) -> str:
    times = ["", f" × {variable}"]
    times += [f" × {variable}{str(k).translate(RAISED)}" for k in range(2, len(powers))]
    first, *rest = [pair for pair in zip(powers, times, strict=False) if pair[0]] or [(0, "")]
    return " ".join([figure(first[0]) + first[1], *(_signed(c) + text for c, text in rest)])


def term_lines(term: Term, words: Dictionary) -> list[str]:
    lines = [] if term.levels else ["Withheld: it rests on too few patients"]
    if (shape := term.shape) and shape.breaks:
        pieces = zip(stretches(shape.breaks), shape.powers, strict=True)
        lines = [f"u = {_variable(shape)}"] * (len(shape.powers[0]) > 1)
        lines += [f"{stretch}: {_polynomial(powers, 'u')}" for stretch, powers in pieces]
    elif shape:
        lines = [_polynomial(shape.powers[0], _variable(shape))]
    return lines + [f"{name}: {figure(adds)}" for name, adds in named_values(term, words)]


def _output(scale: str) -> str:
    return "1 / (1 + exp(−L))" if scale == "log-odds" else "min(max(L, 0), 1)"


def score_steps(scale: str, smoothing: float | None) -> list[tuple[str, str]]:
    """From the sum L to the score s that a calibrator reads: each step's name and formula."""
    if smoothing is None:
        return [("s", "L")]
    pad = figure(smoothing, 6)
    return [("p", _output(scale)), ("s", f"ln((p + {pad}) / (1 − p + {pad}))")]


def risk_steps(scale: str, line: Line | None) -> list[tuple[str, str]]:
    if line is None:
        return [("risk", _output(scale))]
    z = f"{figure(line.slope, 6)} × s {_signed(line.intercept, 6)}"
    return [*score_steps(scale, line.smoothing), ("z", z), ("risk", "1 / (1 + exp(−z))")]


def worked_steps(equation: Equation, total: float) -> list[tuple[str, str, float]]:
    """Each step from the total to the risk, with its value for this total."""
    totals, line = np.array([total]), equation.calibration
    values = {"L": equation.summed(totals), "p": equation.output(totals)}
    values["risk"] = equation.risk(totals)
    if line:
        p, pad = values["p"], line.smoothing
        values["s"] = p if pad is None else np.log((p + pad) / (1 - p + pad))
        values["z"] = line.slope * values["s"] + line.intercept
    added = f"{_signed(equation.point, 6)} × total" if equation.point else "+ total"
    steps = [("L", f"{figure(equation.intercept, 7)} {added}"), *risk_steps(equation.scale, line)]
    return [(name, formula, values[name].item()) for name, formula in steps]
