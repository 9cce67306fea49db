"""ROC, calibration, decision and learning curves, for pipelines, cohorts and predictors alike.

Each figure has one curve for each value of the column `by`.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from penux_leaderboard.blocks import Figure
from penux_leaderboard.plots import (
    BLUE,
    GREY,
    INK,
    UNIT,
    Trace,
    axes,
    axis,
    band,
    boxes,
    guide,
    joined_points,
    line,
    points,
    share_axis,
)
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import number

HEIGHT, SQUARE = 360, 530
DIAGONAL = guide([0, 1], [0, 1])
SMOOTH, GROUP, EVENT, NO_EVENT = "smooth curve", "group", "events", "non_events"
NO_RISKS = "It gives a score, and no risk."
STRIP = 0.11
"""The tallest bar of the risk distribution, as a share of the calibration's own axis."""


def roc_figure(
    title: str, curves: pd.DataFrame, by: str, labels: Mapping[str, str] = {}, note: str = ""
) -> Figure:
    return Figure(
        title,
        curves,
        [DIAGONAL, line("false_positive_rate", "sensitivity", split=by, labels=labels)],
        axes(share_axis("1 − specificity", range=UNIT), share_axis("Sensitivity", range=UNIT)),
        caption=f"The dotted diagonal is chance. {note}".strip(),
        height=HEIGHT,
    )


def pipelines_roc(standings: Standings, roc: pd.DataFrame) -> Figure:
    averaged = "" if standings.plan["holdout"] else " Each curve is the mean over folds."
    labels = {n: f"{n} ({number(standings.rows[n]['auc'], 3)})" for n in roc["pipeline"].unique()}
    return roc_figure("ROC curves", roc, "pipeline", labels, f"AUCs are in brackets.{averaged}")


def calibration_figure(
    title: str,
    bins: pd.DataFrame,
    smooth: pd.DataFrame | None = None,
    spread: pd.DataFrame | None = None,
    by: str = "",
    note: str = "",
) -> Figure:
    """`spread` is one risk distribution. Without a smooth curve, the groups are joined."""
    parts = [bins.assign(part=GROUP)]
    curved = set(smooth[by] if by else [""]) if smooth is not None and len(smooth) else set()
    traces: list[Trace] = [DIAGONAL]
    if smooth is not None and curved >= set(bins[by] if by else [""]):
        parts.append(smooth.assign(part=SMOOTH))
        curve, groups = {"part": SMOOTH}, {"part": GROUP}
        traces += [
            band("risk", "low", "high", where=curve, split=by),
            line("risk", "observed", where=curve, split=by, name="Smooth curve" * (not by)),
            points(
                "risk", "observed", INK, where=groups, split=by, name="Groups" * (not by), size=6
            ),
        ]
        what = (
            "Curves are restricted cubic splines with 95% confidence bands, and points are groups "
            "of patients with similar risks."
        )
    else:
        traces += [
            band("risk", "low", "high", where={"part": GROUP}, split=by),
            *joined_points("risk", "observed", where={"part": GROUP}, split=by),
        ]
        what = "Points are groups of patients with similar risks, with 95% confidence intervals."
    # Both axes end just past the highest point, since a rare event's risks are all small.
    top = min(1.08 * max(part[["risk", "observed"]].max(axis=None) for part in parts), 1) or 1
    height = min(max(top, min(parts[-1]["high"].max(), 1.4 * top)), 1)
    span = [height * end for end in UNIT]
    what += " Below the dotted diagonal, risks are too high; above it, too low."
    if spread is not None and len(spread):
        parts += _strip(spread, top, height)
        sides, ends = ("risk_low", "risk_high"), ("low", "high")
        traces += [
            boxes("risk", "low", colour, where={"part": part}, name=name, x_span=sides, y_span=ends)
            for part, name, colour in ((EVENT, "Event", INK), (NO_EVENT, "No event", "#A9B4BF"))
        ]
        span[0] = -2.35 * STRIP * height
        what += " Bars show the distribution of risks with the event (up) and without it (down)."
    along = share_axis("Predicted risk", range=[top * end for end in UNIT])
    return Figure(
        title,
        pd.concat(parts, ignore_index=True),
        traces,
        axes(along, share_axis("Observed event rate", range=span, ticks=_ticks(height))),
        caption=f"{what} {note}".strip(),
        height=HEIGHT,
        widest=SQUARE,
    )


def _strip(spread: pd.DataFrame, top: float, height: float) -> list[pd.DataFrame]:
    """Mirrored bars under the zero line. `share` is of the outcome's own patients."""
    shown = spread[spread["risk_low"] < top]
    base, tall = -1.25 * STRIP * height, STRIP * height
    places = shown.drop(columns=[EVENT, NO_EVENT]).assign(
        risk=shown["risk_low"], risk_high=shown["risk_high"].clip(upper=top), low=base
    )
    # Sparse bins were merged, so the height is a density.
    width = shown["risk_high"] - shown["risk_low"]
    return [
        places.assign(
            part=part, share=shown[part], high=base + sign * tall * own / (own.max() or 1)
        )
        for part, sign in ((EVENT, 1), (NO_EVENT, -1))
        for own in [shown[part] / width]
    ]


def _ticks(top: float) -> list[float]:
    """None lies beside the bars, where it would be a negative rate."""
    steps = (unit * 10.0**power for power in range(-4, 0) for unit in (1, 2, 5))
    step = next((step for step in steps if top / step <= 6), 0.2)
    return [step * place for place in range(int(top / step + 1e-9) + 1)]


def decision_figure(
    curves: pd.DataFrame, by: str, leading: Sequence[str], note: str = ""
) -> Figure:
    """The axes suit the `leading` curves. Treating everyone is that of the first of them."""
    first = curves[curves[by] == leading[0]]
    everyone = (first if len(first) else curves).drop_duplicates("threshold")
    rate = max(curves["treat_all"].max(), 0.001)
    useful = curves[by].isin(leading) & (curves["net_benefit"] > 0.05 * rate)
    top = min(1.2 * curves["threshold"][useful].to_numpy().max(initial=2 * rate), 1)
    everyone = everyone.loc[everyone["treat_all"].shift(fill_value=0) > -rate]
    treat_all = everyone[["threshold", "treat_all"]]
    traces = [
        line(
            "threshold",
            "treat_all",
            GREY,
            name="Treat everyone",
            dash="longdash",
            size=1.1,
            rows=treat_all,
        ),
        guide([0, 1], [0, 0], "Treat no one"),
        line("threshold", "net_benefit", split=by),
    ]
    layout = axes(
        share_axis("Threshold probability", range=[0, top]),
        axis("Net benefit", range=[-0.2 * rate, 1.08 * rate]),
    )
    return Figure("Decision curves", curves, traces, layout, caption=note, height=HEIGHT)


def learning_figure(curves: pd.DataFrame, note: str = "") -> Figure:
    along, by = "training_rows", "pipeline"
    traces = [
        band(along, "auc_low", "auc_high", split=by, first_only=True),
        *joined_points(along, "auc", BLUE, split=by),
    ]
    caption = (
        "The AUC in held-out patients, after training on part of the records. The band is the 95% "
        "confidence interval of the first curve. Settings and a blend’s shares are those chosen on "
        f"all the training records, which slightly flatters the smallest sizes. {note}"
    )
    layout = axes(axis("Training records", zero=True), axis("AUC"))
    return Figure("Learning curves", curves, traces, layout, caption=caption.strip(), height=320)
