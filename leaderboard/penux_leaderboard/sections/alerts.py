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
    Picker,
    Section,
    Slider,
    Spec,
    Table,
    Text,
)
from penux_leaderboard.decisions import threshold_kind, threshold_rule
from penux_leaderboard.plots import PALETTE, UNIT, axes, line, names_axis, share_axis, upright
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import Row, figure_cell, number, percent

SHARES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
DASHES = ("solid", "dash", "dashdot", "dot")


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    sweeps, classes = map(standings.by_pipeline, ("thresholds", "classes"))
    options, kind = {}, threshold_kind(run)
    for name, counts in standings.by_pipeline("confusion").items():
        [locked] = records(counts)
        figures = [_confusion(locked, kind, standings.plan["repeats"])]
        blocks: list[Block] = [Text(_in_words(locked, kind))]
        if name in sweeps:
            blocks.append(_slider(sweeps[name], standings.rows[name] | locked, kind))
            figures.append(_sweep(sweeps[name], locked, kind))
        blocks.append(Columns(figures))
        if name in classes:
            blocks.append(_classes(classes[name], kind))
        options[name] = blocks
    if options:
        about = Text(
            "A patient raises an alert when the predicted risk reaches the threshold. "
            + threshold_rule(run)
        )
        yield Section(
            "What would the alerts look like?", [about, Picker(options)], "Clinical use", 300
        )


def _in_words(locked: Row, kind: str) -> str:
    per_100 = 100 / sum(locked[key] for key in ("tp", "fp", "fn", "tn"))
    low, high = (percent(locked[key], 1) for key in ("threshold_min", "threshold_max"))
    return Markup(
        "At the <b>{} threshold of {}</b>{}, every 100 patients would raise <b>{} alerts</b>. "
        "Of their {} events, {} would be caught and {} missed."
    ).format(
        kind,
        percent(locked["threshold"], 1),
        f" (the median over folds, from {low} to {high})" if low != high else "",
        number(locked["alerts_per_100"], 1),
        *(
            number(per_100 * n, 1)
            for n in (locked["tp"] + locked["fn"], locked["tp"], locked["fn"])
        ),
    )


def _slider(sweep: pd.DataFrame, locked: Row, kind: str) -> Slider:
    beside = {name: f"{kind}: {percent(locked[name], 1)}" for name in SHARES if name in locked}
    return Slider(
        "Exploratory: try another threshold",
        sweep,
        "threshold",
        SHARES | {"alerts_per_100": "Alerts per 100 patients"},
        start=int(np.abs(sweep["threshold"].to_numpy() - locked["threshold"]).argmin()),
        beside=beside | {"alerts_per_100": f"{kind}: {number(locked['alerts_per_100'], 1)}"},
        caption="A threshold picked here has seen the test patients, so its figures flatter it. "
        f"Report the {kind} one.",
    )


def _confusion(locked: Row, kind: str, repeats: int) -> Figure:
    outcomes, alerts = ["Event", "No event"], ["Alert", "No alert"]
    names = {"tp": "caught", "fn": "missed", "fp": "false alarms", "tn": "rightly cleared"}
    counts = [locked[key] for key in names]
    place = {"x": alerts * 2, "y": [outcome for outcome in outcomes for _ in alerts]}
    data = pd.DataFrame({"outcome": place["y"], "alert": place["x"], "count": counts})
    labels = [number(amount, digits=int(repeats > 1)) for amount in counts]
    tiles = {"type": "heatmap", "z": [1, 0, 0, 1], "xgap": 4, "ygap": 4, "showscale": False}
    traces: list[Spec] = [
        tiles | place | {"colorscale": [[0, "#FBE6D6"], [1, "#D5E9F6"]], "hoverinfo": "skip"},
        place
        | {"mode": "text", "text": labels, "hoverinfo": "skip"}
        | {"textposition": "top center", "textfont": {"size": 28}},
        place
        | {"mode": "text", "text": list(names.values()), "hoverinfo": "skip"}
        | {"textposition": "bottom center", "textfont": {"size": 14}},
    ]
    layout = axes(
        names_axis(alerts, range=[-0.5, 1.5], side="top", showgrid=False),
        names_axis(outcomes, showgrid=False),
        showlegend=False,
    )
    caption = f"Counts are means over {repeats} repeats." if repeats > 1 else ""
    return Figure(
        f"Counts at the {kind} threshold", data, traces, layout, caption=caption, height=340
    )


def _sweep(sweep: pd.DataFrame, locked: Row, kind: str) -> Figure:
    traces = [
        line("threshold", column, name=label, line={"color": colour, "dash": dash})
        for (column, label), colour, dash in zip(SHARES.items(), PALETTE, DASHES, strict=False)
    ]
    # Beyond the highest risk nothing changes, and for a rare event that is most of the axis.
    alerting = sweep["threshold"].to_numpy()[sweep["alerts_per_100"].to_numpy() > 0]
    top = min(1.1 * alerting.max(initial=max(locked["threshold"], 0.01)), 1)
    layout = axes(
        share_axis("Threshold", range=[0, top]),
        share_axis("", range=UNIT),
        shapes=[upright(locked["threshold"])],
    )
    caption = f"The upright line is the {kind} threshold."
    return Figure(
        "Every threshold (exploratory)", sweep, traces, layout, caption=caption, height=340
    )


def _classes(classes: pd.DataFrame, kind: str) -> Table:
    headings = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    rows = [
        {"Class": row["class"].capitalize(), "Records": figure_cell(row["n"])}
        | {heading: figure_cell(row[name], 2) for name, heading in headings.items()}
        for row in records(classes)
    ]
    return Table(rows, title=f"Each class at the {kind} threshold", data=classes)
