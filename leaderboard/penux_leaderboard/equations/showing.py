"""The blocks that show an equation, on a run's page and on a model's card alike."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.results.equation import Equation, Term, Value
from penux_leaderboard.blocks import Block, Cell, Columns, Folded, Strip, Strips, Table, Text
from penux_leaderboard.equations.nomogram import nomogram
from penux_leaderboard.equations.notation import (
    by_codes,
    figure,
    named_values,
    stretches,
    term_lines,
    value_name,
    worked_steps,
)
from penux_leaderboard.wording import count, number, percent

FIRST_LINES = 12
UNUSUAL_IN_EXAMPLE = 3
LINE = Markup("<div>{}</div> ")


def equation_blocks(equation: Equation, words: Dictionary) -> list[Block]:
    if not equation.terms:
        risk = _risk(equation.risk(np.zeros(1)).item())
        return [Text(f"This model uses no predictor. It gives every patient a risk of {risk}.")]
    equation = equation.model_copy(update={"terms": [by_codes(t, words) for t in equation.terms]})
    return list((_scorecard if equation.point else _equation)(equation, words))


def _risk(risk: float) -> str:
    return percent(risk, 2 if risk < 0.01 else 1)


def _limits(equation: Equation) -> str:
    gaps = " Gaps in numbers are filled from the other predictors." * equation.fills_from_others
    return (
        f"Rare labels are not listed.{gaps} For a value "
        "or a gap that is not listed, or a patient with many gaps, use the calculator."
    )


def _bands(term: Term, words: Dictionary) -> list[tuple[str, float]]:
    shape = term.shape
    steps = zip(stretches(shape.breaks), shape.powers, strict=True) if shape else ()
    return [*((name, row[0]) for name, row in steps), *named_values(term, words)]


def _scorecard(equation: Equation, words: Dictionary) -> Iterator[Block]:
    items = {words.title(term.name): _bands(term, words) for term in equation.terms}
    totals = {0.0}
    for bands in items.values():
        totals = {total + points for total in totals for _, points in bands}
    ordered = np.array(sorted(totals))
    risks = equation.risk(ordered)
    alerts = risks >= equation.threshold
    listed = [(name, *band) for name, bands in items.items() for band in bands]
    yield Strips(
        "1. Add up the points",
        [
            Strip(name, [Cell(figure(points), band) for band, points in bands])
            for name, bands in items.items()
        ],
        data=pd.DataFrame(listed, columns=["predictor", "value", "points"]),
        caption=_limits(equation),
    )
    rule = f"A total of {figure(ordered[alerts][0])} or more" if alerts.any() else "No total"
    cells = [Cell(_risk(risk), figure(total)) for total, risk in zip(ordered, risks, strict=True)]
    yield Strips(
        f"2. From the total, read the risk of: {words.event}",
        [Strip("", cells, np.flatnonzero(alerts).tolist())],
        data=pd.DataFrame({"total": ordered, "risk": risks, "alert": alerts}),
        caption=f"{rule} raises an alert{' (shaded)' * bool(alerts.any())}. The risks come from a "
        "fitted curve, and few patients or none had the most extreme totals.",
    )
    yield Folded("A worked example, and the curve's equation", [_worked(equation, words)])


def _equation(equation: Equation, words: Dictionary) -> Iterator[Block]:
    if drawing := nomogram(equation, words):
        yield drawing
    terms = [(words.title(term.name), term_lines(term, words)) for term in equation.terms]
    listed = [(name, line) for name, lines in terms for line in lines]
    asinh = any(term.shape and term.shape.asinh for term in equation.terms)
    yield Table(
        [
            {"Predictor": name, "Adds": Markup().join(map(LINE.format, lines))}
            for name, lines in terms
        ],
        title="What each predictor adds to the total",
        data=pd.DataFrame(listed, columns=["predictor", "adds"]),
        first=1 + int(np.cumsum([len(lines) for _, lines in terms]).searchsorted(FIRST_LINES)),
        stacked=True,
        caption="x is the predictor's value, and a typical value adds 0. "
        + "asinh(v) is ln(v + √(v² + 1)), which tames extreme values. " * asinh
        + _limits(equation),
    )
    yield _worked(equation, words)


def _worked(equation: Equation, words: Dictionary) -> Block:
    """An invented patient, who is typical but for the leading predictors."""
    leading, others = equation.terms[:UNUSUAL_IN_EXAMPLE], equation.terms[UNUSUAL_IN_EXAMPLE:]
    values: list[tuple[Term, Value]] = [(term, term.unusual) for term in leading]
    # On a scorecard, a typical value may be worth points.
    values += [(term, term.typical) for term in others if equation.point]
    decimals, total = 0 if equation.point else 4, sum(term.adds(value) for term, value in values)
    rows = [
        (words.title(term.name), value_name(term, value, words), term.adds(value))
        for term, value in values
    ]
    if others and not equation.point:
        rows.append((count(len(others), "other"), "Typical", 0))
    patient = Table(
        [
            {"Predictor": name, "Value": value, "Adds": Cell(number(adds, decimals), value=adds)}
            for name, value, adds in [*rows, ("Total", "", total)]
        ],
        title="Worked example: an invented patient",
        highlight=[len(rows)],
    )
    steps, line = worked_steps(equation, total), equation.calibration
    caption = f"A risk of {percent(equation.threshold, 1)} or more raises an alert."
    if line:
        caption = f"z is the log-odds after recalibration. {caption}"
        caption += f" The software compresses z past ±{figure(line.tail)}." if line.tail else ""
    working = Table(
        [
            {
                "Step": f"{name} = {formula}",
                "Example": Cell(_risk(value) if name == "risk" else number(value, 4), value=value),
            }
            for name, formula, value in steps
        ],
        title=f"From the total to the risk of: {words.event}",
        highlight=[len(steps) - 1],
        caption=caption,
    )
    return Columns([patient, working])
