"""A calibration as plain numbers."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from penux_bench.model.calibration import Calibration, Link
from penux_bench.model.plain.checked import Checked, NoFormula
from penux_bench.plugin_api.decisions import Calibrator
from penux_bench.stats.log_odds import expit

TAILS = (12.0, None)
"""The log-odds past which a calibrator may compress its scale."""
CHECKED_LOG_ODDS = np.linspace(-40, 40, 801)
SAME_RISK = 1e-8


class Line(Checked):
    smoothing: Annotated[float, Field(gt=0)] | None
    slope: float
    intercept: float
    tail: Annotated[float, Field(gt=0)] | None

    def risk(self, score: np.ndarray) -> np.ndarray:
        log_odds = self.slope * score + self.intercept
        if self.tail is None:
            return expit(log_odds)
        body = np.clip(log_odds, -self.tail, self.tail)
        return expit(body + np.arcsinh(np.arcsinh(log_odds - body)))


def plain_link(link: Link) -> Line | None:
    """None for a link that leaves its output as it is."""
    if link.calibrator is None:
        return None
    if link.line is not None:
        slope, intercept = link.line
        scores = (CHECKED_LOG_ODDS - intercept) / (slope or 1)
        for tail in TAILS:
            line = Line(smoothing=link.smoothing, slope=slope, intercept=intercept, tail=tail)
            if np.allclose(line.risk(scores), link.calibrator(scores), rtol=0, atol=SAME_RISK):
                return line
    raise NoFormula(
        f"its calibrator, {link.calibrator.name}, is not a straight line in the log-odds "
        "(--calibrator logistic is)"
    )


def _plugin(line: Line) -> Calibrator:
    return Calibrator(
        "line",
        fit=lambda y, score: {},
        apply=lambda values, score: line.risk(score),
        line=lambda values: (line.slope, line.intercept),
    )


def as_link(line: Line | None) -> Link:
    if line is None:
        return Link(None, None)
    return Link(line.smoothing, Calibration("line", {}, plugin=_plugin(line)))


def drawn_by(link: Link, line: Line | None) -> Link:
    """A stored link, with its line in the place of its calibrator's plugin."""
    if line is None or link.calibrator is None:
        return link
    return replace(link, calibrator=replace(link.calibrator, plugin=_plugin(line)))
