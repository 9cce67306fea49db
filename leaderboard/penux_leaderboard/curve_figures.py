"""The ROC and calibration figures, for pipelines, cohorts and single predictors alike."""

from collections.abc import Mapping, Sequence

import pandas as pd

from penux_leaderboard.blocks import Figure, Spec
from penux_leaderboard.plots import UNIT, axes, guide, line, share_axis

HEIGHT = 430
DIAGONAL = guide([0, 1], [0, 1])


def roc_figure(
    title: str,
    curves: pd.DataFrame,
    by: str,
    labels: Mapping[str, str] | None = None,
    note: str = "",
) -> Figure:
    """One curve for each value of the column `by`."""
    return Figure(
        title,
        curves,
        [DIAGONAL, line("false_positive_rate", "sensitivity", split=by, labels=labels or {})],
        axes(share_axis("1 − specificity", range=UNIT), share_axis("Sensitivity", range=UNIT)),
        caption=f"Nearer the top left is better, and the diagonal is chance. {note}".strip(),
        height=HEIGHT,
    )


def calibration_curve(**style: object) -> Spec:
    return line("risk", "observed", mode="lines+markers", **style)


def calibration_figure(
    title: str, bins: pd.DataFrame, traces: Sequence[Spec], note: str = ""
) -> Figure:
    """Both axes end just past the highest point, since a rare event's risks are all small."""
    top = min(1.05 * bins[["risk", "observed", "high"]].max().max(), 1)
    span = [top * end for end in UNIT]
    return Figure(
        title,
        bins,
        [DIAGONAL, *traces],
        axes(
            share_axis("Predicted risk", range=span), share_axis("Observed event rate", range=span)
        ),
        caption="Each point is a group of patients with similar risks, with its 95% interval. "
        f"Below the dotted line the risks are too high; above it, too low. {note}".strip(),
        height=HEIGHT,
    )
