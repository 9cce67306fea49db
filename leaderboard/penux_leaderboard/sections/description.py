"""The cohort as a paper describes it."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Cell, Columns, Figure, Folded, Picker, Section, Table
from penux_leaderboard.figures.curves import roc_figure
from penux_leaderboard.manuscript.tables import SUPPRESSION, baseline_table, comparison_rows
from penux_leaderboard.plots import (
    Shade,
    axes,
    axis,
    boxes,
    forest,
    names_axis,
    texts,
    upright,
)
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, estimate, figure_cell, number, percent

TAB = "Cohort"
MOST_DRAWN = 15
CURVES_TOGETHER = 6
STRONGEST = 10
CELL_WIDTH, NAMES_WIDTH = 30, 300


def sections(run: Run) -> Iterator[Section]:
    tables = run.tables
    if "baseline" not in tables:
        return
    paper = baseline_table(run, tables["baseline"], ks=True)
    long = len(paper.rows) > 20
    shown = Table(
        paper.rows,
        title=paper.title,
        caption=paper.note,
        data=tables["baseline"],
        searchable=long,
        unbroken=True,
        first=15 if long else None,
    )
    yield Section("Baseline table", [shown], TAB, 650)
    if {"variable_auc", "variable_roc"} <= set(tables):
        yield Section("Predictors one at a time", list(_single_predictors(tables)), TAB, 660)
    if (ratios := tables.get("risk_ratios")) is not None:
        rows = [_risk_ratio(row) for row in ratios.to_dict("records")]
        caption = (
            "Each outcome's risk in rows with the event, over its risk in rows without, and the "
            "95% interval. One with a small count is withheld."
        )
        yield Section("Other outcomes", [Table(rows, caption=caption, data=ratios)], TAB, 670)
    if (excluded := tables.get("excluded")) is not None:
        compared = comparison_rows(excluded, {"first": "Analysed", "second": "Excluded"}, ks=True)
        caption = f"Where the two differ, results may not hold for the excluded. {SUPPRESSION}"
        variables = excluded.drop_duplicates("variable")
        differing = f"{variables['significant'].eq(True).sum()} of {len(variables)} predictors"
        table = Table(compared, caption=caption, data=excluded, unbroken=True)
        folded = Folded(f"{differing} differ at P < 0.05", [table])
        yield Section("Analysed against excluded rows", [folded], TAB, 680)


def _single_predictors(tables: dict[str, pd.DataFrame]) -> Iterator[Block]:
    areas, curves = tables["variable_auc"], tables["variable_roc"]
    best = areas.head(MOST_DRAWN)
    ranking = Figure(
        "AUC of each predictor",
        best,
        [upright(0.5), forest("variable", "auc")],
        axes(axis("AUC (95% CI)"), names_axis(list(best["variable"]))),
        caption="Direction and ranking come from these same rows, so the best are flattered.",
    )
    names, together = list(curves["variable"].unique()), {}
    for start in range(0, len(names), CURVES_TOGETHER):
        some = names[start : start + CURVES_TOGETHER]
        data = curves[curves["variable"].isin(some)]
        together[f"{start + 1} to {start + len(some)}"] = [
            roc_figure("ROC of each predictor", data, "variable")
        ]
    yield Columns([ranking, Picker(together, label="Ranks")])
    rows: list[dict[str, Cell | str]] = [
        {
            "Predictor": row["variable"],
            "With the event": row["direction"],
            "AUC": estimate(row, "auc"),
        }
        for row in areas.to_dict("records")
    ]
    yield Folded(f"All {len(rows)} AUCs", [Table(rows, data=areas, sortable=True)])
    if "correlations" in tables:
        yield Folded("Correlations between predictors", list(_correlations(tables["correlations"])))


def _correlations(pairs: pd.DataFrame) -> Iterator[Block]:
    """On a phone the list reads at once, and the map scrolls sideways."""
    names = list(pairs["variable"].unique())
    later = pairs["other"].map(names.index) > pairs["variable"].map(names.index)
    strongest = pairs[later].sort_values("rho", key=abs, ascending=False).head(STRONGEST)
    rows: list[dict[str, Cell | str]] = [
        {
            "Predictors": f"{row['variable']} and {row['other']}",
            "Correlation": figure_cell(row["rho"], 2),
        }
        for row in records(strongest)
    ]
    yield Table(rows, title="The strongest pairs")
    shade = Shade("rho", ["#5AA9DC", "#F7F7F7", "#F0904F"], -1, 1, "Correlation")
    said = [number(rho).replace("0.", ".").replace("1.00", "1") for rho in pairs["rho"]]
    numbers = {name: str(place) for place, name in enumerate(names, 1)}
    yield Figure(
        "Correlation heatmap",
        pairs.assign(rounded=said),
        [boxes("other", "variable", shade=shade), texts("other", "variable", "rounded", size=11)],
        axes(
            names_axis(names, labels=numbers, top=True),
            names_axis(names, labels={name: f"{name} ({numbers[name]})" for name in names}),
        ),
        narrowest=NAMES_WIDTH + CELL_WIDTH * len(names) if len(names) > 5 else 0,
        caption=f"Spearman's, between the {len(names)} numeric predictors with the highest AUC.",
    )


def _risk_ratio(row: Row) -> dict[str, Cell | str]:
    def share(group: str) -> str:
        if row["small"]:
            return "withheld"
        hits, rows = row[group], row[f"{group}_rows"]
        return f"{hits:,.0f} of {rows:,.0f}" + (f" ({percent(hits / rows, 1)})" if rows else "")

    ratio = "withheld" if row["small"] else estimate(row, "ratio")
    return {
        "Outcome": row["outcome"],
        "Event": share("first"),
        "No event": share("second"),
        "Risk ratio": ratio,
    }
