"""Which method leads, in a few sentences and one figure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_bench.results.predictions import BLENDS
from penux_leaderboard.blocks import Figure
from penux_leaderboard.plots import (
    BLUE,
    GREY,
    axes,
    axis,
    forest,
    names_axis,
    upright,
)
from penux_leaderboard.site.comparison import REFERENCE, Comparison, Suite
from penux_leaderboard.site.scores import Measure
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, count, estimate, in_words, listed, listed_in_full, number

FEW_COHORTS = 6
LEVEL, BEHIND, SCARCE = "Not told apart from the leader", "Clearly behind", "Few cohorts"
STYLES = {LEVEL: (BLUE, "circle"), BEHIND: (GREY, "square"), SCARCE: (GREY, "circle")}


def quantity(measure: Measure) -> str:
    """What is ranked and subtracted."""
    if measure.is_two_sided:
        return f"{measure.label} (distance from {measure.ideal:g})"
    return measure.label


def better_side(measure: Measure) -> str:
    return "Higher is better." if measure.sign > 0 else "Lower is better."


def verdict(suite: Suite, comparison: Comparison) -> Markup:
    return Markup(" ").join(_sentences(suite, comparison))


def _sentences(suite: Suite, comparison: Comparison) -> Iterator[str]:
    rows, on = records(comparison.table), quantity(comparison.measure)
    first, cohorts = rows[0], count(comparison.cohorts, "cohort")
    if len(rows) == 1:
        yield f"Only {comparison.leader} has a figure for {on}, so there is nothing to rank."
        return
    leaders = [r["method"] for r in rows if np.isclose(r["mean_rank"], first["mean_rank"])]
    where = "" if first["cohorts"] == comparison.cohorts else f" (it ran on {first['cohorts']})"
    yield Markup("<b>{} {}</b> on {} over {}{}, with a mean rank of {} among {}.").format(
        listed(leaders, 4),
        "leads" if len(leaders) == 1 else "lead",
        on,
        cohorts,
        where,
        number(first["mean_rank"], 1),
        count(len(rows), "method"),
    )
    models = [r["method"] for r in rows if r["method"] not in BLENDS and not r["scarce"]]
    if models and models[0] not in leaders:
        yield Markup("The best-ranked single model is <b>{}</b>.").format(models[0])
    if comparison.cohorts == 1:
        yield "One cohort cannot show that a method is better in general: see that cohort’s page."
        return
    yield from _rivals(comparison)
    if first["paired"]:
        yield from _reference(suite, comparison, first)
    for row in rows:
        if suite.stored and row["method"] not in {*suite.stored, *BLENDS, comparison.leader}:
            gap = f", and differs from the reference by {_difference(row)}"
            gap *= bool(row["paired"]) and not is_reference(row)
            rank = number(row["mean_rank"], 1)
            yield Markup("Fitted here, <b>{}</b> has a mean rank of {}{}.").format(
                row["method"], rank, gap
            )


def is_reference(row: Row) -> bool:
    return bool(row["difference_low"] == row["difference_high"] == 0)


def _difference(row: Row) -> str:
    return in_words(estimate(row, "difference", "+"))


def _rivals(comparison: Comparison) -> Iterator[str]:
    leader, level = comparison.leader, comparison.level
    behind, ahead = comparison.against(leader, -1), comparison.against(leader, 1)
    if not behind and not ahead:
        few = ", as is usual with so few cohorts" * (comparison.cohorts < FEW_COHORTS)
        yield f"No method can be told apart from {leader}{few}."
    elif level:
        yield f"{listed(level, 8)} cannot be told apart from {leader}."
    if behind:
        yield f"{listed(behind, 3)} {'is' if len(behind) == 1 else 'are'} clearly behind."
    if ahead:
        yield f"Where both ran, {listed_in_full(ahead)} clearly beat {leader} on average."


def _reference(suite: Suite, comparison: Comparison, first: Row) -> Iterator[str]:
    better = comparison.against(REFERENCE, 1)
    beats = f"{listed(better, 4) or 'No method'} clearly beat{'s' * (len(better) < 2)}"
    gap = f"; {comparison.leader} differs from it by {_difference(first)}" * bool(first["wins"])
    yield f"{beats} the reference, {suite.reference}{gap}."


def groups(comparison: Comparison) -> pd.Series:
    table = comparison.table
    behind = table["method"].isin(comparison.against(comparison.leader, -1))
    return pd.Series(np.select([behind, table["scarce"]], [BEHIND, SCARCE], LEVEL))


def main_figure(suite: Suite, comparison: Comparison) -> Iterator[Figure]:
    table, measure = comparison.table, comparison.measure
    if not table["paired"].any():
        return
    labels = [
        row["method"]
        + f" ({row['paired']} of {comparison.cohorts})" * (row["paired"] < comparison.cohorts)
        for row in records(table)
    ]
    data = table.assign(label=labels, group=groups(comparison))
    traces = [
        forest(
            "label",
            "difference",
            *style,
            where={"group": name},
            name=name * (comparison.cohorts > 1),
            hollow=name == SCARCE,
        )
        for name, style in STYLES.items()
    ]
    yield Figure(
        f"{measure.label} against the reference",
        data,
        [upright(0), *traces],
        # On a phone, the foot of the figure is off the screen.
        axes(
            axis(f"Difference from {suite.reference}. {better_side(measure)}", top=True),
            names_axis(labels),
        ),
        caption=f"{quantity(measure)}: the mean over cohorts of each method’s paired difference, "
        f"with its 95% interval, in order of mean rank. {better_side(measure)} The verdicts "
        "test each method against the leader itself, and allow for having compared every pair. "
        "Methods that cannot be told apart may still differ.",
    )
