"""The site's front page."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_bench.stats.intervals import ALPHA
from penux_leaderboard.blocks import (
    Block,
    Bullets,
    Cell,
    Figure,
    Folded,
    Picker,
    Section,
    Table,
    Text,
)
from penux_leaderboard.plots import BLUE, GREY, axes, axis, col, names_axis, rows_height
from penux_leaderboard.site.entries import Entry
from penux_leaderboard.site.ranks import FEWEST_COHORTS, Ranks
from penux_leaderboard.standings import AUTO, records
from penux_leaderboard.wording import (
    SMALLEST_P,
    Row,
    design,
    estimate,
    figure_cell,
    link,
    number,
    p_value,
)


def front_sections(
    entries: list[Entry], results: pd.DataFrame, ranks: Ranks | None, tables: list[str]
) -> Iterator[Section]:
    yield Section("Cohorts", [_cohorts(entries)])
    yield Section("Methods by cohort", [_matrix(entries, results)])
    yield Section("Mean ranks", list(_ranks(ranks)))
    yield Section("What does accuracy cost?", _time(results))
    folded = [Folded(e.name, [_downloads(f"{e.folder}/tables", e.run.tables)]) for e in entries]
    yield Section("Tables", [_downloads("tables", tables), *folded])


def _cohorts(entries: list[Entry]) -> Table:
    rows: list[dict[str, Cell | str]] = []
    for entry in entries:
        manifest, overview = entry.run.manifest, records(entry.run.tables["overview"])[0]
        auto = next((r for r in records(entry.run.leaderboard) if r["pipeline"] == AUTO), {})
        tested = (
            "locked models on new patients" if entry.is_validation else design(manifest["plan"])
        )
        rows.append(
            {
                "Cohort": Cell(
                    link(entry.name, f"{entry.folder}/index.html"),
                    "exploratory: few events" if overview["exploratory"] else "",
                ),
                "Tested by": tested,
                "Records": figure_cell(overview["n"]),
                "Events": figure_cell(overview["events"]),
                "AUC of auto": estimate(auto, "auc"),
                "Date": manifest["date"],
            }
        )
    caption = (
        "auto is the honest figure for the best model: it was chosen without seeing the patients "
        "on whom it was tested. Under each AUC is its 95% interval."
    )
    return Table(rows, caption=caption)


def _cell(row: Row | None) -> Cell:
    if row is None:
        return Cell("not run")
    if row["status"] != "ok":
        return Cell(row["status"])
    cell = estimate(row, "auc")
    return (
        Cell(Markup("<b>{}</b>").format(cell.text), cell.detail, cell.value)
        if row["highest"]
        else cell
    )


def _matrix(entries: list[Entry], results: pd.DataFrame) -> Table:
    # Cohorts differ in difficulty, so rows are ordered by their distance from each one's best.
    behind = results.groupby("cohort")["auc"].transform("max") - results["auc"]
    # A run may have been ranked by another metric, so the rank does not say whose AUC is highest.
    marked = records(results.assign(highest=behind == 0))
    found = {(row["pipeline"], row["cohort"]): row for row in marked}
    order = behind.groupby(results["pipeline"], sort=False).mean().sort_values(kind="stable").index
    names = sorted(order, key=lambda name: name != AUTO)
    rows = [
        {"Pipeline": name} | {e.name: _cell(found.get((name, e.name))) for e in entries}
        for name in names
    ]
    return Table(
        rows,
        sortable=True,
        searchable=True,
        first=15 if len(rows) > 20 else None,
        highlight=[0],
        caption="AUC with its 95% interval. Each cohort's highest is in bold, and is partly lucky.",
    )


def _ranks(ranks: Ranks | None) -> Iterator[Block]:
    if ranks is None:
        return
    about = (
        f"Rank 1 is the highest AUC. The {len(ranks.table)} pipelines that finished in all "
        f"{ranks.cohorts} cohorts are ranked; validations and reruns of a cohort do not count. "
    )
    if ranks.cohorts < FEWEST_COHORTS:
        yield Text(f"{about}With fewer than {FEWEST_COHORTS} cohorts, the order cannot be tested.")
    else:
        verdict = "They differ" if ranks.p < ALPHA else "Their order could be chance"
        p = p_value(ranks.p).text
        yield Text(f"{about}{verdict} (Friedman’s test, P {'= ' * (ranks.p >= SMALLEST_P)}{p}).")
        yield _critical_difference(ranks)
    rows: list[dict[str, Cell | str]] = [
        {
            "Pipeline": row["pipeline"],
            "Mean rank": figure_cell(row["mean_rank"], 2),
            "Mean AUC": figure_cell(row["mean_auc"], 3),
        }
        for row in records(ranks.table)
    ]
    yield Table(rows, sortable=True, first=10 if len(rows) > 15 else None)


def _critical_difference(ranks: Ranks) -> Figure:
    """Each pipeline hangs from its mean rank, and bars across the top join the tied ones."""
    names, groups = list(ranks.table["pipeline"]), ranks.groups()
    top, step = -1.2 - 0.35 * len(groups), 0.35
    thin, thick = {"color": GREY, "width": 1}, {"color": "#1C2733", "width": 4}

    def stroke(x0: float, x1: float, y0: float, y1: float, style: object) -> dict[str, object]:
        return {
            "type": "line",
            "layer": "below",
            "x0": x0,
            "x1": x1,
            "y0": y0,
            "y1": y1,
            "line": style,
        }

    shapes = [stroke(r, r, top, at, thin) for at, r in enumerate(ranks.table["mean_rank"])]
    shapes += [
        stroke(low - 0.03, high + 0.03, top + step * at, top + step * at, thick)
        for at, (low, high) in enumerate(groups, 1)
    ]
    points = {"x": col("mean_rank"), "y": col("pipeline"), "mode": "markers"}
    layout = axes(
        axis("Mean rank", side="top", range=[0.8, len(names) + 0.2], showgrid=False),
        names_axis(names, range=[len(names) - 0.5, top]),
        shapes=shapes,
    )
    return Figure(
        "Critical-difference diagram",
        ranks.table,
        [points | {"marker": {"color": BLUE, "size": 9}}],
        layout,
        caption="Pipelines joined by a bar cannot be told apart. Nemenyi’s critical difference is "
        f"{number(ranks.critical_difference)} ranks, at the 5% level.",
        height=rows_height(len(names) + int(np.ceil(-top))),
    )


def _time(results: pd.DataFrame) -> list[Block]:
    timed = results[~results["validation"] & (results["seconds"] > 0) & results["auc"].notna()]
    options: dict[str, list[Block]] = {}
    for cohort, part in timed.groupby("cohort", sort=False):
        data = part[["pipeline", "model", "seconds", "auc"]]
        points = {"x": col("seconds"), "y": col("auc"), "hovertext": col("pipeline")}
        figure = Figure(
            "AUC against fitting time",
            data,
            [points | {"mode": "markers", "split": "model", "marker": {"size": 10}}],
            axes(
                axis(
                    "CPU seconds to tune and fit", type="log", dtick="D2", minorloglabels="complete"
                ),
                axis("AUC"),
            ),
            caption="One point for each pipeline, over all folds. Top left is accurate and cheap.",
            height=460,
        )
        options[str(cohort)] = [figure]
    return [Picker(options, label="Cohort")] if options else []


def _downloads(folder: str, names: list[str] | dict[str, pd.DataFrame]) -> Bullets:
    return Bullets(
        [
            Markup("{}: {} · {}").format(
                name, *(link(kind.upper(), f"{folder}/{name}.{kind}") for kind in ("csv", "json"))
            )
            for name in names
        ]
    )
