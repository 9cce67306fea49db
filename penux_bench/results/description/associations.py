"""How single variables go with the outcome and with each other."""

from typing import Any

import numpy as np
import pandas as pd

from penux_bench.stats.auc import alerts_at, auc
from penux_bench.stats.curves import RATES
from penux_bench.stats.discrimination import area
from penux_bench.stats.intervals import Estimate, Z
from penux_bench.stats.sample import Sample
from penux_bench.stats.small_groups import Cells, is_small

ROC_RATES = RATES[::4]


def fixed_auc(y: np.ndarray, score: np.ndarray, patient: np.ndarray) -> Estimate:
    """The AUC of a score that these rows did not shape, with DeLong's interval by patient."""
    zeros, codes = np.zeros(len(y), int), np.unique(patient, return_inverse=True)[1]
    return area(Sample(np.arange(len(y)), zeros, zeros, y, codes, 0, frozen=True), score).estimate()


def single_predictor(
    y: np.ndarray, values: np.ndarray, patient: np.ndarray
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The AUC and ROC curve of one variable where it is recorded, in its better direction."""
    known = ~np.isnan(values)
    y, values, patient = y[known], values[known], patient[known]
    rises = auc(y, values) >= 0.5
    score = values if rises else -values
    true, false = alerts_at(y, score, np.append(np.inf, np.unique(score)[::-1]))
    height = np.interp(ROC_RATES, false / false[-1], true / true[-1]).round(2)
    curve = {"false_positive_rate": np.append(0, ROC_RATES), "sensitivity": np.append(0, height)}
    found = fixed_auc(y, score, patient).columns("auc")
    return {"direction": "higher" if rises else "lower", **found}, pd.DataFrame(curve)


def correlations(table: pd.DataFrame, fewest: int) -> pd.DataFrame:
    """Spearman's, over the rows that record both variables."""
    square = table.corr("spearman", min_periods=fewest).round(2)
    return square.stack().rename_axis(["variable", "other"]).reset_index(name="rho")


def risk_ratio(
    exposed: np.ndarray, other: np.ndarray, patient: np.ndarray, person: np.ndarray
) -> dict[str, Any]:
    """The other outcome's risk in exposed rows over that in the rest, with a log-Wald interval
    in which a patient's rows count together."""
    known = ~np.isnan(other)
    exposed, other, patient = exposed[known], other[known], patient[known]
    rows, hits = np.bincount(exposed, minlength=2), np.bincount(exposed, other, minlength=2)
    found = {"first": hits[1], "first_rows": rows[1], "second": hits[0], "second_rows": rows[0]}
    found["small"] = bool(is_small(Cells(exposed, other == 1, person[known], 2).counts).any())
    if not hits.all():
        return found
    risk = hits / rows
    influence = (2 * exposed - 1) * (other - risk[exposed]) / hits[exposed]
    margin = Z * np.sqrt(np.square(np.bincount(patient, influence)).sum())
    ratio = risk[1] / risk[0]
    return found | Estimate(ratio, ratio / np.exp(margin), ratio * np.exp(margin)).columns("ratio")
