"""The scale on which a locked model's risk is explained, corrected and updated."""

import numpy as np

from penux_bench.stats.log_odds import logit

LEAST_RISK = 1e-9


def log_odds(risk: np.ndarray) -> np.ndarray:
    """Finite, even for a risk of 0 or 1."""
    return logit(np.clip(risk, LEAST_RISK, 1 - LEAST_RISK))
