"""Take the named hold-outs out of a cohort, before any split sees it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from penux_bench.data.cells.spelling import fold
from penux_bench.data.cohort import Cohort
from penux_bench.data.files.reading import read_table
from penux_bench.data.loading import load_cohort
from penux_bench.data.roles import Declared, declare, splitting_column
from penux_bench.data.source import Source
from penux_bench.digests import seed_from
from penux_bench.errors import InputError
from penux_bench.phrases import counted, listing
from penux_bench.plan.dealing import deal
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.settings.experiment import Experiment
from penux_bench.settings.holdouts import Holdout
from penux_bench.stats.small_groups import SMALLEST_GROUP


def load_parts(
    source: Source, experiment: Experiment, complete_cases: bool, readers: Sequence[Extractor] = ()
) -> tuple[Cohort, dict[str, Cohort]]:
    """The cohort to develop on, and each hold-out. No patient is in two of them."""
    columns = _defining_columns(source, experiment)
    defining = tuple(declared.splitting["time"] for declared in columns.values())
    cohort = load_cohort(
        source.table,
        experiment,
        complete_cases=complete_cases,
        readers=readers,
        holdout_columns=defining,
        own_dictionary=source.dataset.dictionary if source.dataset else None,
    )
    if not experiment.holdouts:
        return cohort, {}
    free, held = np.ones(len(cohort.y), bool), {}
    for name, declared in columns.items():
        chosen = _by_column(name, experiment.holdouts[name], declared, cohort, experiment)
        held[name] = chosen & free
        free &= ~np.isin(cohort.patient, cohort.patient[held[name]])
    shares = {n: h.fraction or 0 for n, h in experiment.holdouts.items() if h.is_random}
    if shares:
        if (rest := 1 - sum(shares.values())) < 0.01:
            raise InputError("The hold-outs' fractions leave no rows to train on.")
        seed, part = seed_from(experiment.seed, "holdouts"), np.full(len(free), -1)
        part[free] = deal(cohort.y[free], cohort.patient[free], [rest, *shares.values()], seed)
        held |= {name: part == place for place, name in enumerate(shares, 1)}
        free = part == 0
    parts = {name: _subset(cohort, held[name]) for name in experiment.holdouts}
    for name, one in parts.items():
        _check_size(f"The hold-out {name!r} has", one.y)
    _check_size("The hold-outs leave for training", cohort.y[free])
    return _audited(_subset(cohort, free), parts), parts


def _defining_columns(source: Source, experiment: Experiment) -> dict[str, Declared]:
    """Each hold-out's column, declared as the time column so that it is read like one."""
    ruled = {name: rule for name, rule in experiment.holdouts.items() if not rule.is_random}
    if not ruled:
        return {}
    declared, found = declare(read_table(source.table, experiment), experiment), {}
    for name, rule in ruled.items():
        if (given := rule.column or experiment.time) is None:
            raise InputError(f"holdouts.{name} needs a column, such as the year or the site.")
        column = declared.table.find(given, f"holdouts.{name}")
        if column == declared.outcome or column in declared.kept:
            raise InputError(
                f"holdouts.{name}: {column!r} is the outcome or a kept predictor, so it cannot "
                "also choose a hold-out."
            )
        found[name] = replace(declared, splitting={"time": column})
    return found


def _by_column(
    name: str, rule: Holdout, declared: Declared, cohort: Cohort, experiment: Experiment
) -> np.ndarray:
    column = declared.splitting["time"]
    is_date = declared.variable(column).kind == "date"
    if rule.values and not is_date:
        return _among(name, rule, declared.labels(column).texts("").iloc[cohort.rows])
    order = splitting_column(
        declared, "time", cohort.rows, experiment.date_order, f"holdouts.{name}"
    )
    coarse = order.dt.year if is_date else order
    if rule.values:
        return _among(name, rule, coarse.astype(str))
    if rule.last:
        return coarse.isin(np.unique(coarse)[-rule.last :]).to_numpy()
    if rule.fraction:
        cut = order.sort_values().iloc[int(len(order) * (1 - rule.fraction))]
        return (order >= cut).to_numpy()
    chosen = np.ones(len(order), bool)
    for end, inside in ((rule.start, np.greater_equal), (rule.until, np.less_equal)):
        if isinstance(end, date):
            if not is_date:
                raise InputError(f"holdouts.{name}: {column!r} holds numbers, but {end} is a date.")
            chosen &= inside(order.dt.date.to_numpy(), np.array(end))
        elif end is not None:
            chosen &= inside(coarse.to_numpy(), end)
    return chosen


def _among(name: str, rule: Holdout, labels: pd.Series) -> np.ndarray:
    keys = {label: fold(label) for label in labels.unique()}
    if absent := [value for value in rule.values if fold(value) not in keys.values()]:
        raise InputError(
            f"holdouts.{name}: no row has {listing(absent)}. Found: {listing(sorted(keys), 12)}."
        )
    return labels.map(keys).isin([fold(value) for value in rule.values]).to_numpy()


def _check_size(subject: str, y: np.ndarray) -> None:
    if len(y) < SMALLEST_GROUP or not np.ptp(y):
        raise InputError(
            f"{subject} {counted(len(y), 'row')} with {counted(int(y.sum()), 'event')}. That part "
            f"needs at least {SMALLEST_GROUP} rows, with and without the event."
        )


def _subset(cohort: Cohort, chosen: np.ndarray) -> Cohort:
    return replace(cohort.take(chosen), patient=pd.factorize(cohort.patient[chosen])[0])


def _audited(training: Cohort, parts: dict[str, Cohort]) -> Cohort:
    audit, rows = training.audit.copy(), len(training)
    notes = [
        f"Held out as {name!r}: {counted(len(part), 'row')} with "
        f"{counted(int(part.y.sum()), 'event')}."
        for name, part in parts.items()
    ]
    if aside := audit["rows"] - rows - sum(map(len, parts.values())):
        notes.append(f"Set aside {counted(aside, 'more row')} of patients who are in a hold-out.")
    audit["notes"] = [*audit["notes"], *notes]
    audit["flow"] = [*audit["flow"], {"step": "Not held out", "rows": rows}]
    audit["rows"], audit["events"] = rows, int(training.y.sum())
    audit["patients"] = int(training.patient.max()) + 1
    return replace(training, origin=replace(training.study, audit=audit))
