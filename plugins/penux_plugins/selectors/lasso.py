"""Selection by the LASSO: once, or over bootstrap resamples."""

import math

import numpy as np

from penux_bench import Selection, deal
from penux_plugins.selectors.path import Lasso, cross_validate

MOST_PATHS_SHOWN = 40


def lasso(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, seed: int, *, folds: int, sparser: bool
) -> Selection:
    whole = Lasso(X, y)
    curve = cross_validate(X, y, deal(y, patient, folds, seed), whole.penalties())
    chosen = curve.one_standard_error if sparser else curve.minimum
    path = np.array([whole.fit(penalty) for penalty in curve.penalties])
    steps = np.arange(len(path))
    earliest = np.argsort(-np.count_nonzero(path, axis=0), kind="stable")[:MOST_PATHS_SHOWN]
    shown = earliest[path[:, earliest].any(axis=0)]
    tables = {
        "lasso_curve": {
            "penalty": curve.penalties,
            "deviance": curve.deviance,
            "standard_error": curve.error,
            "nonzero": np.count_nonzero(path, axis=1),
            "minimum": steps == curve.minimum,
            "one_standard_error": steps == curve.one_standard_error,
            "chosen": steps == chosen,
        },
        "lasso_path": {
            "column": np.repeat(shown, len(path)),
            "term": np.repeat(np.arange(len(shown)), len(path)),
            "penalty": np.tile(curve.penalties, len(shown)),
            "coefficient": path[:, shown].T.ravel(),
        },
    }
    return Selection(path[chosen] != 0, tables)


def _resample(y: np.ndarray, patient: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn. Whole patients are drawn, within outcome."""
    had_event = np.bincount(patient, y) > 0
    sides = (np.flatnonzero(had_event), np.flatnonzero(~had_event))
    drawn = np.concatenate([rng.choice(side, len(side)) for side in sides if len(side)])
    return np.bincount(drawn, minlength=len(had_event))[patient]


def stability(
    X: np.ndarray,
    y: np.ndarray,
    patient: np.ndarray,
    seed: int,
    *,
    resamples: int,
    share: float,
    folds: int,
) -> Selection:
    """The penalty is cross-validated once, on the rows as they are: within a resample, copies of
    a row would fall on both sides of a fold and make it too small."""
    curve = cross_validate(X, y, deal(y, patient, folds, seed), Lasso(X, y).penalties())
    patient, rng = np.unique(patient, return_inverse=True)[1], np.random.default_rng(seed)
    penalty = curve.penalties[curve.minimum]
    approach = curve.penalties[: curve.minimum : 8][1:]
    times, size = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for _ in range(resamples):
        resampled = Lasso(X, y, _resample(y, patient, rng))
        for larger in approach:
            resampled.fit(larger)
        weights = resampled.fit(penalty)
        times += weights != 0
        size += np.abs(weights)
    ranked = np.lexsort((-size, -times))[: np.count_nonzero(times)]
    keep = np.isin(np.arange(X.shape[1]), ranked[: math.ceil(share * len(ranked))])
    shown = ranked[:MOST_PATHS_SHOWN]
    table = {"column": shown, "share": times[shown] / resamples, "kept": keep[shown]}
    return Selection(keep, {"lasso_resamples": table})
