"""Adds the simulated dataset `toy-ward`."""

import numpy as np
import pandas as pd

from penux_bench import Dataset, hookimpl


def toy_ward(rows: int = 900, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    age, crp = rng.normal(65, 12, rows).round(), rng.lognormal(3.5, 0.8, rows).round(1)
    log_odds = -2.2 + 0.05 * (age - 65) + 0.9 * (np.log(crp) - 3.5)
    return pd.DataFrame(
        {
            "year": rng.integers(2015, 2025, rows),
            "age": age,
            "crp": crp,
            "ward": rng.choice(["medical", "surgical"], rows),
            "sepsis": (rng.logistic(size=rows) < log_odds).astype(int),
        }
    )


@hookimpl
def register_datasets() -> list[Dataset]:
    return [
        Dataset(
            "toy-ward",
            toy_ward,
            settings={"outcome": "sepsis", "time": "year"},
            title="A simulated ward",
            outcome_name="Sepsis",
            about="Ten simulated years of admissions",
            simulated=True,
        )
    ]
