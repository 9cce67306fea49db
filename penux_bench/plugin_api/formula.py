"""A fitted model as plain numbers: all that an export, a calculator or an equation needs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Tree:
    """One entry for each node, the root first. A row goes left if `X[column] <= threshold`."""

    left: np.ndarray
    """The node's left child, or -1 at a leaf."""
    right: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    """What a leaf adds to the model's log-odds, probability or score."""


@dataclass(frozen=True)
class Curve:
    """A function of one column: a polynomial on each stretch between its breaks."""

    column: int
    breaks: np.ndarray
    """Ascending. A value that equals a break lies in the stretch above it."""
    coefficients: np.ndarray
    """A row for each stretch, in rising powers of the column's value. One column makes steps."""


@dataclass(frozen=True)
class Layer:
    """`activation(X @ weights + biases)`."""

    weights: np.ndarray
    biases: np.ndarray
    activation: Literal["identity", "relu", "tanh", "logistic"] = "identity"


@dataclass(frozen=True, kw_only=True)
class Formula:
    """The model's output is the sum of these parts, on the matrix that it was fitted to."""

    scale: Literal["log-odds", "probability", "score"] = "log-odds"
    intercept: float = 0.0
    weights: np.ndarray | None = None
    """One for each column."""
    curves: tuple[Curve, ...] = ()
    trees: tuple[Tree, ...] = ()
    layers: tuple[Layer, ...] = ()
    """A network, whose last layer has one unit."""
    point: float | None = None
    """For a scorecard, what one point is worth: each curve is steps of whole points."""
