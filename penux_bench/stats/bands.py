"""Bands of risk that are large enough to share."""

import numpy as np

from penux_bench.stats.small_groups import SMALLEST_GROUP, patients_in


def risk_bands(risk: np.ndarray, person: np.ndarray, most: int) -> np.ndarray:
    """Each row's band, from 0 for the lowest risks. The bands are of about equal size."""
    order = np.argsort(risk)
    ordered, patient = risk[order], person[order]
    # Tied risks stay in one band, so an edge is kept only if both sides stay large enough.
    starts = [0]
    for start in ordered.searchsorted(ordered[np.arange(1, most) * len(risk) // most]):
        sides = patient[starts[-1] : start], patient[start:]
        if min(map(patients_in, sides)) >= SMALLEST_GROUP:
            starts.append(start)
    return ordered[starts].searchsorted(risk, "right") - 1
