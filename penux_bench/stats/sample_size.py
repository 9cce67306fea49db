"""What a cohort's size can support: Riley's criteria, and a certified sensitivity."""

from math import ceil, log

import numpy as np
import pandas as pd
from scipy.special import betaincinv, xlogy

from penux_bench.stats.intervals import ALPHA, Z
from penux_bench.stats.sample import Sample

# Riley's defaults. The share of the largest possible R² is his advice when none is known.
SHRINKAGE = 0.9
OPTIMISM = 0.05
RISK_MARGIN = 0.05
R2_SHARE = 0.15


def events_to_certify(target: float) -> float:
    """The fewest events, all caught, that show sensitivity >= target at one-sided 95%."""
    return ceil(log(ALPHA) / log(target)) if target < 1 else np.nan


def certified_sensitivity(caught: float, events: float) -> float:
    """The exact one-sided 95% lower bound."""
    return float(betaincinv(caught, events - caught + 1, ALPHA)) if caught else 0.0


def riley_rows(predictors: int, prevalence: float) -> dict[str, int]:
    """The rows that each criterion asks for."""
    most = 1 - np.exp(2 * (xlogy(prevalence, prevalence) + xlogy(1 - prevalence, 1 - prevalence)))
    explained = R2_SHARE * most

    def rows_at(shrinkage: float) -> int:
        return ceil(predictors / ((shrinkage - 1) * log(1 - explained / shrinkage)))

    return {
        "for_shrinkage": rows_at(SHRINKAGE),
        "for_optimism": rows_at(explained / (explained + OPTIMISM * most)),
        "for_mean_risk": ceil((Z / RISK_MARGIN) ** 2 * prevalence * (1 - prevalence)),
    }


def riley_table(sample: Sample, predictors: int) -> pd.DataFrame:
    if not predictors or not 0 < sample.events < sample.n:
        return pd.DataFrame(columns=["predictors"])
    prevalence = sample.events / sample.n
    criteria = riley_rows(predictors, prevalence)
    needed = max(criteria.values())
    # A hold-out's model never saw the test patients; a cross-validated one is refitted on all.
    held_out = sample.frozen and sample.test_share > 0
    patients = round(sample.patients / sample.test_share) if held_out else sample.patients
    row = {"predictors": predictors, "patients": patients, "needed": needed}
    row |= {"events_needed": ceil(needed * prevalence), "met": patients >= needed} | criteria
    sentence = (
        f"Riley's criteria ask for {needed:,} patients ({row['events_needed']:,} events) to fit a "
        f"regression on {predictors:,} predictor terms, assuming a Nagelkerke R² of {R2_SHARE}; "
        f"{'about ' if held_out else ''}{patients:,} were available."
    )
    return pd.DataFrame([row | {"sentence": sentence}])
