"""Odds ratios: a logistic model's own, and those of a plain refit, which have intervals."""

from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtr

from penux_bench.model.estimators import FittedPipeline, output
from penux_bench.model.imputation import MOST_LEVELS
from penux_bench.stats.intervals import Z
from penux_bench.stats.small_groups import SMALLEST_CELL, patients_in, undominated

MOST_TERMS = 150
FEWEST_EVENTS_PER_TERM = 2
# Past this standard error of a log odds ratio, the term separates the outcomes.
LARGEST_ERROR = 10
GAP = -1


def odds_ratios(
    fitted: FittedPipeline,
    imputed: np.ndarray,
    y: np.ndarray,
    patient: np.ndarray,
    person: np.ndarray,
) -> list[dict[str, Any]]:
    """One row for each term: a number raised by `step`, or a `level` against its `baseline`."""
    preparation = fitted.preparation
    if not 0 < len(preparation.source) <= MOST_TERMS:
        return []
    typical = np.where(preparation.imputation.level_counts > 0, 0, imputed.mean(axis=0))
    terms, design, probes = [], [], []
    for place in preparation.kept:
        for term, values, start, end in _terms(fitted, imputed[:, place], person, place):
            terms.append(term)
            design.append(values)
            probes += [np.where(np.arange(len(typical)) == place, v, typical) for v in (start, end)]
    risks = output(fitted.estimator, preparation.encode(preparation.scale(np.array(probes))))
    own = np.diff(logit(risks.clip(1e-15, 1 - 1e-15)))[::2]
    slope, error = plain_fit(np.transpose(design), y, patient)
    columns = {
        "model_ratio": np.exp(own),
        "ratio": np.exp(slope),
        "ratio_low": np.exp(slope - Z * error),
        "ratio_high": np.exp(slope + Z * error),
        "p": 2 * ndtr(-np.abs(slope / error)),
    }
    return [
        term | {name: float(values[k]) for name, values in columns.items()}
        for k, term in enumerate(terms)
        if term.pop("patients") >= SMALLEST_CELL
    ]


def _terms(
    fitted: FittedPipeline, values: np.ndarray, patient: np.ndarray, place: int
) -> list[tuple[dict[str, Any], np.ndarray, float, float]]:
    """Each with its column for the refit, and the two values that it contrasts."""
    imputation = fitted.preparation.imputation
    column = int(imputation.source[place])

    def fewer(start: float, end: float) -> int:
        return min(patients_in(patient[values == side]) for side in (start, end))

    if place < len(imputation.numeric):
        low, high = values.min(), values.max()
        if ((values == low) | (values == high)).all():
            term = {"column": column, "step": float(high - low), "patients": fewer(low, high)}
            return [(term, (values - low) / (high - low), low, high)]
        usual = undominated(values, patient)
        mean, step = usual.mean(), float(usual.std(ddof=1))
        term = {"column": column, "step": step, "patients": patients_in(patient) * (step > 0)}
        return [(term, (values - mean) / (step or values.std()), mean, mean + step)]
    seen = imputation.levels[column].seen.tolist() if column in imputation.levels else [None, GAP]
    # From the last code on, rare levels share one term, which has no name to show.
    sizes = [fewer(0, code) * (code < MOST_LEVELS - 1) for code in range(len(seen))]
    return [
        (
            {"column": column, "level": seen[code], "baseline": seen[0], "patients": sizes[code]},
            values == code,
            0,
            code,
        )
        for code in range(1, int(values.max()) + 1)
    ]


def plain_fit(X: np.ndarray, y: np.ndarray, patient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unpenalised slopes and their standard errors, robust ones where patients repeat.

    NaN for a term that earlier ones determine or that separates, and for all if events are few.
    """
    from sklearn.linear_model import LogisticRegression

    slope, error = np.full((2, X.shape[1]), np.nan)
    if np.bincount(y).min() < FEWEST_EVENTS_PER_TERM * X.shape[1]:
        return slope, error
    design = np.column_stack([np.ones(len(y)), X])
    novelty = np.abs(np.diagonal(np.linalg.qr(design, mode="r"))) / np.linalg.norm(design, axis=0)
    design = design[:, free := novelty > 1e-6]
    solver = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10, fit_intercept=False)
    weights = solver.fit(design, y).coef_[0]
    risk = expit(design @ weights)
    if np.abs(y - risk).max() < 0.5:
        return slope, error
    information = (design.T * risk * (1 - risk)) @ design
    covariance = np.linalg.inv(information + 1e-10 * np.eye(len(weights)))
    variance = covariance.diagonal()
    identified = (variance > 0) & (variance < LARGEST_ERROR**2)
    if (patients := len(np.unique(patient))) < len(y):
        scores = np.transpose([np.bincount(patient, each) for each in design.T * (y - risk)])
        variance = np.square(scores @ covariance).sum(axis=0) * patients / (patients - 1)
    slope[free[1:]] = np.where(identified, weights, np.nan)[1:]
    error[free[1:]] = np.sqrt(np.where(identified, variance, np.nan))[1:]
    return slope, error
