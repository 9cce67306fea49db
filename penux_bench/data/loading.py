"""From a file or DataFrame to a `Cohort`."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from penux_bench.data.audit.identifiers import Identifier
from penux_bench.data.audit.leak_stops import stop_at_joint_leaks
from penux_bench.data.audit.oversampling import check_oversampling
from penux_bench.data.audit.patients import find_group, join_copies, key_codes, patient_keys
from penux_bench.data.audit.predictors import choose_predictors, find_identifiers
from penux_bench.data.audit.report import Audit, Step, column_notes, column_reports
from penux_bench.data.audit.returning import join_returning
from penux_bench.data.audit.unnamed_keys import check_unnamed_keys
from penux_bench.data.census import Census
from penux_bench.data.cohort import Cohort, Column, Dtype, Study
from penux_bench.data.dictionary.of_cohort import dictionaries, own_labels
from penux_bench.data.files.reading import read_table
from penux_bench.data.images import with_images
from penux_bench.data.outcome import Outcome, code_other_outcome, code_outcome
from penux_bench.data.roles import (
    Declared,
    cut_into_thirds,
    declare,
    score_values,
    splitting_column,
    subgroup_labels,
)
from penux_bench.errors import InputError
from penux_bench.phrases import counted, listing
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.settings.cohort import CohortSettings


def load_cohort(
    source: Path | pd.DataFrame,
    settings: CohortSettings,
    *,
    complete_cases: bool = False,
    readers: Sequence[Extractor] = (),
    holdout_columns: Collection[str] = (),
    own_dictionary: Path | None = None,
) -> Cohort:
    """Read, type and audit a table. Raises `InputError` where the user must decide something."""
    table = read_table(source, settings)
    labels = own_labels(source, own_dictionary, settings.encoding)
    declared = declare(table, settings)
    declared.holdout_columns.update(holdout_columns)
    declared.dropped.update(holdout_columns)
    outcome = code_outcome(
        table, declared.outcome, settings.positive, missing_codes=declared.codes(declared.outcome)
    )
    identifiers = find_identifiers(declared)
    if settings.group is None and (found := find_group(table, identifiers, declared.dropped)):
        declared.splitting["group"] = found
    choice = choose_predictors(declared, identifiers, outcome.y)
    dtypes = _dtypes(source) if isinstance(source, pd.DataFrame) else {}
    columns = tuple(
        Column(
            each.name,
            tuple(each.levels) if each.levels else None,
            declared.codes(each.name),
            dtype=dtypes.get(each.name),
        )
        for each in choice.predictors
    )
    values = [variable.values for variable in choice.predictors]
    every_row = np.reshape(values, (len(values), table.rows)).T
    analysed, flow = _analysed_rows(every_row, columns, outcome.y, complete_cases)
    rows = np.flatnonzero(analysed)
    X, y = np.ascontiguousarray(every_row[rows]), outcome.y[rows].astype(np.int64)

    leak_notes = check_oversampling(choice.predictors, rows, y, declared.outcome, declared.kept)

    roles = {
        role: splitting_column(declared, role, rows, settings.date_order)
        for role in declared.splitting
        if role != "group"
    }
    patient, group_notes = np.arange(len(rows)), []
    if group := declared.splitting.get("group"):
        keys = patient_keys(table, group, declared.codes(group)).iloc[rows]
        roles["group"] = keys.reset_index(drop=True).rename(group)
        patient = key_codes(keys)
        group_notes = _group_notes(declared, identifiers, roles["group"], patient, rows)
    patient, copies = join_copies(patient, X, y)
    likely_key, key_notes = check_unnamed_keys(
        declared, rows, patient, group_is_named=settings.group is not None
    )
    texts = [declared.variable(n) for n, kind in identifiers.items() if kind is Identifier.TEXT]
    unsettled = [each for each in texts if not settings.group and each.name not in declared.dropped]
    patient, returning_notes = join_returning(unsettled, choice.predictors, rows, patient)
    group_notes += key_notes + returning_notes
    leak_notes += stop_at_joint_leaks(choice.predictors, rows, y, patient, declared.kept)

    row_notes = _row_notes(outcome, len(y), copies)
    census = Census.take(declared, rows, patient, likely_key)
    events, others = (
        census.shown(declared.outcome, side)
        for side in (outcome.event_values, outcome.other_values)
    )
    if len(outcome.other_values) > 1:
        row_notes.insert(0, f"Counted as no event: {listing(others, 20)}.")
    reports = column_reports(declared, choice)
    audit = Audit(
        outcome=declared.outcome,
        event=" or ".join(events),
        event_values=events,
        other_values=others,
        rows=len(y),
        events=int(y.sum()),
        patients=int(patient.max()) + 1,
        group=group,
        copied_rows=copies,
        predictors=len(columns),
        flow=flow,
        columns=reports,
        notes=[*table.notes, *row_notes, *group_notes, *column_notes(choice), *leak_notes],
        overruled=[*choice.overruled, *leak_notes],
        dictionaries=dictionaries(labels, settings, declared, reports, rows, census.patient[rows]),
    )
    index = pd.RangeIndex(len(rows))
    thirds = {each: cut_into_thirds(declared, each, rows) for each in declared.subgroups}
    subgroups = {
        each: subgroup_labels(declared, each, thirds[each]).iloc[rows].reset_index(drop=True)
        for each in thirds
    }
    scores = {each: score_values(declared.variable(each))[rows] for each in declared.scores}
    other_outcomes = {
        each: code_other_outcome(table, each, declared.codes(each))[rows]
        for each in declared.other_outcomes
    }
    if declared.subtype is not None:
        labels = declared.labels(declared.subtype).texts().iloc[rows]
        roles["subtype"] = labels.reset_index(drop=True).rename(declared.subtype)
    left_out = every_row[~analysed], census.patient[~analysed]
    cohort = Cohort(
        X=X,
        columns=columns,
        y=y,
        patient=patient,
        rows=rows,
        linked=census.patient[rows],
        roles=roles,
        subgroups=pd.DataFrame(subgroups, index),
        scores=pd.DataFrame(scores, index),
        other_outcomes=pd.DataFrame(other_outcomes, index),
        origin=Study(audit, census, outcome.event_values, outcome.other_values, *left_out, thirds),
    )
    return with_images(cohort, declared, settings, readers) if declared.imaging else cohort


def _dtypes(frame: pd.DataFrame) -> dict[str, Dtype]:
    kinds: dict[str, Dtype] = {"b": "bool", "i": "int", "u": "int", "f": "float"}
    names: dict[str, Dtype] = {"category": "category", "object": "object"}
    return {
        str(name): kinds.get(dtype.kind) or names.get(dtype.name, "str")
        for name, dtype in frame.dtypes.items()
    }


def _analysed_rows(
    X: np.ndarray, columns: tuple[Column, ...], y: np.ndarray, complete_cases: bool
) -> tuple[np.ndarray, list[Step]]:
    analysed = ~np.isnan(y)
    flow = [
        Step(step="Rows in the table", rows=len(y)),
        Step(step="With a recorded outcome", rows=int(analysed.sum())),
    ]
    if complete_cases:
        gaps = np.isnan(X)
        analysed &= ~gaps.any(axis=1)
        flow.append(Step(step="With no gap in a predictor", rows=int(analysed.sum())))
        if len(np.unique(y[analysed])) < 2:
            worst = [columns[at].name for at in np.argsort(-gaps.sum(0))[:5] if gaps[:, at].any()]
            raise InputError(
                f"Complete cases leave {counted(int(analysed.sum()), 'row')}, with "
                f"{counted(int(y[analysed].sum()), 'event')}. Choose an imputer that fills gaps, "
                f"or --drop the emptiest columns: {listing(worst)}."
            )
    return analysed, flow


def _row_notes(outcome: Outcome, analysed: int, copies: int) -> list[str]:
    notes = []
    unknown = int(np.isnan(outcome.y).sum())
    if unknown:
        notes.append(f"Left out {counted(unknown, 'row')} with no outcome.")
    if incomplete := len(outcome.y) - unknown - analysed:
        notes.append(f"Left out {counted(incomplete, 'row')} with a gap in a predictor.")
    if copies:
        notes.append(f"Found {counted(copies, 'copied row')}; each stays in its original's fold.")
    return notes


def _group_notes(
    declared: Declared,
    identifiers: dict[str, Identifier],
    keys: pd.Series,
    patient: np.ndarray,
    rows: np.ndarray,
) -> list[str]:
    notes = []
    if sharing := int((np.bincount(patient)[patient] > 1).sum()):
        notes.append(
            f"{sharing:,} rows share their {keys.name!r} with another row. "
            "Such rows stay in one fold."
        )
    if gaps := int(keys.isna().sum()):
        notes.append(f"{keys.name!r} is empty in {counted(gaps, 'row')}; each counts as a patient.")
    for name, kind in identifiers.items():
        if kind is Identifier.PATIENT and name != keys.name:
            other = key_codes(patient_keys(declared.table, name).iloc[rows])
            if len(np.unique(other * len(rows) + patient)) > other.max() + 1:
                notes.append(
                    f"{name!r} looks like a patient key, and its rows can fall in different "
                    f"folds. If it is one, the results are too good: use --group {name!r}."
                )
    return notes
