"""A risk's range against the real spread over development samples, and against 100 plain
bootstrap refits. docs/measurements.md has the result.

python benchmarks/ranges.py [COHORT ...]
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

import penux_bench
from cohorts import load, simulated
from measure import heading, show
from penux_bench.apply.intake.mapping import read_mapping
from penux_bench.apply.intake.reading import open_table
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.prediction import Predictor

COHORTS = ("rotterdam", "simulated")
SAMPLES, ROWS, NEW = 5, 500, 300
PLAIN_REFITS = 100
SETTINGS = {"outcome": "y", "positive": 1, "preset": "quick", "explain": False, "jobs": 1}
ANY_UNITS = {"accept_shift": "*"}


def plain_range(run: penux_bench.Run, new: pd.DataFrame) -> np.ndarray:
    """The 10th and 90th percentiles over refits on rows drawn with replacement."""
    locked = Locked.of(run)
    predictor = Predictor(locked, locked.named(None), read_mapping(None, locked.recipe))
    rows = predictor.rows(open_table(new, locked, predictor.mapping, {}), **ANY_UNITS)
    decision, rng, risks = locked.recipe.decisions[predictor.name], np.random.default_rng(0), []
    for number in range(PLAIN_REFITS):
        drawn = locked.patients.take(rng.integers(ROWS, size=ROWS))
        refits = {m: locked.refitted(m, drawn, str(number)) for m in decision.members}
        risks.append(decision.risk({m: fitted.output(rows) for m, fitted in refits.items()}))
    return np.percentile(risks, (10, 90), axis=0)


def compare(name: str, folder: Path) -> None:
    table = simulated(SAMPLES * ROWS + 2 * NEW, 20, seed=7) if name == "simulated" else load(name)
    table = table.drop(columns=["fold", "Patient"], errors="ignore").sample(frac=1, random_state=0)
    new, odds, ours, seconds = table[SAMPLES * ROWS :].dropna()[:NEW], [], [], 0.0
    for number in range(SAMPLES):
        sample = table[number * ROWS : (number + 1) * ROWS]
        run = penux_bench.run(sample, out=folder / f"{name}-{number}", **SETTINGS)
        started = time.process_time()
        found = penux_bench.predict(run, new, interval=True, contributions=0, **ANY_UNITS)
        seconds += (time.process_time() - started) / SAMPLES
        odds.append(logit(found["risk"]))
        ours.append(logit(found["risk_p90"]) - logit(found["risk_p10"]))
    started = time.process_time()
    plain = np.diff(logit(plain_range(run, new)), axis=0)[0]
    plain_seconds = time.process_time() - started
    # Distances from the mean of a few samples are short by this factor.
    away = np.abs(odds - np.mean(odds, axis=0)) * np.sqrt(SAMPLES / (SAMPLES - 1))
    real = 2 * ndtri(0.9) * np.sqrt(np.mean(away**2))
    cells = []
    for widths, spent in ((np.array(ours)[:, None], seconds), (plain, plain_seconds)):
        width, held = np.sqrt(np.mean(widths**2)), np.mean(away < widths / 2)
        cells += [f"{width:.2f}", f"{held:.0%}", f"{spent:.1f}"]
    show(f"`{name}`", f"{real:.2f}", *cells)


if __name__ == "__main__":
    heading("Cohort", "Real width", "Ours", "Holds", "CPU s", "Plain", "Holds", "CPU s")
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        for cohort in sys.argv[1:] or COHORTS:
            compare(cohort, Path(scratch))
