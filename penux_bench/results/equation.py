"""A model that adds one term for each predictor, in the user's units. It is safe to share."""

import numpy as np
from scipy.special import expit

from penux_bench.model.plain.checked import Checked
from penux_bench.model.plain.links import Line, as_link

Value = float | str | None
"""A number, a level as the cohort spells it, or a gap."""


class Shape(Checked):
    """What a number x adds: on each stretch, a polynomial in u = (x - centre) / spread."""

    centre: float
    spread: float
    asinh: bool
    """u is the inverse hyperbolic sine of that."""
    breaks: list[float]
    """Values of x. One that equals a break lies in the stretch above it."""
    powers: list[list[float]]
    usual: tuple[float, float] | None

    def __call__(self, x: np.ndarray) -> np.ndarray:
        u = (x - self.centre) / self.spread
        u = np.arcsinh(u) if self.asinh else u
        powers = np.array(self.powers)[np.searchsorted(self.breaks, x, "right")]
        return (powers * u[:, None] ** np.arange(powers.shape[1])).sum(axis=1)


class Term(Checked):
    """Whatever rests on too few patients is left out: a level, or a whole shape."""

    name: str
    shape: Shape | None
    levels: dict[str, float]
    gap: float | None
    """None if the model did not learn such gaps, or fills them from other predictors."""
    typical: Value
    unusual: Value
    """Another common value, for a worked example."""

    def adds(self, value: Value) -> float:
        if isinstance(value, str):
            return self.levels[value]
        if value is None or self.shape is None:
            return self.gap or 0.0
        return self.shape(np.array([value])).item()


class Equation(Checked):
    """The model's sum is `intercept` plus its terms or, for a scorecard, `point` times them."""

    pipeline: str
    scale: str
    intercept: float
    point: float | None
    terms: list[Term]
    """The strongest first. The typical value adds 0; on a scorecard, the least risky one does."""
    fills_from_others: bool
    calibration: Line | None
    threshold: float

    def summed(self, total: np.ndarray) -> np.ndarray:
        return self.intercept + (self.point or 1) * total

    def output(self, total: np.ndarray) -> np.ndarray:
        summed = self.summed(total)
        return {"log-odds": expit(summed), "score": summed}.get(self.scale, summed.clip(0, 1))

    def risk(self, total: np.ndarray) -> np.ndarray:
        """`total` is what the terms add up to."""
        return as_link(self.calibration)(self.output(total))
