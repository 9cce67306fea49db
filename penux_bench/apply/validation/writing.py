"""Score a run's locked models on new cohorts."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from penux_bench.apply.intake.shift import stop_at_unit_change
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.completion import every_risk
from penux_bench.apply.validation.across import leave_one_out, pooled_aucs
from penux_bench.apply.validation.cohorts import UNLINKED, Admitted, Choices
from penux_bench.apply.validation.evaluation import Evaluation, Risks, Tables
from penux_bench.apply.validation.lookalike import NO_OVERLAP_CHECK
from penux_bench.data.audit.patients import join_alike, join_copies
from penux_bench.data.cohort import NO_KEY, Cohort
from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_bench.notes import Note, notify
from penux_bench.phrases import counted
from penux_bench.plugin_api.fingerprint import library_versions
from penux_bench.results.manifest import FORMAT, Identity, Manifest, ValidationFacts, new_manifest
from penux_bench.results.run import Run
from penux_bench.stats.auc import auc
from penux_bench.stats.breakdowns import MOST_LEVELS
from penux_bench.stats.intervals import Z
from penux_bench.stats.small_groups import SMALLEST_GROUP

DEVELOPMENT = "development"
EVERYONE = "all new cohorts"


@dataclass(frozen=True)
class Validation:
    """All that a validation's folder will hold."""

    identity: Identity
    manifest: Manifest
    predictions: pd.DataFrame
    tables: Tables
    private_tables: Tables
    development_tables: Tables
    """The run's shareable tables. An export has none to give."""


def validated(
    run: Run, locked: Locked, cohorts: list[Admitted], choices: Choices, title: str | None
) -> Validation:
    rows, file = _joined(locked, cohorts, choices)
    notes = [f"{cohort.name}: {note}" for cohort in cohorts for note in cohort.notes]
    if shared := int((pd.Series(file).groupby(rows.patient).nunique() > 1).sum()):
        notes.append(f"The files share {counted(shared, 'patient')}, so they are not independent.")
    parts = _parts(cohorts, rows, file, notes)
    risks = every_risk(locked, rows)
    warned = [Note("exported", NO_OVERLAP_CHECK)] if locked.is_export else []
    warned += [Note("unlinked", f"{c.name}: {UNLINKED}") for c in cohorts if c.lacks_key]
    whole = {cohort.name: file == place for place, cohort in enumerate(cohorts)}
    for name, inside in (whole | parts).items():
        used = locked.used(locked.names)
        stop_at_unit_change(locked, rows.take(inside), used, choices.accept_shift, name)
        if doubt := _inversion(
            locked.development.y, rows.y[inside], risks[run.recommended][inside]
        ):
            problem = f"The outcome of {name} seems inverted: {doubt}."
            if not choices.positive:
                raise InputError(
                    f"{problem} It was read as in development, where the event is "
                    f"{' or '.join(locked.recipe.event_values)!r}. Name the event with --positive."
                )
            warned.append(Note("inverted outcome", f"{problem} It was read as --positive says."))
    notify([*notes, *(note.text for note in warned)])

    name = cohorts[0].name if len(cohorts) == 1 else EVERYONE
    evaluation, tables = _evaluated(run, locked, name, rows, risks, parts)
    counts = [{"cohort": cohort.name, **cohort.counts} for cohort in cohorts]
    tables["choices"] = run.tables["choices"]
    tables["left_out"] = pd.DataFrame(counts)
    for kind in cohorts[0].unknown:
        cells = [(c.name, *own) for c in cohorts for own in c.unknown[kind].items()]
        tables[kind] = pd.DataFrame(cells, columns=["cohort", "feature", "cells"])

    data_hash = digest(np.nan_to_num(rows.X, nan=np.inf), rows.y, *(i.key for i in rows.images))
    fixed = {"validated run": run.manifest["identity"]["fixed"], "cohort": data_hash}
    identity, names = Identity(fixed, []), [cohort.name for cohort in cohorts]
    remarks = [Note("remark", text) for text in (*notes, *locked.notes)]
    manifest = new_manifest(
        run.manifest["settings"] | {"title": title, "data": ", ".join(names)},
        data_hash,
        library_versions("penux-bench"),
        run.manifest["dataset"],
        # To the page, a new cohort is one more hold-out of the run's plan.
        {**run.manifest["plan"], "holdout": True},
        identity,
        run.recommended,
    )
    manifest["validation"] = _facts(run, locked, [*warned, *remarks])
    mappings = [cohort.mapping for cohort in cohorts]
    manifest["validation"] |= {
        "site": choices.site or locked.recipe.site,
        "converted": sorted({name for each in mappings for name in each.convert}),
        "recoded": sorted({name for each in mappings for name in (*each.labels, *each.missing)}),
    }
    # Rows were numbered through all the files; users look them up in each one.
    predictions = evaluation.predictions(rows, risks)
    at = predictions["row"].to_numpy()
    own_row = np.concatenate([cohort.rows.rows for cohort in cohorts])
    predictions = predictions.assign(row=own_row[at], cohort=np.array(names)[file[at]])
    tables = {kind: table for kind, table in tables.items() if len(table)}
    development = {} if locked.is_export else run.tables
    return Validation(
        identity, manifest, predictions, tables, evaluation.private_tables(), development
    )


