"""Whether acting on the alerts would do good, and whether a target sensitivity was met."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Cell, Overlay, Section, Table, Text
from penux_leaderboard.figures.curves import NO_RISKS, decision_figure
from penux_leaderboard.standings import Standings, as_title, in_prose, records
from penux_leaderboard.wording import Row, count, figure_cell, percent, share

TAB = "Clinical use"


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if (targets := standings.shortened("target_sensitivity")) is not None:
        yield Section("Was the target sensitivity met?", _target(targets, standings), TAB, 310)
    if (curves := standings.shortened("decision")) is not None:
        about = Text(
            "Net benefit counts the events caught, less the false alarms, weighed by the risk at "
            "which you would act: at 10%, one event is worth nine false alarms. A model is useful "
            "where its curve lies above both treating everyone and treating no one."
        )
        figure = decision_figure(curves, "pipeline", standings.featured)
        drawn = list(curves["pipeline"].unique())
        overlay = Overlay(drawn, standings.featured[1:], [figure], why_not=NO_RISKS)
        yield Section("Would acting on it do more good than harm?", [about, overlay], TAB, 320)


def _target(targets: pd.DataFrame, standings: Standings) -> list[Block]:
    rows, holdout = records(targets), standings.plan["holdout"]
    place = next((at for at, row in enumerate(rows) if row["pipeline"] == standings.recommended), 0)
    cells = [_achieved(row) | ({} if holdout else _by_fold(row)) for row in rows]
    table = Table(
        cells,
        title="Sensitivity on test patients",
        data=targets,
        sortable=True,
        first=10,
        highlight=[place],
        pinned=[place],
        caption="The certified figure is a one-sided 95% lower bound, counting each patient once.",
    )
    return [Text(_verdict(rows[place])), table]


def _achieved(row: Row) -> dict[str, Cell | str]:
    return {
        "Pipeline": as_title(row["pipeline"]),
        "Achieved": share(row, "achieved", 1),
        "Events missed": figure_cell(row["missed"], int(round(row["missed"], 6) % 1 > 0)),
        "Certified at least": share(row, "certified", 1),
    }


def _by_fold(row: Row) -> dict[str, Cell | str]:
    met = Cell(f"{row['folds_met']} of {row['folds']}", value=row["folds_met"])
    return {"Worst fold": share(row, "worst_fold", 1), "Folds on target": met}


def _verdict(row: Row) -> str:
    target = percent(row["target"], 1)
    text = (
        f"The target was {target}. On test patients {in_prose(row['pipeline'])} achieved "
        f"{percent(row['achieved'], 1)}, which certifies at least {percent(row['certified'], 1)}"
        + (
            ": the target is certified."
            if row["is_certified"]
            else ", so the target is not certified."
        )
    )
    if row["certifiable"] >= row["target"]:
        return text
    text += f" Even with no miss, this cohort could certify only {percent(row['certifiable'], 1)}"
    if not 0 < row["events_needed"] < float("inf"):
        return f"{text}; no cohort can certify {target}."
    return f"{text}; {target} needs {count(int(row['events_needed']), 'event')} with none missed."
