"""Paired differences in AUC, against the reference and against the leader."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from penux_bench.stats.discrimination import Area
from penux_bench.stats.intervals import ALPHA, Spread

COLUMNS = (
    *("pipeline", "against", "baseline", "difference", "low", "high"),
    *("joint_low", "joint_high", "p", "p_holm", "verdict"),
)
Pair = tuple[str, str]


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _margins(value: float, spread: Spread, alpha: float = ALPHA) -> tuple[float, float]:
    margin = spread.margin(alpha)
    return max(value - margin, -1.0), min(value + margin, 1.0)


def difference(first: Area, second: Area) -> dict[str, float]:
    """One comparison, with no correction for any others."""
    gap = first - second
    low, high = _margins(gap.value, gap.difference_spread())
    return {"difference": gap.value, "difference_low": low, "difference_high": high}


def _family(areas: Mapping[str, Area], pairs: list[Pair], baseline: str) -> list[dict[str, Any]]:
    """The comparisons with `baseline`, corrected for all of `pairs`."""
    gaps = (areas[name] - areas[other] for name, other in pairs)
    found = [(gap.value, gap.difference_spread()) for gap in gaps]
    p = np.array([2 * stdtr(s.df, -abs(value) / np.sqrt(s.variance)) for value, s in found])
    rows = []
    for (name, other), (value, spread), plain, adjusted in zip(
        pairs, found, p, holm(p), strict=True
    ):
        if other == baseline:
            row = {"pipeline": name, "baseline": baseline, "difference": value}
            row["low"], row["high"] = _margins(value, spread)
            row["joint_low"], row["joint_high"] = _margins(value, spread, ALPHA / len(pairs))
            rows.append(row | {"p": plain, "p_holm": adjusted})
    return rows


def compare(areas: Mapping[str, Area], reference: str | None) -> pd.DataFrame:
    """`areas` is in rank order, and holds only defined AUCs.

    Where another metric ranks them, a row can be "better" than the leader.
    """
    names = list(areas)
    rows: list[dict[str, Any]] = []
    if reference is not None and reference in areas:
        pairs = [(name, reference) for name in names if name != reference]
        rows = [row | {"against": "reference"} for row in _family(areas, pairs, reference)]
    if names:
        # Any pipeline could have led, so the family is every pair, not only the leader's.
        pairs = [(lower, higher) for higher, lower in combinations(names, 2)]
        leader = _family(areas, pairs, names[0])
        for row in leader:
            if row["pipeline"] == reference:
                # The reference's own family already allows for whichever rival came top.
                # Sharing its result keeps one pair from getting two verdicts.
                mirror = rows[0]
                row["p_holm"] = mirror["p_holm"]
                row["joint_low"], row["joint_high"] = -mirror["joint_high"], -mirror["joint_low"]
        rows += [row | {"against": "leader"} for row in leader]
    for row in rows:
        direction = "better" if row["difference"] > 0 else "worse"
        row["verdict"] = direction if row["p_holm"] < ALPHA else "tied"
    return pd.DataFrame(rows, columns=COLUMNS)
