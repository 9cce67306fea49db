"""Time the suite `clinical`, then a new model among its stored results. Install plugins/example.

python benchmarks/suite.py
"""

import tempfile
from pathlib import Path

from measure import PENUX_BENCH, heading, show, timed

QUICK = ("--preset", "quick", "--no-explain")
BUILT_IN = "logistic,elastic_net,additive,random_forest,extra_trees,xgboost,lightgbm,catboost"

if __name__ == "__main__":
    heading("`suite clinical --preset quick --no-explain`", "Seconds", "Cores busy")
    for name, models in (("The eight built-in models", BUILT_IN), ("`--models lda`", "lda")):
        with tempfile.TemporaryDirectory() as folder:
            places = "--out", Path(folder) / "site", "--runs", Path(folder) / "runs"
            run = timed(PENUX_BENCH, "suite", "clinical", *QUICK, "--models", models, *places)
        show(name, f"{run.seconds:.0f}", f"{run.cpu_seconds / run.seconds:.1f}")
