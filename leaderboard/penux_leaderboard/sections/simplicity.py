"""The recommended model, the best single one and the simple one, side by side."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from penux_bench.phrases import telling_digits
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Cell, Section, Table, Text
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, count, estimate, figure_cell, interval, number

ROLES = {"recommended": "Recommended", "single": "Best single", "simple": "Simple"}
CAPTION = (
    "With 95% intervals; differences are paired, and not corrected for their number. Where there "
    "were several pipelines to choose from, each training set chose its own, so these figures owe "
    "nothing to hindsight and may differ from the named pipeline’s row. Predictors are those of "
    "the final model."
)


def sections(run: Run) -> Iterator[Section]:
    if (table := run.tables.get("simplicity")) is None:
        return
    rows = {row["role"]: row for row in records(table)}
    shown = Table(list(map(_cells, rows.values())), data=table, highlight=[0], caption=CAPTION)
    cost = Text(_cost(rows["simple"], rows["recommended"]))
    yield Section("What does simplicity cost?", [cost, shown], "Comparisons", 105)


def _cells(row: Row) -> dict[str, Cell | str]:
    final = row["pipeline"] if row["members"] == 1 else f"A blend of {row['members']} models"
    return {
        "Model": Cell(ROLES[row["role"]], final),
        "Predictors": figure_cell(row["predictors"]),
        "AUC": estimate(row, "auc"),
        "Difference": "–" if pd.isna(row["difference"]) else estimate(row, "difference", "+"),
    }


def _size(difference: float) -> str:
    return number(abs(difference), telling_digits(difference, 3))


def _cost(simple: Row, recommended: Row) -> str:
    gap, low, high = (simple[f"difference{end}"] for end in ("", "_low", "_high"))
    if high < 0:
        verdict = "That is a real loss."
    elif low > 0:
        verdict = "Here the simple model is the better one."
    else:
        verdict = f"That could be chance, but a loss of up to {_size(low)} is not ruled out."
    others = f" where the recommended one needs {number(recommended['predictors'], 0)}"
    if simple["predictors"] == recommended["predictors"]:
        others = ", as many as the recommended one"
    return Markup(
        "The simple model, {}, needs <b>{}</b>{}. <b>Its AUC was "
        "{} {}</b> (paired difference, 95% CI {}). {}"
    ).format(
        simple["pipeline"],
        count(simple["predictors"], "predictor"),
        others,
        _size(gap),
        "lower" if gap < 0 else "higher",
        interval(low, high, 3, "+"),
        verdict,
    )
