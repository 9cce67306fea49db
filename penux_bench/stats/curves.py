"""Curves on fixed grids or wide bins, so that no point belongs to one patient."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from penux_bench.stats.auc import alerts_at
from penux_bench.stats.bands import risk_bands, wide_enough
from penux_bench.stats.proportions import share_of
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.smooth_calibration import smooth_calibration

Curve = dict[str, np.ndarray]
RATES = np.arange(101) / 100
# Finer near zero, where the risks of a rare outcome lie.
CUTS = np.concatenate([np.arange(1, 20) / 1000, np.arange(4, 20) / 200, np.arange(10, 100) / 100])
MOST_CALIBRATION_BINS = 10
EVENTS_PER_BIN = 5
HISTOGRAM_BINS = 25
HISTOGRAM_TOPS = np.array([0.05, 0.1, 0.25, 0.5, 1.0])


def ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def _sweeps(sample: Sample, risk: np.ndarray, parts: list[slice]) -> list[tuple[np.ndarray, ...]]:
    """True and false alerts as the threshold falls, for each part that holds both classes."""
    return [
        alerts_at(sample.y[part], risk[part], np.append(np.inf, np.unique(risk[part])[::-1]))
        for part in parts
        if np.ptp(sample.y[part])
    ]


def _mean_curve(curves: list[np.ndarray]) -> np.ndarray:
    return np.mean(curves, axis=0) if curves else np.full(len(RATES), np.nan)


def _roc(sample: Sample, risk: np.ndarray) -> Curve:
    # Averaged over folds, so that its area is the leaderboard's AUC.
    sweeps = _sweeps(sample, risk, sample.splits)
    height = _mean_curve([np.interp(RATES, fp / fp[-1], tp / tp[-1]) for tp, fp in sweeps])
    return {"false_positive_rate": np.append(0, RATES), "sensitivity": np.append(0, height)}


def _precision_recall(sample: Sample, risk: np.ndarray) -> Curve:
    curves = []
    for true, false in _sweeps(sample, risk, sample.repeats):
        reached = true.searchsorted(np.maximum(RATES * true[-1] - 1e-9, 1))
        curves.append(true[reached] / (true[reached] + false[reached]))
    return {"recall": RATES, "precision": _mean_curve(curves)}


def _calibration(sample: Sample, risk: np.ndarray, person: np.ndarray) -> Curve:
    bins = min(max(sample.events // EVENTS_PER_BIN, 3), MOST_CALIBRATION_BINS)
    place = risk_bands(risk, person, bins)
    sizes = np.bincount(place)
    members = (place == index for index in range(len(sizes)))
    found = [share_of(sample, sample.event & rows, rows).estimate() for rows in members]
    observed, low, high = np.transpose(found)
    centre, rows = np.bincount(place, risk) / sizes, sizes * sample.weight
    return {"risk": centre, "observed": observed, "low": low, "high": high, "n": rows}


def _thresholds(sample: Sample, risk: np.ndarray) -> Curve:
    true, false = alerts_at(sample.y, risk, CUTS)
    entries, events = len(risk), int(sample.y.sum())
    cleared = entries - events - false
    return {
        "threshold": CUTS,
        "sensitivity": ratio(true, events),
        "specificity": ratio(cleared, entries - events),
        "ppv": ratio(true, true + false),
        "npv": ratio(cleared, entries - true - false),
        "alerts_per_100": 100 * (true + false) / entries,
    }


def _decision(sample: Sample, risk: np.ndarray) -> Curve:
    true, false = alerts_at(sample.y, risk, CUTS)
    harm, prevalence = CUTS / (1 - CUTS), sample.y.mean()
    return {
        "threshold": CUTS,
        "net_benefit": (true - false * harm) / len(risk),
        "treat_all": prevalence - (1 - prevalence) * harm,
    }


def _distribution(sample: Sample, risk: np.ndarray, person: np.ndarray) -> Curve:
    top = HISTOGRAM_TOPS[HISTOGRAM_TOPS.searchsorted(risk.max())]
    grid = np.linspace(0, top, HISTOGRAM_BINS + 1)
    edges = np.array([0, *wide_enough(risk, person, grid[1:-1]), top])
    events, others = (
        ratio(-np.diff(above, append=0), above[0])
        for above in alerts_at(sample.y, risk, edges[:-1])
    )
    return {"risk_low": edges[:-1], "risk_high": edges[1:], "events": events, "non_events": others}


def _stacked(
    curve: Callable[[Sample, np.ndarray], Curve], sample: Sample, risks: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    curves = [curve(sample, risk) for risk in risks.values()]
    if not curves:
        return pd.DataFrame(columns=["pipeline"])
    columns = {name: np.concatenate([one[name] for one in curves]) for name in curves[0]}
    lengths = [len(next(iter(one.values()))) for one in curves]
    return pd.DataFrame({"pipeline": np.repeat(list(risks), lengths)} | columns)


def curve_tables(
    sample: Sample, predicted: Mapping[str, Predicted], person: np.ndarray
) -> dict[str, pd.DataFrame]:
    scores = {name: one.risk for name, one in predicted.items()}
    risks = {name: one.risk for name, one in predicted.items() if one.is_probability}
    raw = {name: one.raw_risk for name, one in predicted.items() if one.has_raw_risk}
    # A band that was widened for refitting would make miscalibration look like chance.
    as_given = replace(sample, frozen=True)
    calibration = partial(_calibration, person=person)
    return {
        "roc": _stacked(_roc, sample, scores),
        "precision_recall": _stacked(_precision_recall, sample, scores),
        "calibration": _stacked(calibration, as_given, risks),
        "raw_calibration": _stacked(calibration, as_given, raw),
        "smooth_calibration": _stacked(partial(smooth_calibration, person=person), sample, risks),
        "thresholds": _stacked(_thresholds, sample, risks),
        "decision": _stacked(_decision, sample, risks),
        "risk_distribution": _stacked(partial(_distribution, person=person), sample, risks),
    }
