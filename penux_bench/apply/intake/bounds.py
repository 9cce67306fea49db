"""A number's usual and possible values, by what enough patients share."""

import math
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from penux_bench.apply.intake.limits import possible_range
from penux_bench.apply.locked.models import Locked
from penux_bench.data.dictionary.entries import level_key
from penux_bench.stats.small_groups import SMALLEST_CELL, can_summarise, capped, common_range

DIGITS = 3
PERCENTILES = np.arange(5, 100, 5)


@dataclass(frozen=True)
class Bounds:
    usual: tuple[float, float] | None
    quantiles: list[float]
    possible: tuple[float | None, float | None]
    """The dictionary's ends, and otherwise a guess."""


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _on_a_grid(values: np.ndarray, span: float) -> list[float]:
    """To three digits, or finer where those would blur a narrow range such as that of pH."""
    places = 1 - math.floor(math.log10(span)) if span > 0 else -300
    return [min(rounded(v), round(v, places), key=lambda r: abs(r - v)) for v in values.tolist()]


def _outwards(low: float, high: float) -> tuple[float, float]:
    def end(value: float, outwards: int) -> float:
        size = min(abs(value), high - low) or abs(value) or 1
        step = 10.0 ** (math.floor(math.log10(size)) - 1)
        return float(f"{outwards * math.ceil(round(outwards * value / step, 6)) * step:.12g}") + 0.0

    return end(low, -1), end(high, 1)


@singledispatch
def bounds(locked: Locked, at: int) -> Bounds:
    """An export states its own."""
    name, rows, words = locked.recipe.columns[at].name, locked.development, locked.dictionary
    known = ~np.isnan(rows.X[:, at])
    values, person, usual, quantiles = rows.X[known, at], rows.person[known], None, []
    guessed: tuple[float | None, float | None] = None, None
    if locked.levels(at) is None and can_summarise(values, person):
        usual = _outwards(*sorted(common_range(values, person)))
        inside, span = capped(values, person), usual[1] - usual[0]
        quantiles = _on_a_grid(np.percentile(inside, PERCENTILES, method="nearest"), span)
        seen = values.min(), values.max()
        guessed = possible_range([name, words.title(name)], usual, quantiles, seen)
    low, high = (
        guess and rounded(guess) if stated is None else stated
        for stated, guess in zip(
            (words.entry(name).low, words.entry(name).high), guessed, strict=True
        )
    )
    return Bounds(usual, quantiles, (low, high))


def implausible(locked: Locked, X: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Of the cells `outside` the range, those that the calculator would refuse."""
    found = np.zeros(X.shape, bool)
    for at in np.flatnonzero(outside.any(axis=0)).tolist():
        low, high = np.array(bounds(locked, at).possible, float)
        found[:, at] = outside[:, at] & ((X[:, at] < low) | (X[:, at] > high))
    return found


def unlisted(locked: Locked, at: int, values: np.ndarray) -> np.ndarray:
    """Numbers that are not among the dictionary's levels."""
    codes = set(map(level_key, locked.dictionary.entry(locked.recipe.columns[at].name).levels))
    found = np.unique(values[~np.isnan(values)]).tolist()
    return np.isin(values, [value for value in found if level_key(value) not in codes])


@singledispatch
def takes_only_codes(locked: Locked, at: int) -> bool:
    """A dictionary may name just the ends of a scale, or a count's 0. Its reader then adds
    development's other values bare, as it leaves rare codes. So the common ones must have names."""
    levels = locked.dictionary.entry(locked.recipe.columns[at].name).levels
    named = {level_key(code) for code, name in levels.items() if name != code}
    values = locked.development.X[:, at]
    if len(named) < 2 or locked.levels(at) is not None or unlisted(locked, at, values).any():
        return False
    found, rows = np.unique(values[~np.isnan(values)], return_counts=True)
    return named.issuperset(map(level_key, found[rows >= SMALLEST_CELL].tolist()))
