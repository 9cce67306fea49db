"""The calculator's two figures."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit

from penux_leaderboard.plots import BLUE, GREY, VERMILION
from penux_leaderboard.wording import percent

MOST_STEPS = 10
MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}
RISK_TICKS = np.array([0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99])


def waterfall(shap: pd.Series, base: float, entered: dict[str, Any]) -> go.Figure:
    """Steps add up in log-odds; the axis is labelled in risk."""
    given = shap[shap.index.isin(list(entered))].sort_values(key=abs, ascending=False)
    shown = {name: v if isinstance(v, str) else f"{v:g}" for name, v in entered.items()}
    steps = {f"{name} = {shown[name]}": given[name] for name in given.index[:MOST_STEPS]}
    for label, rest in (
        ("others", given.iloc[MOST_STEPS:]),
        ("left empty", shap.drop(given.index)),
    ):
        if len(rest):
            steps[f"{len(rest)} {label}"] = rest.sum()
    figure = go.Figure(
        go.Waterfall(
            orientation="h",
            base=base,
            x=list(steps.values()),
            y=[escape(label, quote=False) for label in steps],
            text=[f"{step:+.2f}".replace("-", "−") for step in steps.values()],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
            increasing={"marker": {"color": VERMILION}},
            decreasing={"marker": {"color": BLUE}},
            connector={"line": {"color": GREY, "width": 1}},
        )
    )
    path = base + np.cumsum([0, *steps.values()])
    room = 0.25 * np.ptp(path) + 0.3
    for place, label, side in ((base, "Baseline", "top"), (path[-1], "This patient", "bottom")):
        figure.add_vline(place, line={"color": GREY, "dash": "dot", "width": 1})
        figure.add_annotation(
            x=place,
            y=-0.9 if side == "top" else len(steps) - 0.1,
            text=f"{label} {percent(expit(place), 1)}",
            showarrow=False,
            bgcolor="white",
        )
    return figure.update_layout(
        xaxis={
            "title": "Risk, on a log-odds scale",
            "tickvals": np.log(RISK_TICKS / (1 - RISK_TICKS)),
            "ticktext": [f"{100 * tick:g}%" for tick in RISK_TICKS],
            "range": [path.min() - room, path.max() + room],
        },
        yaxis={"type": "category", "range": [len(steps) + 0.4, -1.4]},
        height=150 + 30 * len(steps),
        margin=MARGIN,
    )


def spread(risk: float, ends: pd.Series, threshold: float) -> go.Figure:
    figure = go.Figure()
    for low, high, width in ((10, 90, 5), (25, 75, 18)):
        span = [ends[f"risk_p{low}"], ends[f"risk_p{high}"]]
        line = {"color": BLUE, "width": width}
        figure.add_scatter(x=span, y=[0, 0], mode="lines", line=line, hoverinfo="skip")
    marker = {"color": "white", "size": 11, "line": {"color": "black", "width": 2}}
    figure.add_scatter(x=[risk], y=[0], mode="markers", marker=marker, hoverinfo="skip")
    figure.add_vline(threshold, line={"color": GREY, "dash": "dot"}, annotation_text="Threshold")
    top = min(1.3 * max(risk, threshold, ends.max()), 1)
    return figure.update_layout(
        xaxis={"tickformat": ".1~%", "range": [0, top]},
        yaxis={"visible": False},
        showlegend=False,
        height=130,
        margin=MARGIN,
    )
