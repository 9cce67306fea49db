"""Models that train on the images themselves.

A row's image travels as a key in the last column of the design, so folds, tuning and locked
models need to know nothing of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from penux_bench.model.preparation import Preparation
from penux_bench.plugin_api.extractor import Examples, Weights
from penux_bench.plugin_api.model import Model, Params, Training
from penux_bench.plugin_api.steps import Imbalance


@dataclass(frozen=True)
class Album:
    """What one extractor read, by key."""

    images: dict[float, np.ndarray]
    weights: Weights | None

    def examples(self, design: np.ndarray) -> Examples:
        images = np.stack([self.images[key] for key in design[:, -1]])
        return Examples(images, design[:, :-1], self.weights)


@dataclass(frozen=True)
class WithImage(Preparation):
    column: int
    """The cohort column of the images' keys."""

    def design(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([super().design(X), X[:, self.column]])

    @property
    def source(self) -> np.ndarray:
        return np.append(super().source, self.column)

    def image_training(
        self, X: np.ndarray, y: np.ndarray, imbalance: Imbalance, seed: int
    ) -> Training:
        rows = imbalance.rows(y.copy(), seed) if imbalance.rows else np.arange(len(y))
        y = y[rows].astype(int)
        return Training(self.design(X)[rows], y, imbalance.weigh(y) if imbalance.weigh else None)


class ImageEstimator:
    """A plugin's model of images, behind the methods of a classifier."""

    def __init__(
        self, build: Callable[[Params, int], Any], album: Album, params: Params, seed: int
    ) -> None:
        self.model, self.album = build(params, seed), album

    def __getstate__(self) -> dict[str, Any]:
        """No image goes into a pickle. Whoever loads one gives it an album."""
        return {"model": self.model}

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> None:
        self.watched(Training(X, y, sample_weight), X[:0], y[:0])

    def watched(
        self, training: Training, scored: np.ndarray, y: np.ndarray
    ) -> list[dict[str, Any]]:
        """Fit, and score held-out rows between epochs. The model never learns how it did."""
        examples, epochs = self.album.examples(training.X), []
        for epoch in self.model.train(examples, training.y, training.weights):
            # Without an accuracy, the model has no classifier yet.
            if "accuracy" in epoch and len(y):
                given = self.predict_proba(scored)[np.arange(len(y)), y]
                loss, right = -np.log(given.clip(1e-9)).mean(), (given > 0.5).mean()
                epoch = {**epoch, "test_loss": float(loss), "test_accuracy": float(right)}
            epochs.append(epoch)
        return epochs

    def predict_proba(self, design: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(self.album.examples(design))


def with_album(model: Model, album: Album) -> Model:
    return replace(model, build=partial(ImageEstimator, model.build, album))
