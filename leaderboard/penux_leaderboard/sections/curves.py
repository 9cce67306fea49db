"""ROC, precision-recall and calibration curves."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Overlay, Picker, Section, Text
from penux_leaderboard.figures.curves import HEIGHT, NO_RISKS, calibration_figure, pipelines_roc
from penux_leaderboard.plots import UNIT, axes, guide, line, share_axis
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import calibration_words

TAB = "Curves"


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if standings.ranked and (figures := list(_discrimination(standings))):
        overlay = Overlay(standings.detailed, standings.featured[1:], [Columns(figures)])
        yield Section("Does it separate events from non-events?", [overlay], TAB, 200)
    recalibrated = run.decisions["calibrator"]["probabilities"]
    smooth, spread, raw = (
        standings.by_pipeline(table)
        for table in ("smooth_calibration", "risk_distribution", "raw_calibration")
    )
    options: dict[str, list[Block]] = {}
    for name, bins in standings.by_pipeline("calibration").items():
        note = calibration_words(standings.rows[name])
        pair = [
            calibration_figure("Calibration", bins, smooth.get(name), spread.get(name), "", note)
        ]
        if recalibrated and name in raw:
            pair.append(_before(bins, raw[name]))
        options[name] = [Columns(pair)]
    if options:
        about = Text(
            "Among patients who are given a risk of 20%, about 20% should have the event. "
            + (
                "Risks were recalibrated on training rows alone."
                if recalibrated
                else "Recalibration was switched off, so probabilities are the models’ own."
            )
        )
        blocks = [about, Picker(options, why_not=NO_RISKS)]
        yield Section("Can the risks be taken at face value?", blocks, TAB, 210)


def _discrimination(standings: Standings) -> Iterator[Figure]:
    if (roc := standings.shortened("roc")) is not None:
        yield pipelines_roc(standings, roc)
    if (curve := standings.shortened("precision_recall")) is not None:
        row = standings.rows[standings.ranked[0]]
        rate = row["events"] / row["n"]
        yield Figure(
            "Precision-recall curves",
            curve,
            [guide([0, 1], [rate, rate]), line("recall", "precision", split="pipeline")],
            axes(
                share_axis("Recall (sensitivity)", range=UNIT),
                share_axis("Precision (PPV)", range=UNIT),
            ),
            caption="The share of alerts that are right, as more events are caught. "
            "The dotted line is chance.",
            height=HEIGHT,
        )


def _before(bins: pd.DataFrame, raw: pd.DataFrame) -> Figure:
    both = pd.concat([bins.assign(stage="As reported"), raw.assign(stage="Before recalibration")])
    return calibration_figure("What recalibration changed", both, by="stage")
