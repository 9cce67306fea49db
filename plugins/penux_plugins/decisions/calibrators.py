"""The built-in calibrator."""

from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from penux_bench import Calibrator, hookimpl

# Log-odds per standard deviation. A score that is noise gets nearly the prevalence, in its order.
LEAST_SLOPE = 0.01
# Past these log-odds the scale is compressed, or extreme scores would all round to a risk of 1.
TAIL = 12.0


def _fit_platt(y: np.ndarray, score: np.ndarray) -> dict[str, float]:
    """Fit risk = sigmoid(slope x score + intercept). A positive slope keeps patients in order."""
    from penux_bench import fit_logistic

    events = np.count_nonzero(y)
    # Platt's targets stop short of 0 and 1, which keeps the fit finite under separation.
    target = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
    size = float(np.abs(score).max()) or 1.0
    unit = score / size
    varies = unit.std() > 1e-14
    scale = float(unit.std()) * size if varies else max(size, 1.0)
    standard = score / scale
    intercept, slope, _ = fit_logistic(target, standard, None if varies else LEAST_SLOPE)
    if slope < LEAST_SLOPE:
        intercept, slope, _ = fit_logistic(target, standard, LEAST_SLOPE)
    return {"slope": slope / scale, "intercept": intercept}


def _apply_platt(fitted: Mapping[str, float], score: np.ndarray) -> np.ndarray:
    from scipy.special import expit

    log_odds = fitted["slope"] * score + fitted["intercept"]
    body = np.clip(log_odds, -TAIL, TAIL)
    return expit(body + np.arcsinh(np.arcsinh(log_odds - body)))


@hookimpl
def register_calibrators() -> list[Calibrator]:
    return [
        Calibrator(
            "logistic",
            _fit_platt,
            _apply_platt,
            line=itemgetter("slope", "intercept"),
            about="Logistic regression on the model's log-odds or score (Platt scaling).",
        )
    ]
