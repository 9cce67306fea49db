"""`points` against logistic regression and FasterRisk, on the patients that each draw leaves over.

    python benchmarks/scorecards.py --out FOLDER --fasterrisk PYTHON

Repeat the command to resume it. docs/measurements.md has the results.
"""

import argparse
import tempfile
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts import for_peers, outcome_of
from measure import heading, saved, show, timed
from penux_bench.digests import source_digest
from penux_bench.execute.pool import Pool
from penux_bench.stats.auc import auc
from truth_draws import Draw, draw, large_cohorts
from truth_ours import Ours
from truth_store import kept
from truth_summary import mean

PEER = Path(__file__).with_name("peer_fasterrisk.py")
FLAGS = ("--models", "logistic,points", "--imbalance", "none")


@dataclass(frozen=True)
class FasterRisk:
    python: str
    items: int = 8
    """Cuts, levels and gaps, on at most 8 predictors."""

    @property
    def depends_on(self) -> object:
        return source_digest(PEER), self.items

    def __call__(self, drawn: Draw) -> dict:
        table = for_peers(drawn.dataset, pd.concat([drawn.development, drawn.leftover]))
        table = table.drop(columns="Patient", errors="ignore")
        table["train"] = np.arange(len(table)) < len(drawn.development)
        with tempfile.TemporaryDirectory() as folder:
            file = saved(table, Path(folder) / "cohort.csv")
            return timed(self.python, PEER, file, "--items", self.items).json


def true_aucs(drawn: Draw, out: Path, run: Ours, peer: FasterRisk) -> dict[str, float]:
    ours = kept(out / "ours", drawn, run)["models"]
    scores = {"points": ours["points"]["risks"], "logistic": ours["reference"]["risks"]}
    scores["FasterRisk"] = kept(out / "fasterrisk", drawn, peer)["totals"]
    y = outcome_of(drawn.dataset, drawn.leftover)
    return {name: auc(y, np.array(score)) for name, score in scores.items()}


def report(aucs: pd.DataFrame, draws: pd.DataFrame) -> None:
    heading("Model", "True AUC", "`points` minus it", "Draws that `points` won")
    for name, own in aucs.items():
        lead = aucs["points"] - own
        against = mean(draws, lead).text("+.3f"), f"{(lead > 0).sum()} of {len(lead)}"
        show(name, f"{mean(draws, own).value:.3f}", *(("", "") if name == "points" else against))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="keeps each draw's results")
    parser.add_argument("--fasterrisk", required=True, metavar="PYTHON")
    parser.add_argument("--draws", type=int, default=2, help="of each cohort")
    parser.add_argument("--items", type=int, default=FasterRisk.items, help="for FasterRisk")
    given = parser.parse_args()
    peer = FasterRisk(given.fasterrisk, given.items)
    pairs = list(product(range(given.draws), large_cohorts().values()))
    with closing(Pool({"jobs": 1})) as pool:
        run = Ours(pool, FLAGS, also=("points",))
        aucs = pd.DataFrame(true_aucs(draw(each, at), given.out, run, peer) for at, each in pairs)
    draws = pd.DataFrame({"cohort": [each.name for _, each in pairs]})
    report(aucs, draws)
    heading("Cohort", *aucs)
    for name, means in aucs.groupby(draws["cohort"]).mean().iterrows():
        show(name, *(f"{value:.3f}" for value in means))
