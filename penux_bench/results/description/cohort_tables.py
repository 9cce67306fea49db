"""The task that describes the cohort. A worker runs it, since it needs scipy.stats."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.cohort import Cohort, Column
from penux_bench.digests import digest
from penux_bench.execute.task import Task
from penux_bench.model.outputs import Described
from penux_bench.model.preparation import strongest
from penux_bench.model.workspace import Workspace
from penux_bench.plan.costs import MOST_DESCRIBED, description_seconds
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.fingerprint import core_fingerprint
from penux_bench.results.description.associations import correlations, risk_ratio, single_predictor
from penux_bench.results.description.baseline import FIELDS, Compared, compare
from penux_bench.stats.small_groups import SMALLEST_GROUP, patients_in

MOST_CURVES = 30
MOST_CORRELATED = 20
MOST_CORRELATED_ROWS = 10_000
Tables = dict[str, pd.DataFrame]


def description_task(plan: Plan) -> Task:
    cohort, study = plan.cohort, plan.cohort.study
    others = {str(name): values.to_numpy(float) for name, values in cohort.other_outcomes.items()}
    arguments = {
        "other_outcomes": others,
        "excluded": study.excluded,
        "excluded_patient": study.excluded_patient,
    }
    key = digest(plan.data_hash, cohort.person, core_fingerprint(), arguments)
    return Task(key, describe, Described, arguments, "describe", description_seconds(plan))


def describe(
    workspace: Workspace,
    other_outcomes: dict[str, np.ndarray],
    excluded: np.ndarray,
    excluded_patient: np.ndarray,
) -> Described:
    # Columns that come from images follow the table's own, and are not described.
    columns = workspace.cohort.table_columns
    cohort = replace(workspace.cohort, X=workspace.cohort.X[:, : len(columns)])
    chosen, event = _described(cohort), cohort.y == 1
    by_outcome = {j: compare(columns[j], cohort.X[:, j], event, cohort.person) for j in chosen}
    comparisons = {"baseline": list(by_outcome.values())}
    if patients_in(excluded_patient) >= SMALLEST_GROUP:
        patient = np.append(cohort.person, excluded_patient)
        analysed = np.arange(len(patient)) < len(cohort.y)
        comparisons["excluded"] = [
            compare(columns[j], np.append(cohort.X[:, j], excluded[:, j]), analysed, patient)
            for j in chosen
        ]
    shared, private = _single_predictors(cohort, columns, by_outcome), {}
    for name, variables in comparisons.items():
        shared[name] = pd.DataFrame([r for v in variables for r in v.shared], columns=FIELDS)
        private[name] = pd.DataFrame([r for v in variables for r in v.full], columns=FIELDS)
    ratios = [
        {"outcome": name} | risk_ratio(cohort.y, values, cohort.patient, cohort.person)
        for name, values in other_outcomes.items()
    ]
    private["risk_ratios"] = pd.DataFrame(ratios)
    shared["risk_ratios"] = pd.DataFrame(
        [{"outcome": row["outcome"], "small": True} if row["small"] else row for row in ratios]
    )
    return Described(_as_json(shared), _as_json(private))


def _as_json(tables: Tables) -> dict[str, Any]:
    return {name: table.to_dict("list") for name, table in tables.items() if len(table)}


def _described(cohort: Cohort) -> list[int]:
    """Every predictor or, of a wide table, those most related to the outcome."""
    if cohort.X.shape[1] <= MOST_DESCRIBED:
        return list(range(cohort.X.shape[1]))
    centred = np.nan_to_num(cohort.X - np.nanmean(cohort.X, axis=0), copy=False)
    return strongest(centred, cohort.y, MOST_DESCRIBED).tolist()


def _single_predictors(
    cohort: Cohort, columns: tuple[Column, ...], compared: dict[int, Compared]
) -> Tables:
    rows, curves = {}, {}
    for j, (full, shared) in compared.items():
        ordered = len(columns[j].levels or ()) <= 2
        # A curve would give away whatever the baseline table withholds.
        in_full = [row.get("level") for row in full] == [row.get("level") for row in shared]
        if ordered and in_full and not np.isnan(shared[0].get("p", np.nan)):
            found, curves[j] = single_predictor(cohort.y, cohort.X[:, j], cohort.patient)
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
        thinned = cohort.X[:: -(-len(cohort.X) // MOST_CORRELATED_ROWS), numeric]
        table = pd.DataFrame(thinned, columns=[columns[j].name for j in numeric])
        tables["correlations"] = correlations(table, SMALLEST_GROUP)
    return tables
