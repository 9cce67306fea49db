"""Bands of risk that are large enough to share."""

import numpy as np

from penux_bench.stats.small_groups import SMALLEST_GROUP, patients_in


def wide_enough(risk: np.ndarray, person: np.ndarray, edges: np.ndarray) -> list[float]:
    """Those of the rising `edges` that leave enough patients in each band."""
    order = np.argsort(risk)
    patient, kept, last = person[order], [], 0
    for edge, start in zip(edges, risk[order].searchsorted(edges), strict=True):
        if min(map(patients_in, (patient[last:start], patient[start:]))) >= SMALLEST_GROUP:
            kept.append(float(edge))
            last = start
    return kept


def risk_bands(risk: np.ndarray, person: np.ndarray, most: int) -> np.ndarray:
    """Each row's band, from 0 for the lowest risks. The bands are of about equal size, but tied
    risks stay together."""
    quantiles = np.sort(risk)[np.arange(1, most) * len(risk) // most]
    return np.searchsorted(wide_enough(risk, person, quantiles), risk, "right")
