"""How often a validation's first sentence says each thing, where the truth is known.

python benchmarks/verdict.py [DRAWS]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

from penux_bench.stats.auc import auc
from penux_bench.stats.discrimination import area
from penux_bench.stats.estimates import metric_columns
from penux_bench.stats.predictions import Predictions
from penux_bench.stats.sample import unpack
from penux_bench.stats.variance import is_exploratory
from penux_leaderboard.validation.judging import State, judge
from penux_plugins.metrics import register_metrics

CENTRE, SPREAD = -2.0, 1.4
"""Of the model's log-odds. Where they are right, 19% have the event and the AUC is 0.81."""
TRUTHS = {
    "as in development": (0.0, 1.0),
    "odds 1.5 times too high": (-np.log(1.5), 1.0),
    "odds 2 times too high": (-np.log(2), 1.0),
    "slope 0.6": (0.3, 0.6),
    "slope 0.1": (0.55, 0.1),
}
"""The true log-odds at the model's centre, less the model's, and the true calibration slope."""
EVENTS = (15, 50, 100, 200, 500)
METRICS = [metric for metric in register_metrics() if metric.name.startswith("calibration_")]


def patients(rng: np.random.Generator, size: int, shift: float, slope: float) -> tuple:
    score = rng.normal(CENTRE, SPREAD, size)
    truth = expit(CENTRE + shift + slope * (score - CENTRE))
    return (rng.random(size) < truth).astype(int), expit(score)


def verdicts(truth: str, events: int, draws: int) -> Counter[State]:
    rng, found = np.random.default_rng(events), Counter[State]()
    before = {"auc": auc(*patients(rng, 100_000, 0, 1))}
    rows = np.arange(round(events / patients(rng, 100_000, *TRUTHS[truth])[0].mean()))
    for _ in range(draws):
        predictions = Predictions()
        predictions.add("model", rows, *patients(rng, len(rows), *TRUTHS[truth]), 0.2)
        sample, predicted = unpack(predictions.table(), pd.Series(rows, rows), 0.0)
        now = metric_columns(METRICS, sample, predicted["model"], 0)[0]
        now |= area(sample, predicted["model"].risk).estimate().columns("auc")
        found[judge(now, before, is_exploratory(sample)).overall] += 1
    return found


def main(draws: int) -> None:
    print("| Truth | Events | Held up | Too few to tell | Fell short | Did not hold up |")
    print("|---" * 6 + "|")
    for truth in TRUTHS:
        for events in EVENTS:
            found = verdicts(truth, events, draws)
            found[State.UNSURE] += found[State.DOUBTFUL]
            states = (State.HELD, State.UNSURE, State.SLIPPED, State.FAILED)
            shares = " | ".join(f"{found[state] / draws:.1%}" for state in states)
            print(f"| {truth} | {events} | {shares} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
