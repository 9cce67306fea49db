"""Columns that all but give the outcome away.

A column is reported only if it is both too good for an honest predictor and too good for luck,
given how many columns were tried.
"""

from dataclasses import dataclass, replace
from math import erfc, lgamma, log, pi, sqrt

import numpy as np

from penux_bench.data.cells.variables import Variable
from penux_bench.stats.auc import auc

LEAKING_AUC = 0.98
"""The best single measurement in the Wisconsin breast-cancer table reaches 0.975."""
LEAKING_AGREEMENT = 0.95
STRONG_AUC = 0.9
FALSE_ALARMS = 1e-3
_MOST_CODES = 12
_MANY_STRONG = 3
_MOST_STRAYS = 0.02
_SMALL_CLASS = 30


@dataclass(frozen=True)
class Suspicion:
    evidence: str
    stops: bool
    """False for a column that is strong but may well be honest."""
    borderline: bool = False
    partial: bool = False
    """It misses some events, which other columns may give away."""


def luck_among(variables: list[Variable]) -> float:
    """The log of the chance below which a finding about one of these columns counts."""
    return log(FALSE_ALARMS / max(len(variables), 1))


def thinned(y: np.ndarray) -> slice:
    """Enough of a long table's rows to show the shape of a column."""
    return slice(None, None, 2 * (len(y) // 20_000) + 1)


def suspicions(variables: list[Variable], y: np.ndarray) -> dict[str, Suspicion]:
    """By column name. `y` holds 0 and 1, one for each of a variable's values."""
    luck = luck_among(variables)
    found = {each.name: why for each in variables if (why := _suspect(each, y, luck))}
    # Where many measurements are strong, the best of them overshoots further in a small sample.
    if not many_are_strong(found):
        return found
    return {
        name: replace(why, stops=False) if why.borderline else why for name, why in found.items()
    }


def many_are_strong(found: dict[str, Suspicion]) -> bool:
    """As in cytology, where a few honest measurements can tell nearly every row."""
    return sum(not why.stops for why in found.values()) >= _MANY_STRONG


def _suspect(variable: Variable, y: np.ndarray, luck: float) -> Suspicion | None:
    values = variable.values
    if variable.gaps:
        gap = np.isnan(values)
        if evidence := _by_gaps(gap, y, luck):
            return Suspicion(evidence, stops=True)
    coded = variable.levels is not None or len(variable.distinct) <= _MOST_CODES
    if coded and (evidence := _by_levels(variable.distinct.searchsorted(values), y, luck)):
        return Suspicion(evidence, stops=True)
    if (mark := mark_of_events(variable, y, luck)) is not None:
        caught, events = int(y @ mark), int(y.sum())
        # In a small sample, an honest sign that is very specific can mark half of the events.
        if caught >= events * (0.5 if events >= _SMALL_CLASS else 0.7):
            evidence = f"it is marked in {split(mark, y)}"
            return Suspicion(evidence, stops=True, partial=caught < 0.9 * events)
    if variable.levels is not None:
        return None
    if not coded and (evidence := _by_one_value(variable, y, luck)):
        return Suspicion(evidence, stops=True)
    return _by_rank(values[~gap], y[~gap], luck) if variable.gaps else _by_rank(values, y, luck)


def log_chance(flagged: np.ndarray, y: np.ndarray) -> float:
    """Chernoff's bound on the chance of so strong a link between two yes/no columns."""
    counts = np.bincount(2 * flagged + y, minlength=4).reshape(2, 2)
    expected = np.outer(counts.sum(1), counts.sum(0)) / len(y)
    seen = counts > 0
    return -float((counts[seen] * np.log(counts[seen] / expected[seen])).sum())


def mark_of_events(variable: Variable, y: np.ndarray, luck: float) -> np.ndarray | None:
    """The rows that hold anything but a blank, a 0 or a "no", if almost all are events."""
    values = variable.values
    if variable.gaps > len(values) / 2:
        mark = ~np.isnan(values)
    elif not _has_a_common_value(variable):
        return None
    else:
        others = np.sort(values[thinned(y)][y[thinned(y)] == 0])
        others = others[: others.searchsorted(np.nan)]
        # A value that nearly all of them share is their median.
        if not len(others) or others[len(others) // 20] != others[-1 - len(others) // 20]:
            return None
        mark = np.abs(values - others[len(others) // 2]) > 0
    return mark if _only_in_events(mark, y) and log_chance(mark, y) < luck else None


def _has_a_common_value(variable: Variable) -> bool:
    """Most measurements have none, and this is far quicker than a look at each class."""
    eighths = variable.present[:: len(variable.present) // 8 + 1]
    return bool((eighths[1:] == eighths[:-1]).any())


def _only_in_events(flagged: np.ndarray, y: np.ndarray) -> bool:
    marked = int(flagged.sum())
    return bool(marked - y @ flagged <= _MOST_STRAYS * min(marked, len(y) - y.sum()))


def split(flagged: np.ndarray, y: np.ndarray) -> str:
    events, caught = int(y.sum()), int(y @ flagged)
    return (
        f"{caught:,} of {events:,} events and "
        f"{int(flagged.sum()) - caught:,} of {len(y) - events:,} other rows"
    )


def _by_gaps(gap: np.ndarray, y: np.ndarray, luck: float) -> str | None:
    events = int(y.sum())
    for state, flagged in (("empty", gap), ("filled", ~gap)):
        caught, marked = int(y @ flagged), int(flagged.sum())
        agreement = (caught / events + 1 - (marked - caught) / (len(y) - events)) / 2
        only_in_events = caught >= events / 2 and _only_in_events(flagged, y)
        if (agreement >= LEAKING_AGREEMENT or only_in_events) and log_chance(flagged, y) < luck:
            return f"it is {state} in {split(flagged, y)}"
    return None


def _by_levels(codes: np.ndarray, y: np.ndarray, luck: float) -> str | None:
    events, sizes = np.bincount(codes, y), np.bincount(codes)
    of_events, of_others = events / events.sum(), (sizes - events) / (len(y) - events.sum())
    risky = of_events > of_others
    agreement = (of_events[risky].sum() + of_others[~risky].sum()) / 2
    if len(sizes) > 2:
        # The best cut of an honest grading overshoots in a small sample.
        smaller = min(events.sum(), len(y) - events.sum())
        agreement -= sqrt(max(agreement * (1 - agreement), 0) / smaller)
    # Any subset of the levels could have been the risky one.
    if agreement < LEAKING_AGREEMENT or log_chance(risky[codes], y) + len(sizes) * log(2) > luck:
        return None
    return (
        f"its values pick out {of_events[risky].sum():.0%} of events and "
        f"{of_others[~risky].sum():.0%} of other rows"
        + (" (if it identifies patients, use --group)" if len(sizes) > _MOST_CODES else "")
    )


def _by_one_value(variable: Variable, y: np.ndarray, luck: float) -> str | None:
    """Among many numeric codes, such as those of discharge, the one for death may rank anywhere."""
    events = np.sort(variable.values[y == 1])
    # A value that most events share is their median.
    usual = events[len(events) // 2]
    if np.count_nonzero(events == usual) <= len(events) / 2:
        return None
    return _by_levels((variable.values == usual).astype(np.int64), y, luck)


def _by_rank(values: np.ndarray, y: np.ndarray, luck: float) -> Suspicion | None:
    area = auc(y, values)
    area = max(area, 1 - area)
    if not area >= STRONG_AUC:
        return None
    events = int(y.sum())
    others = len(y) - events
    if log_chance_of_area(area, events, others) > luck:
        return None
    # A small sample of an honest predictor can overshoot by about this much.
    error = sqrt(area * (1 - area) / min(events, others))
    return Suspicion(
        f"alone it has an AUC of {area:.3f}",
        stops=area - error / 2 >= LEAKING_AUC,
        borderline=area - 2 * error < LEAKING_AUC or min(events, others) < _SMALL_CLASS,
    )


def log_chance_of_area(area: float, events: int, others: int) -> float:
    """The lower of two bounds. The normal one is loose for few rows that separate fully."""
    z = (area - 0.5) * sqrt(12 * events * others / (events + others + 1))
    normal = log(max(erfc(z / sqrt(2)), 1e-300))
    orderings = lgamma(events + others + 1) - lgamma(events + 1) - lgamma(others + 1)
    # Orderings with so few pairs out of order are no more than the partitions of that number.
    as_good = pi * sqrt(2 * (1 - area) * events * others / 3)
    return min(normal, log(2) + as_good - orderings)
