"""Run the real harness on one simulated cohort, and learn the truth from fresh patients."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

import penux_bench
from coverage_cohorts import SCENARIOS
from penux_bench.data.cohort import Cohort
from penux_bench.digests import seed_from
from penux_bench.results.inline import run_inline
from penux_bench.results.predictions import combine
from penux_bench.stats.auc import auc
from penux_plugins.metrics import register_metrics

FRESH_PATIENTS = 10_000
DEFAULT, ASSURED = "prevalence", "sensitivity:0.9:0.8"
RULES = (DEFAULT, "youden", "sensitivity:0.9", ASSURED, "0.2")
SETTINGS = {
    "outcome": "y",
    "positive": 1,
    "group": "patient",
    # In a small cohort, a strong predictor can look like a leak.
    "keep": ["a*", "b*"],
    "models": ["logistic", "lightgbm"],
    "imbalance": ["none"],
    "trials": 2,
    "inner_folds": 3,
    "explain": False,
}


@dataclass(frozen=True)
class Simulated:
    predictions: pd.DataFrame
    thresholds: dict[str, np.ndarray]
    """The predictions' threshold column under each rule."""
    patient: pd.Series
    pipelines: pd.DataFrame
    test_share: float
    truth: dict[str, dict[str, dict[str, float]]]
    """By rule, pipeline and metric: the model refitted on the whole cohort, at its threshold."""


def metrics_for(rule: str) -> list[penux_bench.Metric]:
    return [metric for metric in register_metrics() if rule == DEFAULT or metric.reads == "alerts"]


def _beyond_alerts(fresh: pd.DataFrame, risk: np.ndarray, cut: float) -> dict[str, float]:
    """With folds by site, the AUC is that within a new site."""
    y = fresh["y"].to_numpy()
    sites = fresh.groupby("site").indices.values() if "site" in fresh else [slice(None)]
    return {
        "auc": float(np.nanmean([auc(y[site], risk[site]) for site in sites])),
        "net_benefit": float(np.mean((risk >= cut) * (y - cut) / (1 - cut))),
    }


def simulate(scenario: str, number: int) -> Simulated:
    population, rng = SCENARIOS[scenario], np.random.default_rng(seed_from(scenario, number))
    cohort = population.draw(population.patients, rng)
    plan = penux_bench.check(cohort, seed=number, **SETTINGS | population.settings)
    fitted, combined = run_inline(plan)
    if fitted.failures:
        raise RuntimeError(f"{scenario} {number}: {fitted.failures}")
    # Each cohort has its own fresh patients, or their sampling error would never average out.
    fresh = population.draw(FRESH_PATIENTS, rng)
    X, y = fresh[[column.name for column in plan.cohort.columns]].to_numpy(), fresh["y"].to_numpy()
    rows = Cohort.unlabelled(X, plan.cohort.columns)
    outputs = {name: pickle.loads(r.pickle).output(rows) for name, r in fitted.locked.items()}
    risks = {name: decision.risk(outputs) for name, decision in combined.locked.items()}
    thresholds, truth = {}, {}
    for rule in RULES:
        experiment = plan.experiment.model_copy(update={"threshold": rule})
        ruled = combine(replace(plan, experiment=experiment), fitted)
        thresholds[rule] = ruled.predictions["threshold"].to_numpy()
        truth[rule] = {
            name: {
                metric.name: metric.score(y, risk, risk >= ruled.locked[name].threshold)
                for metric in metrics_for(rule)
            }
            for name, risk in risks.items()
        }
    for name, risk in risks.items():
        truth[DEFAULT][name] |= _beyond_alerts(fresh, risk, np.median(thresholds[DEFAULT]))
    patient, share = pd.Series(plan.cohort.patient, plan.cohort.rows), plan.splits.test_share
    return Simulated(combined.predictions, thresholds, patient, combined.pipelines, share, truth)


def cached(scenario: str, number: int, folder: Path) -> Simulated:
    """Fitting is the slow part, so interval methods are compared on stored predictions."""
    path = folder / f"{scenario}-{number}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(pickle.dumps(simulate(scenario, number)))
        partial.replace(path)
    return pickle.loads(path.read_bytes())
