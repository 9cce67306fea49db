"""A plugin's `Formula` as it is stored, and its output for rows of a design."""

import math
from collections.abc import Callable
from typing import Literal, Self

import numpy as np

from penux_bench.model.plain.checked import Checked, require
from penux_bench.model.plain.trees import Trees
from penux_bench.plugin_api.formula import Formula
from penux_bench.stats.log_odds import expit

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "logistic": expit,
}


def substituted(powers: np.ndarray, start: float, slope: float) -> np.ndarray:
    """Rows of rising powers of x, as powers of u, where x = start + slope * u."""
    degrees = range(powers.shape[1])
    return powers @ [
        [math.comb(k, j) * slope**j * start ** max(k - j, 0) for j in degrees] for k in degrees
    ]


class Piecewise(Checked):
    column: int
    breaks: list[float]
    coefficients: list[list[float]]

    def check(self, width: int) -> None:
        require(0 <= self.column < width, "a curve reads a column that is not there")
        require(self.breaks == sorted(self.breaks), "a curve's breaks are out of order")
        powers = {len(row) for row in self.coefficients}
        whole = len(self.coefficients) == len(self.breaks) + 1 and len(powers) == 1
        require(whole and 0 not in powers, "a curve lacks coefficients")

    def __call__(self, design: np.ndarray) -> np.ndarray:
        x = design[:, self.column].astype(float)
        stretch, value = np.searchsorted(self.breaks, x, "right"), np.zeros(len(x))
        for power in np.transpose(self.coefficients)[::-1]:
            value = value * x + power.take(stretch)
        return value


class Units(Checked):
    weights: list[list[float]]
    biases: list[float]
    activation: Literal["identity", "relu", "tanh", "logistic"]


def read_columns(formula: Formula, width: int) -> np.ndarray:
    """Those that have a part in the sum."""
    read = np.zeros(width, bool) if formula.weights is None else np.asarray(formula.weights) != 0
    require(read.shape == (width,), "it needs one weight for each column")
    read[[curve.column for curve in formula.curves]] = True
    for tree in formula.trees:
        read[tree.column[tree.left >= 0]] = True
    if formula.layers:
        read |= np.any(formula.layers[0].weights, axis=1)
    return np.flatnonzero(read)


class Sum(Checked):
    scale: Literal["log-odds", "probability", "score"]
    intercept: float
    weights: list[float]
    curves: list[Piecewise]
    trees: Trees | None
    layers: list[Units]
    point: float | None

    @classmethod
    def of(cls, formula: Formula, width: int) -> Self:
        """It takes only the `read_columns`."""
        read, places = read_columns(formula, width), np.zeros(width, int)
        places[read] = np.arange(len(read))
        curves = [
            Piecewise(
                column=int(places[curve.column]),
                breaks=np.asarray(curve.breaks, float).tolist(),
                coefficients=np.asarray(curve.coefficients, float).tolist(),
            )
            for curve in formula.curves
        ]
        layers = [
            Units(
                weights=np.asarray(layer.weights, float)[slice(None) if depth else read].tolist(),
                biases=np.asarray(layer.biases, float).tolist(),
                activation=layer.activation,
            )
            for depth, layer in enumerate(formula.layers)
        ]
        return cls(
            scale=formula.scale,
            intercept=float(formula.intercept),
            weights=[] if formula.weights is None else np.asarray(formula.weights)[read].tolist(),
            curves=curves,
            trees=Trees.of(formula.trees, places) if formula.trees else None,
            layers=layers,
            point=formula.point,
        )

    def check(self, width: int) -> None:
        require(len(self.weights) in (0, width), "it needs one weight for each column")
        for part in filter(None, [*self.curves, self.trees]):
            part.check(width)
        for layer in self.layers:
            shape = len(layer.weights), {len(layer.biases), *map(len, layer.weights)}
            require(shape == (width, {len(layer.biases)}), "its layers do not fit together")
            width = len(layer.biases)
        require(width == 1 or not self.layers, "its last layer must have one unit")

    def total(self, design: np.ndarray) -> np.ndarray:
        total = np.full(len(design), self.intercept)
        if self.weights:
            # Unlike a matrix product, this adds up each row in one order in any table.
            total += np.einsum("ij,j->i", design.astype(float, order="C"), self.weights)
        for curve in self.curves:
            total += curve(design)
        if self.trees:
            total += self.trees.total(design)
        for layer in self.layers:
            weights = np.reshape(layer.weights, (-1, len(layer.biases)))
            design = ACTIVATIONS[layer.activation](design @ weights + layer.biases)
        return total + design[:, 0] if self.layers else total

    def output(self, design: np.ndarray) -> np.ndarray:
        """The probability of the event or, from a model that gives none, its score."""
        total = self.total(design)
        if self.scale == "log-odds":
            return expit(total)
        return total.clip(0, 1) if self.scale == "probability" else total
