"""What the selectors chose, how steadily, and why."""

import math
from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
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
    BLUE,
    GREY,
    VERMILION,
    axes,
    axis,
    band,
    bars,
    line,
    names_axis,
    points,
    upright,
)
from penux_leaderboard.standings import imputers, records
from penux_leaderboard.wording import Row, count, percent

MOST_DRAWN = 20
MOST_NAMED = 6
MOST_LISTED = 200
WHOSE = ["selector", "features", "imputer"]
OWN_TABLE = "selector_"
RESAMPLES, CURVE, PATH = (f"{OWN_TABLE}lasso_{name}" for name in ("resamples", "curve", "path"))
LASSO_COLUMNS = {
    RESAMPLES: ["feature", "share", "kept"],
    CURVE: ["penalty", "deviance", "standard_error", "chosen", "one_standard_error"],
    PATH: ["feature", "term", "penalty", "coefficient"],
}
PENALTY = axis("Penalty λ", log=True, reverse=True, format=".1~r")


def sections(run: Run) -> Iterator[Section]:
    if (sizes := run.tables.get("selection_sizes")) is None:
        return
    options = {_label(run, row): list(_selector(run, row)) for row in sizes.to_dict("records")}
    yield Section("Chosen predictors", [Picker(options, label="Selector")], "Selection", 490)


def _label(run: Run, row: Row) -> str:
    steps = [row["selector"]] * (row["selector"] != "none")
    if most := run.manifest["settings"].get("max_predictors"):
        steps.append(f"at most {count(most, 'predictor')}")
    imputer = f" ({row['imputer']})" if len(imputers(run)) > 1 else ""
    return "@".join(filter(None, (", then ".join(steps), row["features"]))) + imputer


def _selector(run: Run, row: Row) -> Iterator[Block]:
    def own(name: str) -> pd.DataFrame:
        if (table := run.tables.get(name)) is None:
            return pd.DataFrame()
        keys = table.filter(WHOSE)
        return table[(keys == [row[key] for key in keys]).all(axis="columns")]

    span = row["most"] if row["most"] == row["fewest"] else f"{row['fewest']} to {row['most']}"
    yield Text(
        f"Of {row['offered']:,} predictors, {row['training_sets']} training sets kept {span} each. "
        f"On all development rows, as for a final model, it keeps {row['locked']}."
    )
    if not row["fewest"]:
        yield Text("Where nothing was kept, every patient got the same risk.", "warning")
    if len(chosen := own("selection")):
        yield _shares("How often each predictor was chosen", chosen, "locked", "training sets")
        listing = [
            {
                "Predictor": r["feature"],
                "Chosen in": percent(r["share"]),
                "Kept on all rows": "yes" * r["locked"],
            }
            for r in chosen.to_dict("records")
        ]
        if len(listing) > MOST_DRAWN:
            yield Folded(f"All {len(listing)} that were ever chosen", [Table(listing, data=chosen)])
    tables = {name: own(name) for name in run.tables if name.startswith(OWN_TABLE)}
    tables = {name: table for name, table in tables.items() if len(table)}
    yield from _lasso(tables)
    yield from (_listed(name.removeprefix(OWN_TABLE), table) for name, table in tables.items())


def _lasso(tables: dict[str, pd.DataFrame]) -> Iterator[Block]:
    """Takes out of `tables` those that it draws. Another selector's may only share a name."""
    fits = {
        name
        for name, columns in LASSO_COLUMNS.items()
        if name in tables and tables[name].reindex(columns=columns).notna().any().all()
    }
    if RESAMPLES in fits:
        # A category has a row for each of its levels.
        first = tables.pop(RESAMPLES).drop_duplicates("feature").astype({"kept": bool})
        yield _shares("LASSO over bootstrap resamples", first, "kept", "resamples")
    if {CURVE, PATH} <= fits:
        path = tables.pop(PATH)
        for step, curve in tables.pop(CURVE).groupby("step", sort=False):
            yield Columns([_path(path[path["step"] == step], curve), _deviance(curve)])


def _listed(name: str, table: pd.DataFrame) -> Table:
    # Selectors whose tables share a name may have different columns.
    table = table.drop(columns=WHOSE, errors="ignore").dropna(axis="columns", how="all")
    rows = [
        {str(column): _cell(value) for column, value in row.items()}
        for row in records(table.head(MOST_LISTED))
    ]
    cut = f" The first {MOST_LISTED} rows are listed; the CSV has all {len(table):,}."
    return Table(
        rows,
        title=name,
        data=table,
        sortable=True,
        first=10 if len(rows) > 15 else None,
        caption="The selector’s own table, from all development rows."
        + cut * (len(table) > MOST_LISTED),
    )


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return Cell("") if math.isnan(value) else Cell(f"{value:.5g}", value=value)
    return Cell("" if value is None else str(value))


def _shares(title: str, table: pd.DataFrame, flag: str, among: str) -> Figure:
    top = table.head(MOST_DRAWN)
    traces = [
        bars("feature", "share", colour, where={flag: value}, name=name)
        for value, colour, name in ((True, BLUE, "Kept on all rows"), (False, GREY, "Left out"))
        if (top[flag] == value).any()
    ]
    across = axis(f"Share of {among}", range=[0, 1.04], format=".0%")
    layout = axes(across, names_axis(list(top["feature"])))
    return Figure(title, top, traces, layout)


def _path(path: pd.DataFrame, curve: pd.DataFrame) -> Figure:
    named = path.drop_duplicates("feature")["term"].head(MOST_NAMED)
    traces = [
        upright(curve["penalty"][curve["chosen"]].iloc[0]),
        line("penalty", "coefficient", "#B8C0C9", where={"named": False}, apart="term", size=1),
        line("penalty", "coefficient", where={"named": True}, split="feature"),
    ]
    return Figure(
        "LASSO path",
        path.assign(named=path["term"].isin(named)),
        traces,
        axes(PENALTY, axis("Standardised coefficient")),
        caption="On all development rows. The dotted line is the penalty that was used.",
    )


def _deviance(curve: pd.DataFrame) -> Figure:
    error = curve["standard_error"]
    curve = curve.assign(low=curve["deviance"] - error, high=curve["deviance"] + error)
    marks = (
        ("minimum", "Minimum", "circle"),
        ("one_standard_error", "One standard error", "diamond"),
    )
    traces = [
        band("penalty", "low", "high"),
        line("penalty", "deviance"),
        *(
            points(
                "penalty",
                "deviance",
                VERMILION,
                name=f"{name}: {curve['nonzero'][curve[flag]].iloc[0]} terms",
                where={flag: True},
                symbol=symbol,
                size=11,
            )
            for flag, name, symbol in marks
        ),
    ]
    return Figure(
        "LASSO cross-validation",
        curve,
        traces,
        axes(PENALTY, axis("Binomial deviance")),
        caption="The band is one standard error each way. The curve ends once it clearly rises.",
    )
