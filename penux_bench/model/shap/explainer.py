"""SHAP values for the event class: Shapley values of the user's columns, against real rows.

A column's one-hot levels and its missing indicator are one player. The background is the training
rows as they were recorded, whatever an imbalance handler then made of them.
"""

from dataclasses import dataclass

import numpy as np

from penux_bench.model.estimators import FittedPipeline, gives_probability, output
from penux_bench.model.shap.shortcuts import find_shortcut
from penux_bench.model.shap.walks import Walks, watched_players
from penux_bench.plugin_api.model import Model

BACKGROUND_ROWS = 2000
SAMPLED_PREDICTIONS = 24_000


@dataclass(frozen=True)
class Attribution:
    columns: np.ndarray
    """The cohort columns that `values` covers; the model ignores the others."""
    values: np.ndarray
    scale: str
    method: str


def background_rows(training: int, seed: int) -> np.ndarray:
    """Positions among so many training rows, in random order."""
    return np.random.default_rng(seed).permutation(training)[:BACKGROUND_ROWS]


def declines(fitted: FittedPipeline, model: Model | None, design: np.ndarray) -> bool:
    """Whether the model has only sampled values to give, and will not. `design` is real rows."""
    return not fitted.sampled_shap and not Explainer(fitted, model, design, False).shortcut


class Explainer:
    """One fitted pipeline and its background, which is `whole` if it has every training row."""

    def __init__(
        self,
        fitted: FittedPipeline,
        model: Model | None,
        background: np.ndarray,
        whole: bool,
        effort: int = 1,
    ) -> None:
        """`background` holds rows of the design, in order of risk."""
        self.estimator, self.source = fitted.estimator, fitted.preparation.source
        self.background = background
        self.columns, player = np.unique(self.source, return_inverse=True)
        self.shortcut = (
            find_shortcut(self.estimator, model, background, player, effort)
            if len(player)
            else None
        )
        self.exact = whole and self.shortcut is not None and self.shortcut.exact

    def watched(self, given: np.ndarray) -> np.ndarray:
        """`given` is the output for each background row."""
        watched = watched_players(self.background, given, self.source)
        used = self.shortcut.used if self.shortcut else None
        return watched if used is None else np.intersect1d(watched, self.columns[used])

    def along(self, walks: Walks, design: np.ndarray) -> np.ndarray:
        return walks.outputs(self.estimator, design, self.background, self.source)

    def attribute(self, design: np.ndarray, seed: int) -> Attribution:
        """On the scale of the model's own output."""
        if not len(self.columns):
            return Attribution(self.columns, np.zeros((len(design), 0)), "", "")
        if self.shortcut:
            values, method = self.shortcut.values(design), "exact" if self.exact else "sampled"
            return Attribution(self.columns, values, self.shortcut.scale, method)
        watched = self.watched(output(self.estimator, self.background))
        pairs = max(1, SAMPLED_PREDICTIONS // (2 * len(design) * (len(watched) + 2)))
        walks = Walks.draw(watched, len(self.background), len(design), pairs, seed)
        values = walks.values(self.along(walks, design), self.columns)
        scale = "probability" if gives_probability(self.estimator) else "score"
        return Attribution(self.columns, values, scale, "sampled")
