"""Read one validation cohort: its outcome, its patients, and those to leave out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import BaseModel

from penux_bench.apply.export.exported import Exported
from penux_bench.apply.intake.mapping import Mapping
from penux_bench.apply.intake.new_labels import stop_at_new_labels
from penux_bench.apply.intake.reading import encode
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.completion import Completion, blank, why_blank
from penux_bench.apply.validation.companions import read_companions
from penux_bench.apply.validation.keys import same_patients
from penux_bench.apply.validation.lookalike import stop_at_development
from penux_bench.apply.validation.overlap import (
    find_overlap,
    known_keys,
    no_overlap,
    with_known_images,
)
from penux_bench.data.audit.identifiers import identifier_kind
from penux_bench.data.audit.patients import find_group, key_codes, patient_keys
from penux_bench.data.audit.possible_keys import possible_patients
from penux_bench.data.cells.labels import read_labels
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import read_variable
from penux_bench.data.cohort import Cohort
from penux_bench.data.outcome import code_outcome
from penux_bench.errors import InputError
from penux_bench.phrases import counted
from penux_bench.settings.cohort import Name, Texts
from penux_bench.stats.breakdowns import MISSING
from penux_bench.stats.small_groups import SMALLEST_GROUP

KEYS_HINT = " If another hospital issued these keys and they only coincide, use --unrelated-keys."
UNLINKED = (
    "No patient key links it to development, so only copied rows could be found. "
    "Another admission of a development patient would make its figures too good."
)


class Choices(BaseModel):
    """What the user says about the new cohorts. Anything unsaid is as in development."""

    outcome: Name = None
    positive: Texts = ()
    group: Name = None
    site: Name = None
    accept_shift: Texts = ()
    unrelated_keys: bool = False
    same_keys: bool = False

    def keys_match(self, locked: Locked, old: Cohort, new: Cohort, names: tuple[str, str]) -> bool:
        if self.unrelated_keys or self.same_keys:
            return self.same_keys
        return same_patients(locked, old, new, names)


@dataclass(frozen=True)
class Admitted:
    """A file's new patients, and the account of its other rows."""

    name: str
    rows: Cohort
    counts: dict[str, int]
    unknown: dict[str, dict[str, int]]
    """The `unseen` and the `impossible` cells, by column."""
    mapping: Mapping
    notes: list[str]
    lacks_key: bool
    """Development had a patient key, and this file has none."""


