"""Models that train on the images themselves."""

from typing import Any

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.timing import timed
from penux_bench.plugin_api.steps import Imbalance

Epochs = list[dict[str, Any]]


@timed("model")
def train_on_images(
    fitted: FittedPipeline, training: Cohort, handler: Imbalance, seed: int, watched: Cohort
) -> Epochs:
    """Fit, and score the `watched` rows between epochs. The model never learns how it did."""
    if handler.rows:
        training = training.take(np.asarray(handler.rows(training.y.copy(), seed)))
    y, epochs = training.y.astype(int), []
    weights = handler.weigh(y) if handler.weigh else None
    for epoch in fitted.estimator.train(fitted.examples(training), y, weights):
        # Without an accuracy, the model has no classifier yet.
        if "accuracy" in epoch and len(watched):
            risk = fitted.output(watched)
            given = np.where(watched.y == 1, risk, 1 - risk)
            loss, right = -np.log(given.clip(1e-9)).mean(), (given > 0.5).mean()
            epoch = {**epoch, "test_loss": float(loss), "test_accuracy": float(right)}
        epochs.append(epoch)
    return epochs
