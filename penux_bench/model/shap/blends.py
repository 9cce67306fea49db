"""A leaderboard row's SHAP values in the log-odds of its risk, from those of its members.

Shapley values pass unchanged through a weighted mean. Calibrators and changes of scale bend, and
there they are approximated. A row's values still add up to its log-odds, less the background's.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from penux_bench.model.decisions import LEAST_BLENDED, Decision
from penux_bench.model.outputs import Explained
from penux_bench.stats.log_odds import logit

APPROXIMATE = "approximate"


def _log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(risk.clip(LEAST_BLENDED, 1 - LEAST_BLENDED))


def _bent(values: np.ndarray, rows: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Carries values to another scale, on which the output is `rows` and `background`.

    Each row takes the slope of the bend between itself and the others, by least squares. What that
    leaves, with any error of sampling, is shared out by size.
    """
    total, moved = values.sum(axis=1), rows - background.mean()
    rise, run = total * moved, total * total
    slope = (rise + rise.mean()) / np.maximum(run + run.mean(), 1e-300)
    # A row with no value at all leans on what the others use, and never on an unused column.
    size = np.abs(values) + 1e-9 * np.abs(values).mean(axis=0)
    part = size / np.maximum(size.sum(axis=1, keepdims=True), 1e-300)
    return slope[:, None] * values + (moved - slope * total)[:, None] * part


def blended(
    decision: Decision, members: Mapping[str, Explained], outputs: Mapping[str, np.ndarray]
) -> Explained:
    """The members share their rows and their background. `outputs` are for those rows."""
    columns = np.unique(np.concatenate([members[name].columns for name in decision.members]))
    first = members[next(iter(decision.members))]
    in_risk = decision.scale == "risk" and len(decision.members) > 1
    mean = np.zeros((len(first.rows), len(columns)))
    for (name, link), share in zip(decision.members.items(), decision.shares, strict=True):
        own = members[name]
        risks = link(outputs[name]), link(own.background)
        values = _bent(own.shap.astype(float), *(risks if in_risk else map(_log_odds, risks)))
        mean[:, columns.searchsorted(own.columns)] += share * values
    background = decision.risk({name: members[name].background for name in decision.members})
    shap = _bent(mean, _log_odds(decision.risk(outputs)), _log_odds(background))
    return replace(
        first,
        columns=columns,
        shap=shap,
        background=background,
        scale="log-odds",
        method=APPROXIMATE,
    )
