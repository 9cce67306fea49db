"""Find a new cohort's patients who were already in development."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.apply.locked.models import Locked
from penux_bench.apply.validation.near_copies import unchanged_columns
from penux_bench.data.audit.patients import join_alike, join_copies, key_codes
from penux_bench.data.cohort import NO_KEY, Cohort, derived_by
from penux_bench.data.images import Image

DRAWS = 2000
NEAR_COPY_ROUNDS = 3
FEWEST_TELLING_COLUMNS = 20
MOST_DRAWN_CELLS = 4_000_000
LEAST_EXCESS = 3.0
"""In SDs of the number of twins that chance gives."""


@dataclass(frozen=True)
class Overlap:
    by_key: np.ndarray
    by_values: np.ndarray
    """Rows that are copies, or belong to a patient with one, and were not found by key."""
    patient: np.ndarray
    """Codes for the new rows, in which copies are one patient."""


def known_keys(development: Cohort, key: np.ndarray) -> np.ndarray:
    return pd.Series(key).isin(set(development.key) - {NO_KEY}).to_numpy()


def no_overlap(new: Cohort) -> Overlap:
    """With no development patients to compare, only copies among the new rows can be found."""
    nobody = np.zeros(len(new), bool)
    return Overlap(nobody, nobody, join_copies(new.patient, _rounded(new.X), np.zeros(len(new)))[0])


def find_overlap(development: Cohort, new: Cohort, columns: list[int], keys_match: bool) -> Overlap:
    """Rows are compared even where both have keys, since an export may have been re-keyed."""
    by_key = known_keys(development, new.key) & keys_match
    # A column that the new table left empty would hide every copy.
    columns = [at for at in columns if not np.isnan(new.X[:, at]).all()]
    if not columns:
        return Overlap(by_key, np.zeros(len(new), bool), new.patient)
    both, split = Cohort.joined([development, new]), len(development)
    X = _rounded(both.X[:, columns])
    # With no outcomes, only rows too distinctive for chance are joined.
    patient = join_copies(both.patient, X, np.zeros(len(X)))[0]
    is_new = np.arange(len(X)) >= split
    linked = np.isin(patient, np.intersect1d(patient[:split], patient[split:]))
    linked[split:] |= by_key
    linked[:split] |= known_keys(new.take(by_key), development.key)
    linked |= _twins(X, both.y, is_new, ~linked)
    # A development patient with one row found may have another that was changed.
    cell = _cells(X)
    free = np.where(is_new, ~linked, ~np.isin(cell, cell[linked & is_new]))
    for _ in range(NEAR_COPY_ROUNDS):
        kept = unchanged_columns(X, free & ~is_new, free & is_new)
        if kept is None or not (found := _twins(X[:, kept], both.y, is_new, free)).any():
            break
        linked, free = linked | found, free & ~found
    copied = np.isin(patient[split:], patient[split:][linked[split:]])
    return Overlap(by_key, copied & ~by_key, pd.factorize(patient[split:])[0])


def with_known_images(
    overlap: Overlap, locked: Locked, new: Cohort, images: list[Image]
) -> Overlap:
    """An image is known by its pixels, by its file, or by all that is derived from it."""
    contents = [image.content for image in images]
    known = np.isin(contents, locked.images.stored.contents)
    known |= np.isin([image.file_hash for image in images], locked.images.stored.contents)
    for name in locked.images.stored.options:
        before, now = (
            _rounded(r.X[:, derived_by(locked.recipe.columns, name)])
            for r in (locked.development, new)
        )
        if before.shape[1] >= FEWEST_TELLING_COLUMNS and not np.isnan(now).all():
            seen = {row.tobytes() for row in before}
            known |= [row.tobytes() in seen for row in now]
    patient = join_alike(overlap.patient, contents)
    copied = np.isin(patient, patient[known | overlap.by_values | overlap.by_key])
    return Overlap(overlap.by_key, copied & ~overlap.by_key, patient)


def _rounded(X: np.ndarray) -> np.ndarray:
    """Saving a table again can change the last digits, and the bits of a NaN."""
    with np.errstate(over="ignore"):
        return np.where(np.isnan(X), np.nan, X.astype(np.float32) + 0.0).astype(float)


def _cells(X: np.ndarray) -> np.ndarray:
    return key_codes(pd.Series([row.tobytes() for row in X], dtype=object))


def _twins(X: np.ndarray, y: np.ndarray, is_new: np.ndarray, among: np.ndarray) -> np.ndarray:
    found = np.zeros(len(X), bool)
    found[among] = _excess_twins(_cells(np.column_stack([X, y])[among]), is_new[among])
    return found


def _excess_twins(cell: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    """In a coarse table different patients share rows, so the twins are counted against chance.

    Chance is the pooled rows dealt at random to the two cohorts. Copies pair off better than
    any deal does; a cohort from another population pairs off worse. If there are too many,
    new rows are paired off with the development rows that they could be, and both are marked.
    """
    total = np.bincount(cell)
    new = np.bincount(cell[is_new], minlength=len(total))
    shared, pairs = total > 1, np.minimum(new, total - new)
    if not pairs.any():
        return np.zeros(len(cell), bool)
    draws = int(np.clip(MOST_DRAWN_CELLS // shared.sum(), 50, DRAWS))
    urn = np.append(total[shared], np.count_nonzero(total == 1))
    dealt = np.random.default_rng(0).multivariate_hypergeometric(urn, is_new.sum(), draws)[:, :-1]
    chance = np.minimum(dealt, total[shared] - dealt).sum(axis=1)
    # Two tables that agree row for row are one table, however few its kinds of row.
    same = len(total) > 1 and (2 * new == total).all()
    if not same and pairs.sum() <= max(chance.max(), chance.mean() + LEAST_EXCESS * chance.std()):
        return np.zeros(len(cell), bool)
    turn = pd.Series(cell).groupby([cell, is_new]).cumcount().to_numpy()
    return turn < pairs[cell]
