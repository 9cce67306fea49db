"""One variable in two groups: its summary and its test, in full and as it may be shared."""

from typing import Any, NamedTuple

import numpy as np

from penux_bench.cohort.cohort import Column
from penux_bench.description.cells import SMALLEST_CELL, pooled_levels
from penux_bench.description.group_tests import (
    T_TEST,
    count_test,
    group_tests,
    kolmogorov_smirnov_p,
)
from penux_bench.stats.curves import SMALLEST_GROUP

Row = dict[str, Any]
GROUPS = ("first", "second", "all")
NOT_RECORDED = "(not recorded)"
POOLED = "(other or not recorded)"
WITHHELD = "withheld"
FIELDS = [
    *("variable", "level", "summary", "test", "p", "significant", "ks_p", "missing"),
    *(group + part for group in GROUPS for part in ("", "_sd", "_q1", "_q3", "_rows")),
]


class Compared(NamedTuple):
    full: list[Row]
    shared: list[Row]


def compare(column: Column, first: np.ndarray, second: np.ndarray) -> Compared:
    both = np.concatenate([first, second])
    values = np.unique(both[~np.isnan(both)])
    about = {"variable": column.name, "missing": int(np.isnan(both).sum())}
    about |= {f"{g}_rows": len(v) for g, v in zip(GROUPS, (first, second, both), strict=True)}
    if column.levels is None and len(values) > 2:
        first, second = first[~np.isnan(first)], second[~np.isnan(second)]
        full = _numbers(first, second)
        shared = full if min(len(first), len(second)) >= SMALLEST_GROUP else _withheld(full[0])
    else:
        names = [column.levels[int(v)] if column.levels else f"{v:g}" for v in values]
        # NaN sorts last, so the gaps are the table's last row.
        sides = [
            np.bincount(values.searchsorted(s), minlength=len(names) + 1) for s in (first, second)
        ]
        full = _counts(names, np.transpose(sides), smallest=0)
        shared = _counts(names, np.transpose(sides), SMALLEST_CELL)
    return Compared([about | row for row in full], [about | row for row in shared])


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


def _counts(names: list[str], counts: np.ndarray, smallest: int) -> list[Row]:
    # The number of gaps is public, so the recorded levels must be safe without them.
    recorded = counts[:-1]
    rare, verdict = pooled_levels(recorded, smallest), _verdict(*count_test(recorded))
    pooled = pooled_levels(counts, smallest, np.append(rare, False))
    shown = ~pooled & counts.any(axis=1)
    if not shown[:-1].any():
        return _withheld(verdict)
    if rare.any():
        # The test too sees the rare levels as one.
        verdict = _verdict(*count_test(np.vstack([recorded[~rare], recorded[rare].sum(axis=0)])))
    levels = [(name, counts[i]) for i, name in enumerate([*names, NOT_RECORDED]) if shown[i]]
    if counts[pooled].any():
        label = POOLED if pooled[-1] and counts[-1].any() else "(other)"
        levels.append((label, counts[pooled].sum(axis=0)))
    return [
        {"level": name, "summary": "count", "first": a, "second": b, "all": a + b} | verdict
        for name, (a, b) in levels
    ]
