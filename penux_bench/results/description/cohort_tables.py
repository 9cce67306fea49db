"""The task that describes the cohort. A worker runs it, since it needs scipy.stats."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.cohort import Column
from penux_bench.model.preparation import strongest
from penux_bench.model.workspace import Job, Workspace
from penux_bench.results.description.associations import correlations, risk_ratio, single_predictor
from penux_bench.results.description.baseline import FIELDS, Compared, compare
from penux_bench.stats.small_groups import SMALLEST_GROUP, patients_in

MOST_DESCRIBED = 120
MOST_CURVES = 30
MOST_CORRELATED = 20
MOST_CORRELATED_ROWS = 10_000
Tables = dict[str, pd.DataFrame]


def describe(
    workspace: Workspace,
    columns: tuple[Column, ...],
    other_outcomes: dict[str, np.ndarray],
    excluded: np.ndarray,
    excluded_patient: np.ndarray,
) -> dict[str, Any]:
    """`shared` tables have no small cell; `private` ones are the same in full."""
    # Columns that come from images follow the table's own, and are not described.
    job = replace(workspace.job, X=workspace.job.X[:, : len(columns)])
    chosen, event = _described(job), job.y == 1
    by_outcome = {j: compare(columns[j], job.X[:, j], event, job.patient) for j in chosen}
    comparisons = {"baseline": list(by_outcome.values())}
    if patients_in(excluded_patient) >= SMALLEST_GROUP:
        patient = np.append(job.patient, excluded_patient)
        analysed = np.arange(len(patient)) < len(job.y)
        comparisons["excluded"] = [
            compare(columns[j], np.append(job.X[:, j], excluded[:, j]), analysed, patient)
            for j in chosen
        ]
    shared, private = _single_predictors(job, columns, by_outcome), {}
    for name, variables in comparisons.items():
        shared[name] = pd.DataFrame([r for v in variables for r in v.shared], columns=FIELDS)
        private[name] = pd.DataFrame([r for v in variables for r in v.full], columns=FIELDS)
    ratios = [
        {"outcome": name} | risk_ratio(job.y, values, job.patient)
        for name, values in other_outcomes.items()
    ]
    private["risk_ratios"] = pd.DataFrame(ratios)
    shared["risk_ratios"] = pd.DataFrame(
        [{"outcome": row["outcome"], "small": True} if row["small"] else row for row in ratios]
    )
    return {"shared": _as_json(shared), "private": _as_json(private)}


def _as_json(tables: Tables) -> dict[str, Any]:
    return {name: table.to_dict("list") for name, table in tables.items() if len(table)}


def _described(job: Job) -> list[int]:
    """Every predictor or, of a wide table, those most related to the outcome."""
    if job.X.shape[1] <= MOST_DESCRIBED:
        return list(range(job.X.shape[1]))
    centred = np.nan_to_num(job.X - np.nanmean(job.X, axis=0), copy=False)
    return strongest(centred, job.y, MOST_DESCRIBED).tolist()


def _single_predictors(
    job: Job, columns: tuple[Column, ...], compared: dict[int, Compared]
) -> Tables:
    rows, curves = {}, {}
    for j, (full, shared) in compared.items():
        ordered = len(columns[j].levels or ()) <= 2
        # A curve would give away whatever the baseline table withholds.
        in_full = [row.get("level") for row in full] == [row.get("level") for row in shared]
        if ordered and in_full and not np.isnan(shared[0].get("p", np.nan)):
            found, curves[j] = single_predictor(job.y, job.X[:, j], job.patient)
            if levels := columns[j].levels:
                found["direction"] = levels[found["direction"] == "higher"]
            rows[j] = {"variable": columns[j].name, **found}
    best = sorted(rows, key=lambda j: -rows[j]["auc"])
    if not best:
        return {}
    numeric = [j for j in best if columns[j].levels is None and len(compared[j].full) != 2]
    numeric = numeric[:MOST_CORRELATED]
    drawn = [curves[j].assign(variable=columns[j].name) for j in best[:MOST_CURVES]]
    tables = {
        "variable_auc": pd.DataFrame([rows[j] for j in best]),
        "variable_roc": pd.concat(drawn),
    }
    if len(numeric) > 1:
        thinned = job.X[:: -(-len(job.X) // MOST_CORRELATED_ROWS), numeric]
        table = pd.DataFrame(thinned, columns=[columns[j].name for j in numeric])
        tables["correlations"] = correlations(table, SMALLEST_GROUP)
    return tables
