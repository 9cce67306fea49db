"""Refits on random halves of the development patients, which show how stable a risk is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.digests import seed_from
from penux_bench.model.decisions import Decision
from penux_bench.model.outputs import Result
from penux_bench.model.pipeline import Fit, Pipeline, Split
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params

FEWEST_PER_CLASS = 2
# More refits of a blend gave ranges that were hardly truer, since patients pool their variances.
HALVES = 6


@dataclass(frozen=True)
class Halved(Result):
    outputs: np.ndarray
    """Refits by cohort rows. NaN where the refit did not score the row."""


def half(cohort: Cohort, rows: np.ndarray, seed: int, number: int) -> Fit:
    """It trains on half of these rows' patients, and scores the others."""
    name, patient = f"half {number}", cohort.patient[rows]
    everyone, rng = np.unique(patient), np.random.default_rng(seed_from(seed, name))
    while True:
        drawn = np.isin(patient, rng.permutation(everyone)[: -(-len(everyone) // 2)])
        if np.bincount(cohort.y[rows[drawn]], minlength=2).min() >= FEWEST_PER_CLASS:
            return Fit(name, rows[drawn], rows[~drawn])


def halve(workspace: Workspace, pipeline: Pipeline, split: Split, params: Params) -> Halved:
    """Every step but tuning is learned again, selection too."""
    outputs = np.full((HALVES, len(workspace.cohort)), np.nan)
    for number, own in enumerate(outputs):
        fit = half(workspace.cohort, split.outer.train, workspace.seed(), number)
        own[fit.scored] = workspace.held_out(pipeline, fit, workspace.fitted(pipeline, fit, params))
    return Halved(outputs)


def left_out_risks(decision: Decision, outputs: Mapping[str, np.ndarray]) -> np.ndarray:
    """From each member's refits, and in their shape. NaN where any member's is."""
    scored = ~np.isnan(list(outputs.values())).any(axis=0)
    risks = np.full(scored.shape, np.nan)
    if scored.any():
        risks[scored] = decision.risk({name: each[scored] for name, each in outputs.items()})
    return risks


def is_calibrated(decision: Decision) -> bool:
    last = decision.blend or next(iter(decision.members.values()))
    return last.calibrator is not None
