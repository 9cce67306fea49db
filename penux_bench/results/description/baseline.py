"""One variable in two groups: its summary and its test, in full and as it may be shared."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from penux_bench.data.cohort import Column
from penux_bench.results.description.levels import level_names
from penux_bench.stats.group_tests import T_TEST, count_test, group_tests, kolmogorov_smirnov_p
from penux_bench.stats.small_groups import MOST_LEVELS, Cells, can_summarise

Row = dict[str, Any]
GROUPS = ("first", "second", "all")
NOT_RECORDED = "(not recorded)"
OTHER = "(other)"
WITHHELD = "withheld"
FIELDS = [
    *("variable", "level", "summary", "test", "p", "significant", "ks_p", "missing"),
    *(group + part for group in GROUPS for part in ("", "_sd", "_q1", "_q3", "_rows")),
]
MOST_CODES = 5


class Compared(NamedTuple):
    full: list[Row]
    shared: list[Row]


def compare(
    column: Column,
    values: np.ndarray,
    first: np.ndarray,
    patient: np.ndarray,
    merged: Sequence[float] = (),
) -> Compared:
    """`first` marks the rows of the first group. Gaps are counted apart, in `missing`.

    The levels with the `merged` values are not shared apart, however common they are here.
    """
    known = ~np.isnan(values)
    about = {"variable": column.name, "missing": int((~known).sum()), "all_rows": len(values)}
    about |= {"first_rows": int(first.sum()), "second_rows": int((~first).sum())}
    values, first, patient = values[known], first[known], patient[known]
    distinct, codes = np.unique(values, return_inverse=True)
    if column.levels is None and not _are_codes(values, distinct):
        full = _numbers(values[first], values[~first])
        sides = (side for side in (first, ~first) if side.any())
        is_safe = all(can_summarise(values[side], patient[side]) for side in sides)
        shared = full if is_safe else _withheld(full[0])
    else:
        names = level_names(column, distinct)
        cells = Cells(codes, ~first, patient, max(len(names), 1))
        rows = np.bincount(2 * codes + ~first, minlength=2 * cells.levels).reshape(-1, 2)
        already = np.isin(distinct, merged) if names else False
        pools = cells.pooled(0), cells.pooled(already=already)
        full, shared = (_counts(names, rows, rare) for rare in pools)
    return Compared([about | row for row in full], [about | row for row in shared])


def _are_codes(values: np.ndarray, distinct: np.ndarray) -> bool:
    """Quartiles say next to nothing of a few grades, or of a count that is mostly 0."""
    if len(distinct) <= 2:
        return True
    if len(distinct) > MOST_LEVELS or (distinct % 1).any():
        return False
    return len(distinct) <= MOST_CODES or not np.ptp(np.quantile(values, (0.25, 0.75)))


def _withheld(tested: Row) -> list[Row]:
    """An exact P value would give a small table away, so only its side of 0.05 is kept."""
    return [{"summary": WITHHELD, "significant": tested.get("significant")}]


def _verdict(test: str, p: float) -> Row:
    return {"test": test, "p": p, "significant": None if np.isnan(p) else bool(p < 0.05)}


def _numbers(first: np.ndarray, second: np.ndarray) -> list[Row]:
    row: Row = {"summary": "median"}
    if min(len(first), len(second)) >= 2:
        tested = group_tests(first[:, None], second[:, None])
        row |= _verdict(tested.test[0], float(tested.p[0]))
        row["ks_p"] = kolmogorov_smirnov_p(first, second)
    for group, values in zip(GROUPS, (first, second, np.append(first, second)), strict=True):
        if row.get("test") == T_TEST:
            row |= {"summary": "mean", group: values.mean(), f"{group}_sd": values.std(ddof=1)}
        elif len(values):
            low, median, high = np.quantile(values, (0.25, 0.5, 0.75))
            row |= {group: median, f"{group}_q1": low, f"{group}_q3": high}
    return [row]


def _counts(names: list[str], rows: np.ndarray, rare: np.ndarray) -> list[Row]:
    if rare.all() or not names:
        return _withheld(_verdict(*count_test(rows)))
    levels = [(name, rows[at]) for at, name in enumerate(names) if not rare[at]]
    if rare.any():
        levels.append((OTHER, rows[rare].sum(axis=0)))
    # The test too sees the rare levels as one.
    verdict = _verdict(*count_test(np.array([counts for _, counts in levels])))
    return [
        {"level": name, "summary": "count", "first": a, "second": b, "all": a + b} | verdict
        for name, (a, b) in levels
    ]
