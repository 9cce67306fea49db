"""How each new cohort differs from development."""

from collections.abc import Iterator

import pandas as pd

from penux_leaderboard.blocks import (
    Block,
    Cell,
    Columns,
    Figure,
    Folded,
    Picker,
    Section,
    Table,
    Text,
)
from penux_leaderboard.plots import (
    SKY,
    VERMILION,
    axes,
    axis,
    bars,
    names_axis,
    share_axis,
    upright,
)
from penux_leaderboard.standings import records
from penux_leaderboard.validation.side_by_side import Cohorts
from penux_leaderboard.wording import Row, figure_cell, listed, percent

MOST_DRAWN = 15
MOST_LISTED = 300
NOTABLE = 0.25
SIDES = {"development": (SKY, -0.18), "new": (VERMILION, 0.18)}


def sections(cohorts: Cohorts, tab: str, order: float) -> Iterator[Section]:
    yield Section(
        "Are the patients different?", [_prevalence(cohorts), *_shift(cohorts)], tab, order
    )


def _by_cohort(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(str(name), part) for name, part in table.groupby("cohort", sort=False)]


def _chosen(options: dict[str, list[Block]]) -> list[Block]:
    return [Picker(options, label="Cohort")] if len(options) > 1 else next(iter(options.values()))


def _share(value: float, digits: int = 1) -> Cell:
    return Cell(percent(value, digits), value=value)


def _prevalence(cohorts: Cohorts) -> Table:
    rows = [
        {"Cohort": name}
        | {key: figure_cell(row[key.lower()]) for key in ("N", "Patients", "Events")}
        | {"Prevalence": _share(row["prevalence"])}
        for name, row in cohorts.about.items()
    ]
    renamed = [
        {"Records" if key == "N" else key: cell for key, cell in row.items()} for row in rows
    ]
    return Table(renamed, title="Prevalence", data=cohorts.tables["cohorts"])


def _shift(cohorts: Cohorts) -> list[Block]:
    if (table := cohorts.tables.get("shift")) is None:
        return []
    base = cohorts.names[0]
    return _chosen({name: list(_predictors(part, base, name)) for name, part in _by_cohort(table)})


def _predictors(shift: pd.DataFrame, base: str, name: str) -> Iterator[Block]:
    moved = list(shift["feature"][shift["smd"].abs() >= NOTABLE])
    yield Text(
        f"{len(moved)} of {len(shift)} predictors moved by {NOTABLE} standard deviations or more"
        + (f": {listed(moved)}." if moved else ".")
    )
    top = shift.dropna(subset="smd").head(MOST_DRAWN)
    reach = max(1.1 * top["smd"].abs().max(), 0.5) if len(top) else 0.5
    figures = [
        Figure(
            "Largest shifts",
            top[["feature", "level", "smd"]],
            [bars("feature", "smd"), upright(-NOTABLE), upright(NOTABLE)],
            axes(
                axis("Standardised mean difference", range=[-reach, reach]),
                names_axis(list(top["feature"])),
            ),
            caption=f"To the right, higher in {name} than in {base}.",
        ),
        _missingness(shift, base, name),
    ]
    yield Columns([figure for figure in figures if len(figure.data)])
    rows = [
        {
            "Predictor": Cell(row["feature"], "" if pd.isna(row["level"]) else f"= {row['level']}"),
            f"In {base}": _typical(row, "development"),
            f"In {name}": _typical(row, "new"),
            "Shift (SD)": figure_cell(row["smd"], 2),
            "Missing before": _share(row["development_missing"], 0),
            "Missing now": _share(row["new_missing"], 0),
            "Outside the range": _share(row["outside_range"]),
        }
        for row in records(shift.head(MOST_LISTED))
    ]
    table = Table(
        rows,
        data=shift,
        sortable=True,
        searchable=True,
        caption="The median over the quartiles, or the share with the level shown.",
    )
    yield Folded("Each predictor’s shift and gaps", [table])


def _typical(row: Row, side: str) -> Cell:
    if pd.notna(share := row[f"{side}_share"]):
        return _share(share)
    if pd.isna(median := row[f"{side}_median"]):
        return Cell("empty" if row[f"{side}_missing"] == 1 else "too few to show")
    return Cell(f"{median:g}", f"{row[f'{side}_q1']:g} to {row[f'{side}_q3']:g}", median)


def _missingness(shift: pd.DataFrame, base: str, name: str) -> Figure:
    gaps = shift[["feature", "development_missing", "new_missing"]]
    change = (gaps["new_missing"] - gaps["development_missing"]).abs()
    gaps = gaps.loc[change[change > 0].nlargest(MOST_DRAWN).index]
    traces = [
        bars("feature", f"{side}_missing", colour, name=label, shift=shift, size=0.36)
        for (side, (colour, shift)), label in zip(SIDES.items(), (base, name), strict=True)
    ]
    layout = axes(share_axis("Missing"), names_axis(list(gaps["feature"])))
    return Figure("Largest changes in missingness", gaps, traces, layout)
