"""The flexible calibration curve: logistic regression on a restricted cubic spline of the log-odds.

Its band is pointwise, and counts patients: neither their further rows nor repeats narrow it.
"""

import numpy as np
from scipy.special import expit, logit

from penux_bench.stats.intervals import wilson
from penux_bench.stats.logistic import fit_design, softened
from penux_bench.stats.sample import Sample
from penux_bench.stats.small_groups import SMALLEST_CELL, SMALLEST_GROUP, common_range
from penux_bench.stats.variance import bessel

POINTS = 25
# The curve's ends are rounded to this, and risks nearer to 0 or 1 count as this near.
FINEST_RISK = 1e-4
# Harrell's quantiles, by the fewest patients with the rarer outcome that they need.
KNOTS = {
    500: (0.05, 0.275, 0.5, 0.725, 0.95),
    100: (0.05, 0.35, 0.65, 0.95),
    15: (0.1, 0.5, 0.9),
    0: (0.1, 0.9),
}
# As a share of their range. A points score's risks come in clumps, and each clump bears one knot.
LEAST_KNOT_GAP = 0.05


def _log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(risk.clip(FINEST_RISK, 1 - FINEST_RISK))


def _grid(risk: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Even steps over the risks that a whole group of patients reaches."""
    low, high = np.clip(common_range(risk, person, SMALLEST_GROUP), FINEST_RISK, 1 - FINEST_RISK)
    first, last = np.ceil(low / FINEST_RISK), np.floor(high / FINEST_RISK)
    return np.linspace(first, last, POINTS if first < last else 0) * FINEST_RISK


def _knots(x: np.ndarray, events: int) -> np.ndarray:
    shares = next(shares for fewest, shares in KNOTS.items() if events >= fewest)
    knots = np.quantile(x, shares, method="inverted_cdf")
    return knots[np.diff(knots, prepend=-np.inf) > LEAST_KNOT_GAP * np.ptp(x)]


def _spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A constant, x, and a bend for each inner knot. All are straight beyond the outer knots."""
    beyond = np.maximum(x - knots[:, None], 0)
    cubes = beyond * beyond * beyond
    bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return np.vstack([np.ones_like(x), x, bends[:-1] - bends[-1:]])


def smooth_calibration(
    sample: Sample, risk: np.ndarray, person: np.ndarray
) -> dict[str, np.ndarray]:
    """Empty if nearly everyone has the same risk, or if too few patients have either outcome."""
    grid = _grid(risk, person)
    rarer = min(len(np.unique(person[side])) for side in (sample.event, ~sample.event))
    if not len(grid) or rarer < SMALLEST_CELL:
        return dict.fromkeys(("risk", "observed", "low", "high"), grid[:0])
    x = _log_odds(risk)
    knots = _knots(x, min(sample.class_patients))
    terms, at = _spline(x, knots), _spline(_log_odds(grid), knots)
    target = softened(sample.event, sample.weight)
    weights, fitted = fit_design(target, terms)
    information = (terms * (fitted * (1 - fitted))) @ terms.T
    reach = np.linalg.solve(information, at)
    pulls = np.array([np.bincount(sample.unit, term * (target - fitted)) for term in terms])
    between_patients = pulls @ pulls.T * bessel(sample.patients)
    # The sandwich shrinks to nothing where no event was seen, so the model's variance is its floor.
    variances = [(reach * (each @ reach)).sum(axis=0) for each in (information, between_patients)]
    variance = np.max(variances, axis=0) / sample.weight
    observed = expit(weights @ at).clip(1e-12, 1 - 1e-12)
    sizes = 1 / (variance * observed * (1 - observed))
    _, low, high = np.transpose([wilson(*point) for point in zip(observed, sizes, strict=True)])
    return {"risk": grid, "observed": observed, "low": low, "high": high}
