"""Numbers and lists as a reader should see them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from penux_bench.phrases import signed
from penux_bench.results.manifest import Outline
from penux_leaderboard.blocks import Cell

UNDEFINED = "undefined"
SMALLEST_P = 0.001
Row = Mapping[Any, Any]


def number(value: Any, digits: int = 2, sign: str = "") -> str:
    if pd.isna(value):
        return UNDEFINED
    text = signed(value, digits) if sign else f"{value:z,.{digits}f}"
    return text.replace("-", "−").replace("inf", "∞")


def percent(value: Any, digits: int = 0) -> str:
    """Only all is 100%, and only none is 0%."""
    if pd.isna(value):
        return UNDEFINED
    while digits < 4 and 0 < value < 1 and round(100 * value, digits) in (0, 100):
        digits += 1
    return f"{number(100 * value, digits)}%"


def p_value(value: Any) -> Cell:
    if pd.isna(value):
        return Cell(UNDEFINED)
    return Cell(f"< {SMALLEST_P}" if value < SMALLEST_P else number(value, 3), value=value)


def interval(low: Any, high: Any, digits: int = 2, sign: str = "") -> str:
    if pd.isna(low) or pd.isna(high):
        return ""
    while digits < 6 and low != high and round(low, digits) == round(high, digits):
        digits += 1
    between = " to " if sign or low < 0 else "–"
    return f"{number(low, digits, sign)}{between}{number(high, digits, sign)}"


def in_final_model(choice: Row) -> str:
    """Of a row of `choices`. Older runs did not store the final weight."""
    if not choice["locked"]:
        return "No"
    weight = choice.get("locked_weight", 1)
    return "Yes" if weight == 1 else percent(weight, 1)


def figure_cell(value: Any, digits: int = 0) -> Cell:
    return Cell(number(value, digits), value=None if pd.isna(value) else value)


def estimate(row: Row, name: str, sign: str = "", digits: int = 2) -> Cell:
    """`row[name]` over its interval, which is in NAME_low and NAME_high."""
    if pd.isna(value := row.get(name)):
        return Cell(UNDEFINED)
    digits = 3 if name in ("auc", "brier", "difference") else digits
    bounds = interval(row.get(f"{name}_low"), row.get(f"{name}_high"), digits, sign)
    return Cell(number(value, digits, sign), bounds, value)


def share(row: Row, name: str, digits: int = 0) -> Cell:
    """As `estimate`, in percentages."""
    if pd.isna(value := row.get(name)):
        return Cell(UNDEFINED)
    low, high = row.get(f"{name}_low", math.nan), row.get(f"{name}_high", math.nan)
    bounds = "" if pd.isna(low) else f"{interval(100 * low, 100 * high, digits)}%"
    return Cell(percent(value, digits), bounds, value)


def in_words(cell: Cell) -> str:
    return f"{cell.text} (95% CI {cell.detail})" if cell.detail else cell.text


def calibration_words(row: Row) -> str:
    return " ".join(
        f"{name.capitalize()} {in_words(estimate(row, f'calibration_{name}'))}, ideally {ideal}."
        for name, ideal in (("slope", 1), ("intercept", 0))
        if f"calibration_{name}" in row
    )


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def listed(names: Iterable[str], most: int = 6) -> str:
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listed_in_full(names: Iterable[str]) -> str:
    names = list(names)
    return listed(names, most=len(names))


def design(plan: Outline) -> str:
    if plan["holdout"]:
        return "a temporal hold-out" if plan["splitter"] == "temporal" else "a held-out test set"
    folds = len(plan["folds"]) // plan["repeats"]
    kind = "leave-one-site-out" if plan["splitter"] == "site" else f"{folds}-fold"
    repeated = f", repeated {plan['repeats']} times" if plan["repeats"] > 1 else ""
    return f"nested {kind} cross-validation{repeated}"


def capitalised(text: str) -> str:
    """`k-nearest` keeps its k."""
    return text[:1].upper() + text[1:] if text[:2].isalpha() and text[:2].islower() else text


def phrase(name: str, about: str) -> str:
    """A plugin's own description, fit for the middle of a sentence."""
    if re.match(r"(?!Gaussian)[A-Z][a-z]+\b|A ", about):
        about = about[0].lower() + about[1:]
    return about.rstrip(".") or name


def first_words(about: str) -> str:
    """A model's description up to its first qualification: "A points score"."""
    return re.sub(r"(,| \(|:|;|\.( |$)| with ).*", "", about)


def link(text: str, href: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(href, text)
