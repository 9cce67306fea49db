"""Risks from a few known predictors, against the same patients' risks from whole rows.

python benchmarks/gaps.py [COHORT ...]
"""

import sys
import tempfile
import warnings

import numpy as np
import pandas as pd

import penux_bench
from cohorts import outcome_of
from measure import heading, show
from penux_bench.apply.risk.contributions import log_odds
from penux_bench.stats.logistic import fit_logistic
from truth_draws import Draw, draw, large_cohorts

COHORTS = ["rhc", "nhefs", "smart"]
NEW_ROWS = 2000
KNOWN = (5, 10, 20)
DRAWS = 5


def compare(run: penux_bench.Run, pipeline: str, drawn: Draw) -> list[str]:
    """The whole rows' mean risk, then a cell for each number of leading or random predictors."""
    first, new = drawn.development, drawn.leftover.sample(frac=1, random_state=0)[:NEW_ROWS]
    model, y = penux_bench.load(run, pipeline), outcome_of(drawn.dataset, new)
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
    warnings.simplefilter("ignore")
    kinds = [f"{count} {kind}" for kind in ("leading", "random") for count in KNOWN]
    heading("Cohort", "Model", "Whole rows", *kinds)
    for cohort in sys.argv[1:] or COHORTS:
        drawn = draw(large_cohorts()[cohort], 0)
        settings = {"preset": "quick", "explain": False, "jobs": 1, **drawn.dataset.settings}
        with tempfile.TemporaryDirectory() as out:
            run = penux_bench.run(drawn.development, out=out, **settings)
            for pipeline in ("auto", "ensemble"):
                show(cohort, f"`{pipeline}`", *compare(run, pipeline, drawn))
