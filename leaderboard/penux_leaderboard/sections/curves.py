"""ROC, precision-recall and calibration curves, and how the risks are spread."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Columns, Figure, Overlay, Picker, Section, Text
from penux_leaderboard.curve_figures import (
    HEIGHT,
    calibration_curve,
    calibration_figure,
    roc_figure,
)
from penux_leaderboard.plots import (
    BLUE,
    SKY,
    UNIT,
    VERMILION,
    axes,
    band,
    col,
    guide,
    line,
    share_axis,
)
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, estimate, in_words, number

TAB = "Curves"


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if standings.ranked and (figures := list(_discrimination(standings))):
        overlay = Overlay(standings.detailed, standings.featured, [Columns(figures)])
        yield Section("Does it separate events from non-events?", [overlay], TAB, 200)
    raw, spread = map(standings.by_pipeline, ("raw_calibration", "risk_distribution"))
    recalibrated = run.decisions["calibrator"]["probabilities"]
    options: dict[str, list[Block]] = {}
    for name, bins in standings.by_pipeline("calibration").items():
        pair = [_calibration(bins, raw.get(name) if recalibrated else None, standings.rows[name])]
        if name in spread:
            pair.append(_distribution(spread[name]))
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
        yield Section("Can the risks be taken at face value?", [about, Picker(options)], TAB, 210)


def _discrimination(standings: Standings) -> Iterator[Figure]:
    if (roc := standings.shortened("roc")) is not None:
        averaged = "" if standings.plan["holdout"] else " Each curve is the mean over folds."
        labels = {n: f"{n} ({number(standings.rows[n]['auc'], 3)})" for n in standings.detailed}
        yield roc_figure("ROC curves", roc, "pipeline", labels, f"AUCs are in brackets.{averaged}")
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


def _calibration(bins: pd.DataFrame, raw: pd.DataFrame | None, row: Row) -> Figure:
    final, before = {"stage": "as reported"}, {"stage": "before recalibration"}
    data = bins.assign(**final)
    if raw is not None:
        data = pd.concat([data, raw.assign(**before)])
    faint = {
        "line": {"color": VERMILION, "dash": "dash", "width": 1.3},
        "marker": {"symbol": "square-open"},
    }
    traces = [
        *band("risk", "low", "high", where=final),
        calibration_curve(where=before, name="Before recalibration", **faint),
        calibration_curve(
            where=final, name="As reported", line={"color": BLUE}, showlegend=raw is not None
        ),
    ]
    note = " ".join(
        f"{name.capitalize()} {in_words(estimate(row, f'calibration_{name}'))}, ideally {ideal}."
        for name, ideal in (("slope", 1), ("intercept", 0))
        if f"calibration_{name}" in row
    )
    return calibration_figure("Calibration", data, traces, note)


def _distribution(bins: pd.DataFrame) -> Figure:
    width = bins["risk_high"].iloc[0] - bins["risk_low"].iloc[0]
    bar = {"type": "bar", "x": col("risk_low"), "width": 0.44 * width}
    traces = [
        bar | {"y": col(column), "name": name, "marker": {"color": colour}, "offset": shift * width}
        for column, name, colour, shift in (
            ("non_events", "No event", SKY, 0.06),
            ("events", "Event", VERMILION, 0.5),
        )
    ]
    return Figure(
        "Risks by outcome",
        bins,
        traces,
        axes(share_axis("Predicted risk"), share_axis("Share of the group")),
        caption="Each group adds up to 100%. The less they overlap, the better.",
        height=HEIGHT,
    )