def _joined(locked: Locked, cohorts: list[Admitted], choices: Choices) -> tuple[Cohort, np.ndarray]:
    """All the rows, and each one's file. A patient in two files is still one patient."""
    rows = Cohort.joined([cohort.rows for cohort in cohorts])
    file = np.repeat(np.arange(len(cohorts)), [len(cohort.rows) for cohort in cohorts])
    patient = rows.patient
    for (one, old), (other, new) in combinations(enumerate(cohorts), 2):
        if choices.keys_match(locked, old.rows, new.rows, (old.name, new.name)):
            shared = np.isin(file, (one, other)) & (rows.key != NO_KEY)
            patient = join_alike(patient, np.where(shared, rows.key, patient.astype(str)).tolist())
    if len(cohorts) > 1:
        patient = join_copies(patient, rows.X, np.zeros(len(rows)))[0]
    linked = join_alike(rows.person, patient.tolist())
    return replace(rows, patient=patient, linked=linked, rows=np.arange(len(rows))), file


def _parts(
    cohorts: list[Admitted], rows: Cohort, file: np.ndarray, notes: list[str]
) -> dict[str, np.ndarray]:
    """The sites or, failing those, the files: none if there is only one."""
    parts = {}
    for place, cohort in enumerate(cohorts):
        inside = np.flatnonzero(file == place)
        sites = np.asarray(cohort.rows.roles.get("site", ()))
        if len(set(sites)) <= 1:
            parts[cohort.name] = inside
            continue
        for site in sorted(set(sites)):
            taken = len(cohorts) > 1 or site in (DEVELOPMENT, cohort.name)
            parts[f"{cohort.name}: {site}" if taken else site] = inside[sites == site]
    sizes = {name: len(np.unique(rows.person[inside])) for name, inside in parts.items()}
    largest = sorted(sizes, key=lambda name: -sizes[name])[:MOST_LEVELS]
    shown = {n: at for n, at in parts.items() if n in largest and sizes[n] >= SMALLEST_GROUP}
    if hidden := len(parts) - len(shown):
        notes.append(f"{counted(hidden, 'small site')} in the total, but not shown apart.")
    return shown if len(parts) > 1 else {}


def _inversion(before: np.ndarray, y: np.ndarray, risk: np.ndarray) -> str | None:
    if not np.ptp(y):
        return None
    area, events = auc(y, risk), int(y.sum())
    error = np.sqrt((len(y) + 1) / (12 * events * (len(y) - events)))
    surprise = (area - 0.5) / error
    was, now = before.mean(), y.mean()
    crossed = (was - 0.5) * (now - 0.5) < 0 and abs(now - was) > 0.35
    if (area < 0.4 and surprise < -1.5 * Z) or (crossed and surprise < Z):
        return f"{now:.0%} of rows are events, against {was:.0%} before, and the AUC is {area:.2f}"
    return None


def _evaluated(
    run: Run,
    locked: Locked,
    name: str,
    rows: Cohort,
    risks: Risks,
    parts: dict[str, np.ndarray],
) -> tuple[Evaluation, Tables]:
    sensitivity = run.decisions["threshold"]["target_sensitivity"]
    scores = [score for score in locked.recipe.scores if score in risks]
    evaluation = Evaluation(locked, run.tables, DEVELOPMENT, sensitivity, scores)
    tables = evaluation.add(name, rows, risks)
    for part, inside in parts.items():
        own = {n: risk[inside] for n, risk in risks.items()}
        evaluation.add(part, rows.take(inside), own, "site")
    if len(parts) > 1 and locked.has_patients:
        leave_one_out(evaluation, rows, parts)
    tables = {kind: tables[kind] for kind in tables.keys() - {"riley", "handlers", "fold_metrics"}}
    tables |= evaluation.tables()
    tables["pooled"] = pooled_aucs(tables["validation"][tables["validation"].cohort.isin(parts)])
    return evaluation, tables


def _facts(run: Run, locked: Locked, notes: list[Note]) -> ValidationFacts:
    settings, rows = run.manifest["settings"], ("auto", "ensemble", run.recommended)
    facts: ValidationFacts = {
        "run": {"name": settings["title"] or settings["data"], "date": run.manifest["date"]},
        "outcome": locked.recipe.outcome,
        "event": run.manifest["audit"]["event"],
        "members": {
            name: locked.members([name]) for name in rows if name in locked.recipe.decisions
        },
        "dictionary": locked.dictionary.stored(),
        "notes": [note._asdict() for note in notes],
    }
    if not locked.is_export:
        # A run of format 1 was mended as it was read.
        facts["development"] = {**run.manifest, "format": FORMAT, "tables": sorted(run.tables)}
    return facts
