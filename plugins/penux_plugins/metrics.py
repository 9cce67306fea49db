"""The built-in metrics, in the order of the leaderboard's columns."""

import numpy as np

from penux_bench import Metric, auc, hookimpl

# A risk of exactly 0 or 1 has no log-odds.
LEAST_RISK = 1e-8
Flags = tuple[np.ndarray, np.ndarray]


def _auc(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> float:
    return auc(y, risk)


def _sensitivity(event: np.ndarray, alert: np.ndarray) -> Flags:
    return event & alert, event


def _specificity(event: np.ndarray, alert: np.ndarray) -> Flags:
    return ~event & ~alert, ~event


def _ppv(event: np.ndarray, alert: np.ndarray) -> Flags:
    return event & alert, alert


def _npv(event: np.ndarray, alert: np.ndarray) -> Flags:
    return ~event & ~alert, ~alert


def _accuracy(event: np.ndarray, alert: np.ndarray) -> Flags:
    return event == alert, np.ones_like(event)


def _jaccard(event: np.ndarray, alert: np.ndarray) -> Flags:
    return event & alert, event | alert


def _f1_from_jaccard(share: float) -> float:
    return 2 * share / (1 + share)


def _average_precision(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> np.ndarray:
    event, events = y == 1, y.sum()
    if not 0 < events < len(y):
        return np.full(len(y), np.nan)
    cuts = np.sort(risk[event])
    alerts = len(y) - np.sort(risk).searchsorted(cuts)
    precision = (events - cuts.searchsorted(cuts)) / alerts
    value = precision.mean()
    # A row is counted at every cut that it reaches; an event also brings a cut of its own.
    reached = cuts.searchsorted(risk, "right")
    gained = np.append(0, np.cumsum(1 / alerts))[reached]
    diluted = np.append(0, np.cumsum(precision / alerts))[reached]
    influence = event * (precision[reached - 1] - value + gained) - diluted
    return value + influence * len(y) / events


def _brier(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> np.ndarray:
    return np.square(risk - y)


def _log_odds(risk: np.ndarray) -> np.ndarray:
    risk = np.clip(risk, LEAST_RISK, 1 - LEAST_RISK)
    return np.log(risk / (1 - risk))


def _calibration_slope(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> np.ndarray:
    from penux_bench import fit_logistic

    x = _log_odds(risk)
    events, others = x[y == 1], x[y == 0]
    # The slope is finite only where the classes overlap.
    if not np.ptp(y) or events.min() >= others.max() or events.max() <= others.min():
        return np.full(len(y), np.nan)
    _, slope, fitted = fit_logistic(y, x)
    weight = fitted * (1 - fitted)
    away = x - (weight * x).sum() / weight.sum()
    return slope + (y - fitted) * away / (weight * away * away).mean()


def _calibration_intercept(y: np.ndarray, risk: np.ndarray, alert: np.ndarray) -> np.ndarray:
    from penux_bench import fit_logistic

    if not np.ptp(y):
        return np.full(len(y), np.nan)
    intercept, _, fitted = fit_logistic(y, _log_odds(risk), slope=1.0)
    return intercept + (y - fitted) / (fitted * (1 - fitted)).mean()


@hookimpl
def register_metrics() -> list[Metric]:
    shares = [
        ("sensitivity", _sensitivity, "Sensitivity", "The share of events that raise an alert."),
        ("specificity", _specificity, "Specificity", "The share of non-events with no alert."),
        ("ppv", _ppv, "PPV", "The share of alerts that are events."),
        ("npv", _npv, "NPV", "The share of patients with no alert who have no event."),
        ("accuracy", _accuracy, "Accuracy", "The share of patients classed correctly."),
    ]
    return [
        Metric(
            "auc",
            _auc,
            label="AUC",
            bounds=(0, 1),
            ideal=1,
            reads="ranks",
            about="The chance that a patient with the event gets a higher risk than one without.",
        ),
        *(
            Metric.proportion(name, counts, label=label, ideal=1, about=about)
            for name, counts, label, about in shares
        ),
        Metric.proportion(
            "f1",
            _jaccard,
            _f1_from_jaccard,
            label="F1",
            ideal=1,
            about="The harmonic mean of sensitivity and PPV.",
        ),
        Metric.mean(
            "average_precision",
            _average_precision,
            label="Average precision",
            bounds=(0, 1),
            ideal=1,
            reads="ranks",
            about="The area under the precision-recall curve. Guessing scores the prevalence.",
        ),
        Metric.mean(
            "brier",
            _brier,
            label="Brier score",
            bounds=(0, 1),
            ideal=0,
            reads="risks",
            about="The mean squared gap between risk and outcome. Lower is better.",
        ),
        Metric.mean(
            "calibration_slope",
            _calibration_slope,
            label="Calibration slope",
            ideal=1,
            reads="risks",
            quotient=True,
            about="Below 1, the risks are too extreme; above 1, too cautious. After "
            "cross-validation, an interval that reaches 0 has no upper limit.",
        ),
        Metric.mean(
            "calibration_intercept",
            _calibration_intercept,
            label="Calibration intercept",
            ideal=0,
            reads="risks",
            about="Below 0, the risks are too high on average; above 0, too low.",
        ),
    ]
