"""How each new cohort differs from development, and what recalibration would gain."""

from collections.abc import Iterator

import pandas as pd

from penux_leaderboard.blocks import Block, Cell, Columns, Figure, Picker, Section, Table, Text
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
from penux_leaderboard.wording import Row, figure_cell, listed, number, percent

MOST_DRAWN = 15
MOST_LISTED = 300
NOTABLE = 0.25
SIDES = {"development": (SKY, -0.18), "new": (VERMILION, 0.18)}


def sections(cohorts: Cohorts, tab: str, order: float) -> Iterator[Section]:
    yield Section(
        "Are the patients different?", [_prevalence(cohorts), *_shift(cohorts)], tab, order
    )
    if (table := cohorts.tables.get("recalibration")) is not None:
        options = {
            name: _recalibration(part, cohorts.recommended) for name, part in _by_cohort(table)
        }
        yield Section("What would recalibration gain?", _chosen(options), tab, order + 1)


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
    if doubted := list(shift["feature"][shift["unit_doubt"]]):
        yield Text(f"{listed(doubted)} may be in another unit or coding in {name}.", "warning")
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
    yield Table(
        rows,
        title="Each predictor",
        data=shift,
        sortable=True,
        searchable=True,
        first=10 if len(rows) > 15 else None,
        caption="The median over the quartiles, or the share with the level shown.",
    )


def _typical(row: Row, side: str) -> Cell:
    if pd.notna(share := row[f"{side}_share"]):
        return _share(share)
    if pd.isna(median := row[f"{side}_median"]):
        return Cell("too few values")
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


def _recalibration(table: pd.DataFrame, recommended: str) -> list[Block]:
    found = sorted(records(table), key=lambda row: row["pipeline"] != recommended)
    first = found[0]
    gain = 1 - min(first["brier_new_intercept"], first["brier_new_slope"]) / first["brier"]
    verdict = f"lower its Brier score by {percent(gain, 1)}" if gain > 0.001 else "gain nothing"
    summary = (
        f"{first['pipeline']} gave a mean risk of {percent(first['mean_risk'], 1)}, and "
        f"{percent(first['prevalence'], 1)} had the event. Recalibrating it would {verdict}."
    )
    rows = [
        {
            "Pipeline": row["pipeline"],
            "Mean risk": _share(row["mean_risk"]),
            "Brier as locked": figure_cell(row["brier"], 4),
            "With a new intercept": _updated(
                row["brier_new_intercept"], row["intercept_alone"], "L"
            ),
            "With a new slope too": _updated(
                row["brier_new_slope"], row["intercept"], f"{number(row['slope'])} L"
            ),
        }
        for row in found
    ]
    caption = (
        "Lower is better. Updates are scored by cross-validation within this cohort, and were not "
        "applied anywhere else. Under each is the new log-odds, from the locked log-odds L."
    )
    shown = 3 if len(rows) > 5 else None
    return [Text(summary), Table(rows, data=table, highlight=[0], first=shown, caption=caption)]


def _updated(brier: float, intercept: float, term: str) -> Cell:
    sign = "−" if intercept < 0 else "+"
    return Cell(number(brier, 4), f"{term} {sign} {number(abs(intercept))}", brier)
