"""AutoGluon, fitted once on a draw, and its risks for the patients left over."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts import for_peers
from measure import AUTOGLUON, saved, timed
from penux_bench.digests import source_digest
from truth_draws import Draw

# A limit in wall time would weaken it on a busy machine. One core wastes no CPU time on waiting.
BUDGET = ("--seconds", 0, "--cores", 1)
VERSIONS = """
import autogluon.tabular.version as autogluon, catboost, lightgbm, sklearn, xgboost
print([library.__version__ for library in (autogluon, catboost, lightgbm, sklearn, xgboost)])
"""


@dataclass(frozen=True)
class AutoGluon:
    python: str

    @cached_property
    def depends_on(self) -> object:
        """Nothing of ours, so one fit serves all our settings and versions."""
        return source_digest(AUTOGLUON), BUDGET, timed(self.python, "-c", VERSIONS).stdout

    def __call__(self, draw: Draw) -> dict:
        table = for_peers(draw.dataset, pd.concat([draw.development, draw.leftover]))
        table = table.drop(columns="Patient", errors="ignore")
        fold = np.repeat([-1, 0], [len(draw.development), len(draw.leftover)])
        with tempfile.TemporaryDirectory() as folder:
            file = saved(table.assign(fold=fold), Path(folder) / "cohort.csv")
            return timed(self.python, AUTOGLUON, file, *BUDGET).json
