"""Each claim of a run beside its truth, which is the locked model's value on the leftover."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from scipy.stats import rankdata

from cohorts import outcome_of
from penux_bench import fit_logistic
from truth_draws import Draw, patients

Record = dict[str, Any]
SMALLEST_RISK = 1e-9


class Truth(NamedTuple):
    value: float
    influence: np.ndarray
    """Each row's part in the value's sampling error."""

    def minus(self, other: "Truth") -> "Truth":
        return Truth(self.value - other.value, self.influence - other.influence)

    def standard_error(self, patient: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(patient, self.influence)))


def true_auc(event: np.ndarray, risk: np.ndarray) -> Truth:
    """By DeLong's placements. It shares no code with the intervals that it judges."""
    beaten, placement = rankdata(risk), np.zeros(len(risk))
    for side in (event, ~event):
        placement[side] = (beaten[side] - rankdata(risk[side])) / (~side).sum()
    value = placement[event].mean()
    away = np.where(event, placement - value, 1 - placement - value)
    return Truth(value, away / np.where(event, event.sum(), (~event).sum()))


def true_share(hit: np.ndarray, among: np.ndarray) -> Truth:
    if not among.any():
        return Truth(np.nan, np.full(len(hit), np.nan))
    value = hit[among].mean()
    return Truth(value, among * (hit - value) / among.sum())


def truths(event: np.ndarray, risk: np.ndarray, threshold: float) -> dict[str, Truth]:
    alert = risk >= threshold
    return {
        "auc": true_auc(event, risk),
        "sensitivity": true_share(alert, event),
        "specificity": true_share(~alert, ~event),
        "ppv": true_share(event, alert),
        "npv": true_share(~event, ~alert),
    }


def _true_slope(event: np.ndarray, risk: np.ndarray) -> float:
    log_odds = logit(risk.clip(SMALLEST_RISK, 1 - SMALLEST_RISK))
    return fit_logistic(event.astype(float), log_odds)[1] if np.ptp(log_odds) else np.nan


def records(draw: Draw, ours: dict, peer: dict | None) -> tuple[list[Record], list[Record]]:
    """One record for each model, and one for each of their intervals."""
    event = outcome_of(draw.dataset, draw.leftover) == 1
    patient = patients(draw.dataset, draw.leftover)
    reference = true_auc(event, np.array(ours["models"]["reference"]["risks"]))
    rival = {"peer_auc": true_auc(event, np.array(peer["risks"])).value if peer else np.nan}
    models, intervals = [], []
    for name, model in ours["models"].items():
        risk, row = np.array(model["risks"]), model["row"]
        # A sparse model gives no risk to a patient who lacks its few predictors.
        risk[np.isnan(risk)] = np.nanmedian(risk)
        true = truths(event, risk, model["threshold"])
        about = {
            "cohort": draw.dataset.name,
            "reserved": draw.dataset.reserved,
            "draw": draw.number,
            "model": name,
            "recommended": name == ours["recommended"],
        }
        found = {
            "auc": true["auc"].value,
            "stated_auc": row["auc"],
            "slope": _true_slope(event, risk),
            "stated_slope": row["calibration_slope"],
            "cpu_seconds": ours["cpu_seconds"],
        }
        models.append(about | found | rival)
        intervals += [about | claim for claim in _claims(model, true, reference, patient)]
    return models, intervals


def _claims(
    model: dict, true: dict[str, Truth], reference: Truth, patient: np.ndarray
) -> Iterator[Record]:
    def beside(metric: str, truth: Truth, *claim: float) -> Record:
        known = {"metric": metric, "truth": truth.value, "error": truth.standard_error(patient)}
        return known | dict(zip(("value", "low", "high"), claim, strict=True))

    for metric, truth in true.items():
        yield beside(metric, truth, *(model["row"][metric + end] for end in ("", "_low", "_high")))
    if gap := model["against_reference"]:
        claim = gap["difference"], gap["low"], gap["high"]
        found = beside("difference", true["auc"].minus(reference), *claim)
        yield found | {"called_different": gap["verdict"] != "tied"}
