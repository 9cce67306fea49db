"""Risks from a few known predictors, against the same patients' risks from whole rows.

python benchmarks/gaps.py FOLDER

FOLDER holds the tables that shared/yardsticks/large_cohorts.py writes.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import cohorts
import penux_bench
from measure import heading, show
from penux_bench.apply.risk.contributions import log_odds
from penux_bench.stats.logistic import fit_logistic

DEVELOPMENT_ROWS = {"rhc": 500, "nhefs": 400, "smart": 800}
NEW_ROWS = 2000
KNOWN = (5, 10, 20)
DRAWS = 5


def splits(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Guilin is split as in the tutorial."""
    table = cohorts.load("guilin").drop(columns="fold").rename(columns=str.strip)
    chosen = table["Patient"].drop_duplicates().sample(frac=0.3, random_state=0)
    later = table["Patient"].isin(chosen)
    yield "guilin", table[~later], table[later]
    for name, rows in DEVELOPMENT_ROWS.items():
        table = pd.read_csv(folder / f"{name}.csv").sample(frac=1, random_state=0)
        yield name, table[:rows], table[rows : rows + NEW_ROWS]


def compare(
    run: penux_bench.Run, pipeline: str, first: pd.DataFrame, new: pd.DataFrame
) -> list[str]:
    """The whole rows' mean risk, then a cell for each number of leading or random predictors."""
    model, y = penux_bench.load(run, pipeline), new["y"].to_numpy()
    importance = model.contributions(first[:100]).drop(columns="(base)").abs().mean()
    leading, rng = importance.sort_values(ascending=False).index, np.random.default_rng(0)

    def measured(known: pd.Index) -> np.ndarray:
        risk = model.predict_proba(new[known].reindex(columns=leading))[:, 1]
        given = ~np.isnan(risk)
        return np.array(
            [100 * risk[given].mean(), fit_logistic(y[given], log_odds(risk[given]))[1]]
        )

    whole = measured(leading)
    found = [measured(leading[:count]) for count in KNOWN]
    for count in KNOWN:
        draws = [measured(leading[rng.permutation(len(leading))[:count]]) for _ in range(DRAWS)]
        found.append(np.median(draws, axis=0))
    cells = [f"{mean - whole[0]:+.1f}, {slope / whole[1]:.2f}" for mean, slope in found]
    return [f"{whole[0]:.1f}%", *cells]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    warnings.simplefilter("ignore")
    kinds = [f"{count} {kind}" for kind in ("leading", "random") for count in KNOWN]
    heading("Cohort", "Model", "Whole rows", *kinds)
    for cohort, first, new in splits(Path(sys.argv[1])):
        with tempfile.TemporaryDirectory() as out:
            run = penux_bench.run(
                first, outcome="y", preset="quick", explain=False, jobs=1, out=out
            )
            for pipeline in ("auto", "ensemble"):
                show(cohort, f"`{pipeline}`", *compare(run, pipeline, first, new))
