"""The order of pipelines: by the run's metric, and between equals by AUC."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from penux_bench.plugin_api.metric import AUC, Metric

if TYPE_CHECKING:
    from penux_bench.stats.sample import Predicted, Sample

# Equal values stay equal, whatever the rounding in their sums.
DIGITS = 12


class Standing(NamedTuple):
    """Higher is better."""

    merit: float
    auc: float

    @classmethod
    def of(cls, metric: Metric | None, sample: Sample, predicted: Predicted, auc: float) -> Self:
        """By the value that the leaderboard shows. With no metric, by AUC."""
        from penux_bench.stats.estimates import point_value

        auc = round(auc, DIGITS) if np.isfinite(auc) else -np.inf
        if metric is None or metric.name == AUC:
            return cls(auc, auc)
        merit = metric.merit(point_value(metric, sample, predicted))
        return cls(float(f"{merit:.{DIGITS}g}"), auc)


def best_first(standings: Mapping[str, Standing]) -> list[str]:
    """Equals keep their order."""
    return sorted(standings, key=standings.__getitem__, reverse=True)
