"""From a file or DataFrame to a `Cohort`."""

from pathlib import Path

import numpy as np
import pandas as pd

from penux_bench.cohort.cohort import Cohort, Column
from penux_bench.cohort.settings import CohortSettings
from penux_bench.errors import InputError


def load_cohort(
    source: Path | pd.DataFrame, settings: CohortSettings, *, name: str, complete_cases: bool = False
) -> Cohort:
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    table = table.reset_index(drop=True).rename(columns=lambda column: str(column).strip())
    if settings.outcome not in table:
        raise InputError("Name the outcome column with --outcome.")
    labels = table[settings.outcome].astype(str)
    positive = list(settings.positive) or [max(labels)]
    y = labels.isin(positive).to_numpy().astype(np.int64)
    named = {role: getattr(settings, role) for role in ("group", "site", "time", "folds_from")}
    roles = {role: table[column] for role, column in named.items() if column}
    unused = {settings.outcome, *named.values(), *settings.drop, *settings.scores, "ID No.", "id"}
    columns, values = [], []
    for column in (column for column in table if column not in unused):
        if pd.api.types.is_numeric_dtype(table[column]):
            columns.append(Column(column))
            values.append(table[column].to_numpy(float))
        elif table[column].nunique() <= 50:
            codes, levels = pd.factorize(table[column], sort=True)
            columns.append(Column(column, tuple(map(str, levels))))
            values.append(np.where(codes < 0, np.nan, codes))
    patient = pd.factorize(roles["group"])[0] if settings.group else np.arange(len(y))
    audit = {
        "outcome": settings.outcome,
        "event": " or ".join(positive),
        "event_values": positive,
        "other_values": sorted(set(labels) - set(positive)),
        "rows": len(y),
        "events": int(y.sum()),
        "patients": int(patient.max()) + 1,
        "group": settings.group,
        "predictors": len(columns),
        "flow": [{"step": "Analysed", "rows": len(y)}],
        "columns": [],
        "notes": [],
    }
    return Cohort(
        name,
        np.column_stack(values).astype(float),
        tuple(columns),
        y,
        patient,
        np.arange(len(y)),
        roles,
        table[list(settings.subgroups)].astype(str),
        table[list(settings.scores)].astype(float),
        audit,
    )
