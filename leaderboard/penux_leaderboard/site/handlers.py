"""What each way of treating a rare outcome did, against the same model with none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from penux_bench.stats.across_cohorts import directions, pooled
from penux_leaderboard.blocks import Block, Bullets, Cell, Figure, Table, Text
from penux_leaderboard.names import step_in_words
from penux_leaderboard.plots import (
    axes,
    axis,
    forest,
    names_axis,
    upright,
)
from penux_leaderboard.site.comparison import Suite
from penux_leaderboard.site.counting import Tables
from penux_leaderboard.site.scores import finished
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, estimate, figure_cell, listed, listed_in_full, number

CHANGES = {
    "auc": "Change in AUC",
    "raw_mean_risk": "Mean risk multiplied by",
    "raw_brier": "Change in Brier score",
    "brier": "Change in final Brier score",
}
NOT_COMPARED = "No model ran both with and without an imbalance handler."
VERBS = {1: "raised AUC", -1: "lowered AUC", 0: "made no clear difference to AUC"}


def _changes(tables: Tables) -> pd.DataFrame:
    """Handlers by `CHANGES`, each the mean over its `models`. Risk is on the log scale."""
    rows = finished(tables).join(tables["handlers"].set_index("pipeline"), how="inner")
    values = rows.reindex(columns=list(CHANGES)).astype(float)
    values["raw_mean_risk"] = np.log(values["raw_mean_risk"].where(values["raw_mean_risk"] > 0))
    paired = rows[rows["baseline"].isin(rows.index) & (rows["baseline"] != rows.index)]
    changes = values.loc[paired.index] - values.loc[paired["baseline"]].to_numpy()
    means = changes.groupby(paired["imbalance"]).mean()
    return means.assign(models=paired.groupby("imbalance")["model"].agg(frozenset))


def handler_effects(suite: Suite) -> pd.DataFrame:
    """A cohort's models share its patients, so together they are one observation."""
    changes = {entry.name: _changes(tables) for entry, tables in suite.counted.items()}
    if not any(map(len, changes.values())):
        return pd.DataFrame()
    every = pd.concat(changes)
    aucs = every["auc"].unstack()
    table = pd.DataFrame({"handler": aucs.columns, "cohorts": aucs.count().to_numpy()})
    models = every["models"].groupby(level=1).agg(lambda own: sorted(frozenset().union(*own)))
    table["models"] = models[aucs.columns].map(len).to_numpy()
    table["model_names"] = models[aucs.columns].map(", ".join).to_numpy()
    for name in CHANGES:
        found = np.array([pooled(every[name].xs(handler, level=1)) for handler in aucs.columns])
        columns = [name, f"{name}_low", f"{name}_high"]
        table[columns] = np.exp(found) if name == "raw_mean_risk" else found
    return table.assign(auc_direction=directions(aucs.to_numpy()))


def _named(row: Row, most_models: int) -> str:
    """Models respond differently, so one that was tried on few is no rival to the others."""
    is_narrow = 2 * row["models"] <= most_models
    only = f", tried only with {listed(row['model_names'].split(', '), 3)}" * is_narrow
    return f"{step_in_words(row['handler'])} ({number(row['auc'], 3, '+')}{only})"


def summary(effects: pd.DataFrame) -> str:
    if effects.empty:
        return NOT_COMPARED
    named = pd.Series([_named(row, int(effects["models"].max())) for row in records(effects)])
    parts = [
        f"{listed_in_full(alike)} {verb}"
        for sign, verb in VERBS.items()
        if len(alike := named[effects["auc_direction"] == sign])
    ]
    text = f"Against no imbalance handling, {'; '.join(parts)}."
    if (factors := effects["raw_mean_risk"].dropna()).empty:
        return text
    briers = [_span(effects[name].dropna(), 3, "+") for name in ("raw_brier", "brier")]
    return (
        f"{text} Handling multiplied the models’ own mean risk by {_span(factors, 1)}, and changed "
        f"the Brier score by {briers[0]} ({briers[1]} as finally calibrated)."
    )


def _span(values: pd.Series, digits: int, sign: str = "") -> str:
    ends = (number(end, digits, sign) for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))


def blocks(suite: Suite, effects: pd.DataFrame) -> Iterator[Block]:
    if effects.empty:
        yield Text(f"{NOT_COMPARED} Name none and some others with --imbalance.")
        return
    rows: list[dict[str, Cell | str]] = [
        {"Handler": step_in_words(row["handler"])}
        | {
            heading: estimate(row, name, *(("", 2) if name == "raw_mean_risk" else ("+", 4)))
            for name, heading in CHANGES.items()
        }
        | {"Models": figure_cell(row["models"]), "Cohorts": figure_cell(row["cohorts"])}
        for row in records(effects)
    ]
    yield Table(
        rows,
        title="Handlers against none",
        data=effects,
        caption="Each pipeline is paired with the same model with no handler. Changes are averaged "
        "over a cohort’s models, then over cohorts, with 95% intervals. Mean risk and the first "
        "Brier score are of the model’s own probabilities, before recalibration: a factor of 2 "
        "doubles the risks. The final one follows the run’s calibration. A lower "
        "Brier score is better. Handlers that ran with different models cannot be compared.",
    )
    names = list(effects["handler"])
    yield Figure(
        "Change in AUC from each handler",
        effects,
        [upright(0), forest("handler", "auc")],
        axes(
            axis("AUC minus AUC with no handler"),
            names_axis(names, labels={name: step_in_words(name) for name in names}),
        ),
    )
    about = {n: a for e in suite.counted for n, a in e.run.manifest["plan"]["imbalance"].items()}
    yield Bullets([f"{step_in_words(name)}: {about[name]}." for name in names if about.get(name)])
