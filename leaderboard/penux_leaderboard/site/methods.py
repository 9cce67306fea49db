"""The tables and figures that follow the choice of metric."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_leaderboard.blocks import Block, Cell, Figure, Table, Text
from penux_leaderboard.plots import (
    GREY,
    axes,
    axis,
    guide,
    line,
    points,
    texts,
)
from penux_leaderboard.site.answer import better_side, groups, is_reference, quantity, verdict
from penux_leaderboard.site.comparison import REFERENCE, Comparison, Suite
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, count, estimate, figure_cell, link, percent

SIZES = {"Under 500 records": 500, "500 to 1,999": 2000, "2,000 or more": np.inf}
RATES = {"Under 10% events": 0.1, "10% to 25%": 0.25, "25% or more": np.inf}
Rows = list[dict[str, Cell | str]]


def _name(suite: Suite, row: Row, cohorts: int) -> Cell:
    stored = suite.stored[row["method"]]
    is_mixed = stored < sum(row["method"] in scores.index for scores in suite.scores.values())
    notes = [f"stored for {count(stored, 'cohort')}" if is_mixed else "stored"] * bool(stored)
    notes += [f"only {row['cohorts']} of {cohorts} cohorts"] * (row["cohorts"] < cohorts)
    return Cell(row["method"], "; ".join(notes))


def _wins(row: Row) -> Cell:
    if is_reference(row):
        return Cell("equal to it", value=0)
    return Cell(f"{row['wins']} of {row['paired']}", value=row["wins"])


def ranking(suite: Suite, comparison: Comparison, title: str = "Methods") -> Iterator[Block]:
    measure, table = comparison.measure, comparison.table.assign(group=groups(comparison))
    means = comparison.values.mean()
    rows: Rows = [
        {
            "Method": _name(suite, row, comparison.cohorts),
            "Mean rank": figure_cell(row["mean_rank"], 1),
            "Difference from the reference": Cell("0", value=0)
            if is_reference(row)
            else estimate(row, "difference", "+"),
            "Win rate": Cell(percent(row["win_rate"]), value=np.nan_to_num(row["win_rate"])),
            "Beat the reference in": _wins(row),
            f"Mean {measure.label}": figure_cell(means[row["method"]], 3),
            "Verdict": "Leader" if row["method"] == comparison.leader else row["group"],
        }
        for row in records(table)
    ]
    if comparison.cohorts == 1:
        rows = [{key: cell for key, cell in row.items() if key != "Verdict"} for row in rows]
    new = [at for at, name in enumerate(table["method"]) if name not in suite.stored]
    yield Table(
        rows,
        title=f"{title} by {quantity(measure)}",
        data=table,
        sortable=True,
        unbroken=True,
        highlight=new if suite.stored else [0],
        caption=f"{measure.about} {better_side(measure)} The win rate is the share of wins "
        f"against every other method in every cohort where both ran. The reference is "
        f"{suite.reference}. Means over different cohorts cannot be compared.",
    )


def reserved(suite: Suite, comparison: Comparison) -> Iterator[Block]:
    if (unseen := comparison.among(suite.reserved)).cohorts:
        yield Text(verdict(suite, unseen))
        yield from ranking(suite, unseen, "Reserved cohorts: methods")


def _is_labelled_above(data: pd.DataFrame) -> np.ndarray:
    """A label goes on the side away from its point's nearest neighbour."""
    x, y = np.log(data["seconds"].clip(lower=1e-3).to_numpy()), data["difference"].to_numpy()
    # A label is much wider than it is high.
    across, up = (np.subtract.outer(v, v) / (np.ptp(v) or 1) for v in (x, y))
    apart = np.hypot(across, 2.5 * up) + np.diag(np.full(len(x), np.inf))
    return y >= y[apart.argmin(axis=1)]


