"""The things that a plan is made of: pipelines, and the rows to fit them on."""

from dataclasses import dataclass, replace

import numpy as np

from penux_bench.model.checkpoints import with_weights
from penux_bench.model.outputs import Selected
from penux_bench.plugin_api.extractor import Weights
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.steps import Imbalance, Imputer, Selector


@dataclass(frozen=True)
class Inputs:
    """The predictors that a pipeline may use, and the selectors that narrow them, in order."""

    feature_set: str | None
    columns: np.ndarray
    selectors: tuple[Selector, ...] = ()
    imputer: Imputer | None = None
    """None for the run's first."""
    most: int | None = None
    """The limit on predictors, if there are more columns than that."""

    @property
    def are_chosen(self) -> bool:
        """Each training set makes its own choice among the columns."""
        return bool(self.selectors or self.most)

    def read(self, selected: Selected | None) -> np.ndarray:
        """The columns that a model reads after that choice, if only to fill gaps in others."""
        if selected is None or not self.most:
            return self.columns
        # Even a model of nothing needs a column, to tell a patient from an empty row.
        return selected.chosen if len(selected.chosen) else self.columns[:1]

    @property
    def selector(self) -> str:
        return "+".join(selector.name for selector in self.selectors) or "none"

    @property
    def name(self) -> str:
        selector = f"+{self.selector}" if self.selectors else ""
        feature_set = f"@{self.feature_set}" if self.feature_set else ""
        return selector + feature_set + (f"~{self.imputer.name}" if self.imputer else "")


@dataclass(frozen=True)
class Pipeline:
    model: Model
    imbalance: Imbalance
    inputs: Inputs
    checkpoint: Weights | None = None
    """The weights that the model declares. The run fills them in."""

    def given(self, weights: Weights) -> "Pipeline":
        return replace(self, model=with_weights(self.model, weights), checkpoint=weights)

    @property
    def name(self) -> str:
        return f"{self.model.name}+{self.imbalance.name}{self.inputs.name}"

    @property
    def seed_name(self) -> str:
        """Without the imputer, so that chance has no part in a difference between imputers."""
        return replace(self, inputs=replace(self.inputs, imputer=None)).name


@dataclass(frozen=True)
class Fit:
    """Rows to train on and rows to predict. The name seeds it and keys its cached work."""

    name: str
    train: np.ndarray
    scored: np.ndarray
    set_aside: int = 0
    """Rows that would have trained, had their patients not been scored."""


@dataclass(frozen=True)
class Split:
    """An outer fold, and the inner fits that make every choice for it."""

    repeat: int
    fold: int
    outer: Fit
    inner: tuple[Fit, ...]

    def visible(self, fit: Fit) -> np.ndarray:
        """Which of an inner fit's predictions this split may see.

        One fit can serve two outer folds, so it also predicts this split's test rows.
        """
        return np.isin(fit.scored, self.outer.train, kind="table")

    @property
    def inner_rows(self) -> np.ndarray:
        return np.concatenate([fit.scored[self.visible(fit)] for fit in self.inner])