def read_cohort(
    name: str, table: Table, locked: Locked, mapping: Mapping, choices: Choices
) -> Admitted:
    recipe, development = locked.recipe, locked.development
    group = _key_column(table, locked, choices)
    keys = patient_keys(table, group) if group else pd.Series(np.nan, range(table.rows), "str")
    key = recipe.hashed(keys)
    known = known_keys(development, key) & (not choices.unrelated_keys)
    nobody_new = (
        f"All {counted(keys.nunique(), 'patient')} of {name} were in the development cohort, "
        f"going by {group!r}, so it cannot validate these models.{KEYS_HINT}"
    )
    try:
        new, y = encode(table, locked, locked.names, mapping), _outcome(table, locked, choices)
    except InputError as error:
        # There is no point in mapping the columns if no patient is new.
        if known.all():
            raise InputError(nobody_new) from None
        also = f" Also, {known.mean():.0%} of its rows have the key of a development patient."
        raise InputError(f"{name}: {error}{also * bool(known.any())}") from None
    stop_at_new_labels(locked, new, locked.used(locked.names), choices.accept_shift, name)
    # The outcome is compared too, and a gap in it matches nothing.
    coded = np.nan_to_num(y, nan=-1).astype(np.int64)
    rows = replace(new.cohort, y=coded, patient=key_codes(keys), key=key)
    keys_match = choices.keys_match(locked, development, rows, ("development", name))
    if keys_match and known.all():
        raise InputError(nobody_new)
    if isinstance(locked, Exported):
        stop_at_development(locked, rows.take(coded >= 0), name)
        overlap = no_overlap(rows)
    else:
        overlap = find_overlap(development, rows, new.read, keys_match)
    if images := locked.images.shown_in(table) if recipe.imaging else []:
        overlap = with_known_images(overlap, locked, rows, images)
    fresh = ~overlap.by_key & ~overlap.by_values
    labelled = fresh & (coded >= 0)
    kept = labelled & ~blank(locked, rows, locked.names)
    counts = {
        "rows_in_table": table.rows,
        "known_by_key": int(overlap.by_key.sum()),
        "known_by_values": int(overlap.by_values.sum()),
        "without_outcome": int((fresh & ~labelled).sum()),
        "without_predictors": int((labelled & ~kept).sum()),
    }
    notes = _left_out(counts, group, "an image or a row" if images else "a row", why_blank(locked))
    if unread := sum(bool(image.problem) for image in images):
        notes.append(
            f"No image was found to compare with development's in {counted(unread, 'row')}."
        )
    if not fresh.any():
        raise InputError(
            f"Every row of {name} belongs to a patient in the development cohort, so it cannot "
            f"validate these models. {' '.join(notes)}"
        )
    every_row = replace(
        rows, patient=overlap.patient, linked=_people(table, group, overlap.patient, development)
    )
    rows = every_row.take(kept)
    if len(np.unique(rows.patient)) < SMALLEST_GROUP or not np.ptp(rows.y):
        raise InputError(
            f"{name} leaves {counted(len(rows), 'row')} with {counted(int(rows.y.sum()), 'event')}."
            f" Validation needs at least {SMALLEST_GROUP} new patients, with and without the "
            f"event. {' '.join(notes)}".strip()
        )
    if known.any() and not keys_match:
        notes.append(
            f"In {counted(int(known.sum()), 'row')}, {group!r} is also a development patient's, "
            "but the rows differ where one patient's admissions agree, so they are other patients."
        )
    lacks_key = locked.has_patients and bool(recipe.group) and not group
    if locked.has_patients and not lacks_key and not (keys_match and group and recipe.group):
        notes.append(UNLINKED)
    site = table.find(choices.site, "--site") if choices.site else table.lookup(recipe.site or "")
    roles = {"site": read_labels(table.columns[site]).texts(MISSING)} if site else {}
    outcome = choices.outcome or recipe.outcome
    scores, subgroups, more = read_companions(table, recipe, mapping, outcome)
    notes += [*new.notes, *Completion(locked, locked.recipe.recommended).notes(rows), *more]
    rows = replace(every_row, roles=roles, scores=scores, subgroups=subgroups).take(kept)
    unknown = {"unseen": new.unseen, "impossible": new.impossible}
    return Admitted(name, rows, counts, unknown, mapping, notes, lacks_key)


def _people(table: Table, key: str | None, patient: np.ndarray, development: Cohort) -> np.ndarray:
    """With no key, a patient may have up to twice the rows of development's most frequent one."""
    most = np.bincount(development.person).max()
    variables = (read_variable(table, name) for name in table.columns if name != key)
    return possible_patients(variables, patient, most_rows=0 if key else 2 * most)


def _key_column(table: Table, locked: Locked, choices: Choices) -> str | None:
    if choices.group:
        return table.find(choices.group, "--group")
    recipe = locked.recipe
    if recipe.group and (found := table.lookup(recipe.group)):
        return found
    taken = [recipe.outcome, choices.outcome, recipe.site, choices.site]
    taken += recipe.inputs
    spare = table.columns.keys() - {table.lookup(name) for name in taken if name}
    kinds = {n: identifier_kind(read_variable(table, n)) for n in table.columns if n in spare}
    # A doubtful code, such as a surgeon's, counts as dropped: only --group makes it the key.
    return find_group(table, {name: kind for name, kind in kinds.items() if kind}, spare)


def _outcome(table: Table, locked: Locked, choices: Choices) -> np.ndarray:
    recipe = locked.recipe
    name = table.find(choices.outcome or recipe.outcome, "--outcome")
    if choices.positive:
        gaps = set(recipe.outcome_gaps) - set(map(fold, choices.positive))
        return code_outcome(table, name, choices.positive, missing_codes=gaps).y
    return code_outcome(
        table,
        name,
        recipe.event_values,
        other_values=recipe.other_values,
        missing_codes=recipe.outcome_gaps,
    ).y


def _left_out(counts: dict[str, int], group: str | None, copied: str, empty: str) -> list[str]:
    reasons = {
        "known_by_key": f"of patients who were in development, going by {group!r}.{KEYS_HINT}",
        "known_by_values": f"of patients with {copied} that is a copy of one in development.",
        "without_outcome": "with no outcome.",
        "without_predictors": f"with {empty}.",
    }
    return [
        f"Left out {counted(counts[key], 'row')} {why}"
        for key, why in reasons.items()
        if counts[key]
    ]
