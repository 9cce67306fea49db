"""A simulated cohort, and the command line in this process."""

from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner, Result

from penux_bench.cli import main

PREDICTORS = ["Age", "Calcium", "CRP", "BMI", "Sex", "Cause", "Urea *[x](y)*"]


def patients(count: int, seed: int) -> pd.DataFrame:
    """Each seed has its own patients, some of them admitted twice."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Patient": [f"KEY{seed}x{at * 9 // 10:05}" for at in range(count)],
            "Age": rng.integers(18, 90, count),
            "Calcium": rng.normal(2.2, 0.2, count).round(5),
            "CRP": rng.lognormal(3.5, 1, count).round(5),
            "BMI": rng.normal(26, 4, count).round(1),
            "Sex": rng.integers(1, 3, count),
            "Cause": rng.choice(["biliary", "alcohol", "other"], count),
            "Urea *[x](y)*": rng.lognormal(1.6, 0.4, count).round(5),
        }
    )
    log_odds = -2.3 - 7 * (table["Calcium"] - 2.2) + 0.7 * (np.log(table["CRP"]) - 3.5)
    log_odds += 0.8 * (table["Cause"] == "alcohol")
    table["Severe"] = np.where(rng.logistic(size=count) < log_odds, "yes", "no")
    table.loc[rng.random(count) < 0.08, "CRP"] = np.nan
    return table


def command(*words: object) -> Result:
    return CliRunner().invoke(main, [str(word) for word in words])


def saved(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path
