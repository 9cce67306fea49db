"""Paired differences in AUC, against the reference and against the leader."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.stats.discrimination import Area, gaps, patient_covariance
from penux_bench.stats.intervals import ALPHA, Gap, Spread, p_values
from penux_bench.stats.multiplicity import holm, max_t
from penux_bench.stats.variance import welch_df

COLUMNS = (
    *("pipeline", "against", "baseline", "value", "baseline_value"),
    *("difference", "low", "high", "joint_low", "joint_high"),
    *("p", "p_holm", "p_adjusted", "correction", "prespecified", "verdict"),
)
MAX_T, HOLM, UNCORRECTED = "max-T", "Holm", "none"
Row = dict[str, Any]


def verdict(difference: float, p: float) -> str:
    return "tied" if not p < ALPHA else "better" if difference > 0 else "worse"


def _cautious(gap: Gap, df: float) -> Gap:
    return Gap(gap.value, Spread(gap.spread.variance, min(gap.spread.df, df)))


def _alone(row: Row) -> Row:
    plain = {"joint_low": row["low"], "joint_high": row["high"], "p_adjusted": row["p"]}
    return row | plain | {"correction": UNCORRECTED}


def _family(
    areas: Mapping[str, Area], pairs: Sequence[tuple[str, str]], baseline: str
) -> dict[str, Row]:
    """Each pipeline's comparison with `baseline`, corrected for all of `pairs`."""
    if not pairs:
        return {}
    # In order of name, so that the ranking cannot change the simulated errors.
    place = {name: at for at, name in enumerate(sorted(areas))}
    ordered = [areas[name] for name in place]
    first, second = np.array([(place[one], place[other]) for one, other in pairs]).T
    found = gaps(ordered, first, second)
    # Far into the tail, where a large family is judged, it matters that the variance is estimated.
    df = welch_df(ordered[0].sample)
    cautious = [_cautious(gap, df) for gap in found]
    joint = max_t(p_values(cautious), patient_covariance(ordered), first, second)
    rows, p_holm = {}, holm(p_values(found))
    for at, (name, other) in enumerate(pairs):
        if other == baseline:
            row: Row = {"pipeline": name, "baseline": baseline, **found[at].columns()}
            row |= {"value": areas[name].value, "baseline_value": areas[baseline].value}
            row["joint_low"], row["joint_high"] = cautious[at].limits(joint.alpha)
            row |= {"p_holm": p_holm[at], "p_adjusted": joint.p[at], "prespecified": False}
            rows[name] = row | {"correction": MAX_T} if len(pairs) > 1 else _alone(row)
    return rows


def _reversed(row: Row) -> Row:
    names = {"pipeline": row["baseline"], "baseline": row["pipeline"]}
    names |= {"value": row["baseline_value"], "baseline_value": row["value"]}
    ends = {"low": "high", "high": "low", "joint_low": "joint_high", "joint_high": "joint_low"}
    return row | names | {"difference": -row["difference"]} | {a: -row[b] for a, b in ends.items()}


def compare(
    areas: Mapping[str, Area], reference: str | None, recommended: str | None = None
) -> pd.DataFrame:
    """`areas` is in rank order, and holds only defined AUCs.

    Where another metric ranks them, a row can be "better" than the leader.
    """
    names, with_reference, with_leader = list(areas), {}, {}
    if reference is not None and reference in areas:
        pairs = [(name, reference) for name in names if name != reference]
        with_reference = _family(areas, pairs, reference)
    if recommended is not None and recommended in with_reference:
        with_reference[recommended] = _alone(with_reference[recommended]) | {"prespecified": True}
    # The reference's own family allows for whichever row came top, and one pair gets one verdict.
    if names and names[0] == reference:
        with_leader = with_reference
    elif names:
        # Any pipeline could have led, so the family is every pair, not only the leader's.
        pairs = [(lower, higher) for higher, lower in combinations(names, 2)]
        with_leader = _family(areas, pairs, names[0])
        if reference is not None and reference in with_leader:
            with_leader[reference] = _reversed(with_reference[names[0]])
    rows = [
        row | {"against": against, "verdict": verdict(row["difference"], row["p_adjusted"])}
        for against, family in (("reference", with_reference), ("leader", with_leader))
        for row in family.values()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
