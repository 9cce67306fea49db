"""SHAP values for the event class, by cohort column: exact where possible, else sampled."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from penux_bench.fitting.estimators import FittedPipeline, NoPredictors, gives_probability, output
from penux_bench.fitting.preparation import strongest
from penux_bench.hooks.model import Shap

SAMPLED_PREDICTIONS = 24_000
SAMPLED_COLUMNS = 150
SAMPLED_CELLS = 20_000_000


@dataclass(frozen=True)
class Attribution:
    columns: np.ndarray
    """The cohort columns that `values` covers; the model ignores the others."""
    values: np.ndarray
    scale: str
    method: str


def attribute(
    fitted: FittedPipeline,
    exact: Shap | None,
    design: np.ndarray,
    background: np.ndarray,
    seed: int,
) -> Attribution:
    """Explain the rows of `design` against real training rows, one-hot levels summed."""
    estimator = fitted.estimator
    columns, player = np.unique(fitted.preparation.source, return_inverse=True)
    own_scale = "probability" if gives_probability(estimator) else "score"
    if isinstance(estimator, NoPredictors):
        return Attribution(columns, np.zeros((len(design), 0)), exact.scale if exact else "", "")
    found: tuple[np.ndarray, str] | None
    if exact:
        found = exact.values(estimator, design.copy(), background.copy()), exact.scale
    else:
        found = _linear(estimator, design, background) or _trees(estimator, design)
    if found is None:
        values = _sampled(estimator, design, background, player, np.random.default_rng(seed))
        return Attribution(columns, values, own_scale, "sampled")
    summed = np.zeros((len(columns), len(design)))
    np.add.at(summed, player, np.asarray(found[0]).T)
    return Attribution(columns, summed.T, found[1], "exact")


def _explains(values: np.ndarray, target: np.ndarray) -> bool:
    """Whether each row's values sum to the target, less one common base."""
    return bool(np.ptp(target - values.sum(axis=1)) <= 1e-3 * (1 + np.ptp(target)))


def _scale_of(estimator: Any, values: np.ndarray, design: np.ndarray) -> str | None:
    """The scale on which the values add up to the model's output, if there is one."""
    given = output(estimator, design)
    if not gives_probability(estimator):
        return "score" if _explains(values, given) else None
    moderate = (given > 1e-3) & (given < 1 - 1e-3)
    log_odds = np.log(given[moderate]) - np.log1p(-given[moderate])
    if moderate.sum() > 1 and _explains(values[moderate], log_odds):
        return "log-odds"
    if _explains(values, given):
        return "probability"
    has_score = hasattr(estimator, "decision_function")
    return "score" if has_score and _explains(values, estimator.decision_function(design)) else None


def _linear(
    estimator: Any, design: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, str] | None:
    weights = np.ravel(getattr(estimator, "coef_", []))
    if len(weights) != design.shape[1]:
        return None
    rows = np.vstack([design, background[:20]])
    values = (rows - background.mean(axis=0, dtype=float)) * weights
    scale = _scale_of(estimator, values, rows)
    return (values[: len(design)], scale) if scale else None


def _trees(estimator: Any, design: np.ndarray) -> tuple[np.ndarray, str] | None:
    if not any(
        hasattr(estimator, mark) for mark in ("feature_importances_", "n_trees_per_iteration_")
    ):
        return None
    import shap

    # shap raises assorted errors for the models that it does not know; those are sampled.
    with suppress(Exception):
        values = np.asarray(
            shap.TreeExplainer(estimator).shap_values(design, check_additivity=False)
        )
        values = values[..., 1] if values.ndim == 3 else values
        if scale := _scale_of(estimator, values, design):
            return values, scale
    return None


def _sampled(
    estimator: Any,
    design: np.ndarray,
    background: np.ndarray,
    player: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Walk from a background row to each row, one column at a time, in random orders.

    shap's own permutation explainer calls the model once a row and compiles for seconds first.
    """
    total = player.max() + 1
    watched = np.arange(total)
    if total > SAMPLED_COLUMNS:
        # The columns least related to the output move together, and are given no value.
        watched = np.unique(
            player[strongest(background, output(estimator, background), SAMPLED_COLUMNS)]
        )
    seat = np.full(total, len(watched))
    seat[watched] = np.arange(len(watched))
    seats = seat.max() + 1
    steps = np.arange(seats + 1)[:, None]
    pairs = int(np.clip(SAMPLED_PREDICTIONS // (2 * len(design) * len(steps)), 1, 100))
    chunk = max(1, SAMPLED_CELLS // (len(steps) * design.shape[1]))
    rows = np.tile(np.arange(len(design)), pairs)
    starts = rng.permutation(len(rows)) % len(background)
    turns = rng.permuted(np.tile(np.arange(seats), (len(rows), 1)), axis=1)
    values = np.zeros((len(design), seats))
    # Each order is also walked backwards, which cancels much of the noise.
    for order in (turns, seats - 1 - turns):
        for part in np.array_split(np.arange(len(rows)), -(-len(rows) // chunk)):
            switched = order[part][:, None, seat[player]] < steps
            walks = np.where(switched, design[rows[part], None], background[starts[part], None])
            outputs = output(estimator, walks.reshape(-1, design.shape[1])).reshape(len(part), -1)
            np.add.at(values, rows[part], np.take_along_axis(np.diff(outputs), order[part], axis=1))
    result = np.zeros((len(design), total))
    result[:, watched] = values[:, : len(watched)] / (2 * pairs)
    return result
