"""What the locked threshold did, and what other thresholds would have done."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_bench.results.run import Run
from penux_leaderboard.blocks import (
    Block,
    Columns,
    Figure,
    Folded,
    Picker,
    Section,
    Slider,
    Table,
    Text,
)
from penux_leaderboard.decisions import threshold_kind, threshold_rule
from penux_leaderboard.figures.marks import DASHES
from penux_leaderboard.plots import (
    PALETTE,
    UNIT,
    axes,
    boxes,
    line,
    names_axis,
    share_axis,
    texts,
    upright,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import Row, figure_cell, number, percent

SHARES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
SHOWN = SHARES | {"alerts_per_100": "Alerts per 100 patients"}
NO_THRESHOLD = "It has no alert threshold."
COUNTS = {"tp": "caught", "fn": "missed", "fp": "false alarms", "tn": "rightly cleared"}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    sweeps, classes = map(standings.by_pipeline, ("thresholds", "classes"))
    options = {}
    for name, counts in standings.by_pipeline("confusion").items():
        [tested] = records(counts)
        is_one = tested["threshold_min"] == tested["threshold_max"]
        kind = threshold_kind(run) if is_one or name in standings.final else "typical"
        locked = tested | {"threshold": standings.final.get(name, tested)["threshold"]}
        figures = [_confusion(locked, standings.plan["repeats"])]
        blocks: list[Block] = [Text(_in_words(locked, kind))]
        if name in sweeps:
            blocks.append(_slider(sweeps[name], standings.rows[name] | locked, kind))
            figures.append(_sweep(sweeps[name], locked, kind))
        blocks.append(Columns(figures))
        if name in classes:
            blocks.append(
                Folded("Precision, recall and F1 of each class", [_classes(classes[name])])
            )
        options[name] = blocks
    if options:
        about = Text("A patient raises an alert when the predicted risk reaches the threshold.")
        yield Section(
            "What would the alerts look like?",
            [about, Picker(options, why_not=NO_THRESHOLD), Text(threshold_rule(run), "note")],
            "Clinical use",
            300,
        )


def _in_words(locked: Row, kind: str) -> str:
    per_100 = 100 / sum(locked[key] for key in COUNTS)
    events = (locked["tp"] + locked["fn"], locked["tp"], locked["fn"])
    said = Markup(
        "The <b>{} threshold is {}</b>. In the test patients, every 100 raised <b>{} alerts</b>. "
        "Of their {} events, {} were caught and {} missed."
    ).format(
        kind,
        percent(locked["threshold"], 1),
        number(locked["alerts_per_100"], 1),
        *(number(per_100 * amount, 1) for amount in events),
    )
    if locked["threshold_min"] == locked["threshold_max"] == locked["threshold"]:
        return said
    low, high = (percent(locked[key], 1) for key in ("threshold_min", "threshold_max"))
    spread = f"from {low} to {high}" if low != high else f"each close to {low}"
    return said + (
        " A threshold cannot be tested on the patients who set it, so each group of test patients "
        f"had its own threshold ({spread}), set in the same way without them. Moving the slider "
        "gives everyone one threshold, so its figures can jump."
    )


def _slider(sweep: pd.DataFrame, locked: Row, kind: str) -> Slider:
    """It opens on the locked figures themselves, which no one threshold need give."""
    return Slider(
        "Try another threshold (exploratory)",
        sweep,
        "threshold",
        SHOWN,
        start={name: locked.get(name, np.nan) for name in ("threshold", *SHOWN)},
        start_note=f"as {kind}",
        caption="A threshold picked here has seen the test patients, so its figures flatter it. "
        "Report those at which the slider opens.",
    )


def _confusion(locked: Row, repeats: int) -> Figure:
    outcomes, alerts = ["Event", "No event"], ["Alert", "No alert"]
    data = pd.DataFrame(
        {
            "outcome": [outcome for outcome in outcomes for _ in alerts],
            "alert": alerts * 2,
            "meaning": list(COUNTS.values()),
            "right": [True, False, False, True],
            "count": [number(locked[key], digits=int(repeats > 1)) for key in COUNTS],
        }
    )
    traces = [
        boxes("alert", "outcome", "#D5E9F6", where={"right": True}),
        boxes("alert", "outcome", "#FBE6D6", where={"right": False}),
        texts("alert", "outcome", "count", size=28, rise=9),
        texts("alert", "outcome", "meaning", size=14, rise=-19),
    ]
    layout = axes(names_axis(alerts, top=True), names_axis(outcomes, step=120))
    caption = f"Counts are means over {repeats} repeats." if repeats > 1 else ""
    return Figure("Alerts and outcomes", data, traces, layout, caption=caption)


def _sweep(sweep: pd.DataFrame, locked: Row, kind: str) -> Figure:
    traces = [
        line("threshold", column, colour, name=label, dash=dash)
        for (column, label), colour, dash in zip(SHARES.items(), PALETTE, DASHES, strict=False)
    ]
    # Beyond the highest risk nothing changes, and for a rare event that is most of the axis.
    alerting = sweep["threshold"].to_numpy()[sweep["alerts_per_100"].to_numpy() > 0]
    top = min(1.1 * alerting.max(initial=max(locked["threshold"], 0.01)), 1)
    return Figure(
        "Every threshold (exploratory)",
        sweep,
        [upright(locked["threshold"]), *traces],
        axes(share_axis("Threshold", range=[0, top]), share_axis("", range=UNIT)),
        caption=f"The upright line is the {kind} threshold.",
        height=220,
    )


def _classes(classes: pd.DataFrame) -> Table:
    headings = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    rows = [
        {"Class": row["class"].capitalize(), "Records": figure_cell(row["n"])}
        | {heading: figure_cell(row[name], 2) for name, heading in headings.items()}
        for row in records(classes)
    ]
    return Table(rows, title="Each class", data=classes)
