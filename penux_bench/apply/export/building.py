"""The document for one of a run's locked models."""

import numpy as np

from penux_bench.apply.export.corrections import corrections
from penux_bench.apply.export.document import (
    Blend,
    Description,
    Document,
    Member,
    Outcome,
)
from penux_bench.apply.export.extremes import without_extremes
from penux_bench.apply.export.importance import importances
from penux_bench.apply.export.inputs import common_labels, described_input
from penux_bench.apply.export.performance import performance_of
from penux_bench.apply.export.study import study_of
from penux_bench.apply.intake.gaps import is_tick_box
from penux_bench.apply.locked.gap_rule import GapRule
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.spelling import fold, names_nobody
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.converting import probing_rows
from penux_bench.model.plain.links import plain_link
from penux_bench.results.run import Run
from penux_bench.stats.small_groups import SMALLEST_CELL, patients_in

MOST_UNKNOWN = 0.4
# A model that is still applied from its pickle may add up in 32 bits.
SAME_RISK = 1e-5


def exported(run: Run, locked: Locked, name: str) -> Document:
    """It is read back from its JSON, and must give the locked model's risks."""
    try:
        members, blend = _arithmetic(locked, name)
    except NoFormula as why:
        raise InputError(f"{name} cannot be exported: {why}. {_instead(run, locked)}") from None
    described, study = describe(run, locked, name), study_of(run, locked.recipe, name)
    whole = Document(**dict(described), study=study, members=members, blend=blend)
    document = Document.model_validate_json(whole.model_dump_json())
    learned = corrections(document, locked.patients.X[:, locked.read([name])])
    for each, correction in zip(document.inputs, learned, strict=True):
        each.correction = correction
    # Of what a reader will see: JSON turns a whole number into a float.
    document.checksum = document.digest()
    X = probing_rows(locked.patients.X)
    theirs = locked.risks(Cohort.unlabelled(X, locked.recipe.columns), [name])[name]
    if not (miss := np.abs(document.risk(X[:, locked.read([name])]) - theirs).max()) <= SAME_RISK:
        raise InputError(
            f"{name} cannot be exported: its formula misses the locked model's risks by up to "
            f"{miss:.2g}. {_instead(run, locked)}"
        )
    return document


def _arithmetic(locked: Locked, name: str) -> tuple[list[Member], Blend | None]:
    if locked.reads_images([name]):
        raise NoFormula("it reads images")
    decision, read = locked.recipe.decisions[name], locked.read([name])
    places, stored = {at: place for place, at in enumerate(read)}, locked.recipe.members
    members = [
        Member.of(locked.plain(own).renumbered(places), own, stored[own].model, link, share)
        for (own, link), share in zip(decision.members.items(), decision.shares, strict=True)
    ]
    members = [without_extremes(each, locked, read) for each in members]
    last = decision.blend
    return members, Blend(scale=decision.scale, calibration=plain_link(last)) if last else None


def _instead(run: Run, locked: Locked) -> str:
    for name in filter(locked.recipe.decisions.__contains__, run.leaderboard["pipeline"]):
        try:
            _arithmetic(locked, name)
        except (NoFormula, InputError):
            continue
        return f"The best that can be is --pipeline {name}."
    return "Nor can any other that this run locked. --models logistic with the default steps can."


def describe(run: Run, locked: Locked, name: str) -> Description:
    """For any model of a table. Everything in it has met the disclosure rule."""
    manifest, recipe, audit = run.manifest, locked.recipe, run.manifest["audit"]
    read, settings = locked.read([name]), manifest["settings"]
    used = [at for at in locked.used([name]) if at in read]
    importance = dict(zip(used, importances(locked, name, used).tolist(), strict=True))
    harmless = {fold(code) for _, code in settings.get("missing") or ()} | common_labels(locked)
    others = [at for at in used if not is_tick_box(locked, at)]
    return Description(
        title=settings["title"] or settings["data"],
        pipeline=name,
        date=manifest["date"],
        simulated=run.is_simulated,
        outcome=Outcome(
            column=recipe.outcome,
            words=run.dictionary.event,
            event_values=audit["event_values"],
            other_values=audit["other_values"],
            gaps=[code for code in recipe.outcome_gaps if names_nobody(code) or code in harmless],
        ),
        threshold=recipe.decisions[name].threshold,
        performance=performance_of(run, locked, name),
        inputs=[described_input(locked, at, importance.get(at), harmless) for at in read],
        gaps=_shared_rule(locked, used).moved(used, read),
        gaps_beside_ticks=_shared_rule(locked, others).moved(others, read),
        most_unknown=MOST_UNKNOWN,
    )


def _shared_rule(locked: Locked, columns: list[int]) -> GapRule:
    rule, rows = locked.gap_rule(columns), locked.patients
    gaps = np.isnan(rows.X[:, columns])
    holders = (rows.person[gaps[:, panel].all(axis=1)] for panel in rule.panels)
    pairs = zip(rule.panels, map(patients_in, holders), strict=True)
    return rule.model_copy(update={"panels": [p for p, count in pairs if count >= SMALLEST_CELL]})