def against_time(suite: Suite, comparison: Comparison) -> Iterator[Block]:
    table = comparison.table[["method", "difference"]]
    data = table.assign(seconds=table["method"].map(suite.seconds)).dropna().sort_values("seconds")
    if data.empty:
        yield Text("The reference has no figure for this metric, or no method was timed.")
        return
    merit = data["difference"] * comparison.measure.sign
    data = data.assign(frontier=merit >= merit.cummax(), above=_is_labelled_above(data))
    ends = [data["seconds"].min() / 2, data["seconds"].max() * 2]
    place = "seconds", "difference"
    best, rest = {"frontier": True}, {"frontier": False}
    elsewhere = " Stored methods were timed on another machine, so compare with them loosely."
    yield Figure(
        f"{comparison.measure.label} against fitting time",
        data,
        [
            guide(ends, [0, 0]),
            line(*place, where=best, name="Nothing faster is better", steps=True, size=1),
            points(*place, GREY, where=rest, size=8),
            points(*place, where=best, size=10),
            texts(*place, "method", where={"above": False}, rise=-12, size=11),
            texts(*place, "method", where={"above": True}, rise=12, size=11),
        ],
        axes(
            axis("CPU seconds on a typical cohort", log=True, format=",~r"),
            axis(f"Difference from {suite.reference}"),
        ),
        caption="The time is to tune and fit all of a method’s pipelines in all folds; auto and "
        f"ensemble need every model. {better_side(comparison.measure)}"
        + elsewhere
        * bool(suite.stored),
        height=420,
        narrowest=640,
    )


def by_kind_of_cohort(suite: Suite, comparison: Comparison) -> Iterator[Block]:
    sizes = pd.Series({entry.name: entry.size for entry in suite.counted})
    rates = pd.Series({entry.name: entry.event_rate for entry in suite.counted})
    for title, values, bands in (("cohort size", sizes, SIZES), ("event rate", rates, RATES)):
        band = pd.cut(values, [-1, *bands.values()], right=False, labels=list(bands))
        rows: dict[str, dict[str, Cell | str]] = {
            m: {"Method": m} for m in comparison.table["method"]
        }
        tables = []
        for name in bands:
            if not (part := comparison.among(band.index[band == name])).cohorts:
                continue
            tables.append(part.table.assign(band=name))
            found = {row["method"]: row for row in records(part.table)}
            for method, cells in rows.items():
                heading = f"{name} ({count(part.cohorts, 'cohort')})"
                cells[heading] = _in_band(found.get(method), part.cohorts)
        yield Table(
            list(rows.values()),
            title=f"{comparison.measure.label} by {title}",
            data=pd.concat(tables),
            sortable=True,
            caption=f"The difference from {suite.reference} with its 95% interval, and the mean "
            f"rank. {better_side(comparison.measure)} These many intervals only describe.",
        )


def _in_band(row: Row | None, cohorts: int) -> Cell:
    if row is None:
        return Cell("not run")
    cell = estimate(row, "difference", "+")
    notes = [cell.detail, f"rank {row['mean_rank']:.1f}"]
    notes += [f"ran on {row['cohorts']}"] * (row["cohorts"] < cohorts)
    return Cell(cell.text, " · ".join(filter(None, notes)), cell.value)


def by_cohort(suite: Suite, comparison: Comparison) -> Iterator[Block]:
    values = comparison.values.drop(columns=REFERENCE)[comparison.table["method"]]
    merits = (comparison.measure.shown(values) * comparison.measure.sign).round(9)
    best, rows = merits.eq(merits.max(axis=1), axis=0), []
    folders = {entry.name: entry.folder for entry in suite.counted}
    for cohort, row, flags in zip(values.index, records(values), records(best), strict=True):
        cells = {method: marked(figure_cell(v, 3), flags[method]) for method, v in row.items()}
        rows.append({"Cohort": Cell(link(cohort, f"{folders[cohort]}/index.html"))} | cells)
    yield Table(
        rows,
        title=f"{comparison.measure.label} in each cohort",
        sortable=True,
        caption="Each cohort’s best is in bold, and is partly lucky. A dash has no figure.",
    )


def marked(cell: Cell, is_best: bool) -> Cell:
    if cell.value is None:
        return Cell("–")
    return Cell(Markup("<b>{}</b>").format(cell.text), cell.detail, cell.value) if is_best else cell
