"""As scipy's `expit` and `logit`, which take longer to import than one patient takes to score."""

import numpy as np


def expit(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -700)))


def logit(risk: np.ndarray) -> np.ndarray:
    return np.log(risk) - np.log1p(-risk)
