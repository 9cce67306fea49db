"""Which rows belong together: those of one patient, and copies of one row."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from penux_bench.data.audit.identifiers import Identifier
from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.spelling import GAPS, NOT_MEASURED, fold
from penux_bench.data.cells.table import Table
from penux_bench.errors import InputError
from penux_bench.phrases import listing

_MOST_ROWS_PER_UNNAMED_KEY = 10
"""A code shared by more rows than this, on average, is a ward or a surgeon."""
_CHANCE_OF_A_TWIN = 1e-3


class KeyInDoubt(InputError):
    """A column may be the patient key. A caller that has no predictors words its own way out."""

    def __init__(self, doubt: str) -> None:
        super().__init__(doubt)
        self.doubt = doubt

    def __str__(self) -> str:
        return (
            f"{self.doubt} If not, leave it out with --drop, or use it as a predictor with --keep."
        )


class KeysDisagree(KeyInDoubt):
    def __str__(self) -> str:
        return self.doubt


def patient_keys(table: Table, name: str, missing_codes: Collection[str] = ()) -> pd.Series:
    """Keys as text without padding, case or leading zeros; a gap is NaN."""
    labels = spellings(table.columns[name])
    blank = GAPS.union(NOT_MEASURED, missing_codes)
    keys = [None if key in blank else key for key in map(fold, labels.names)]
    return pd.Series(np.array([*keys, None], object)[labels.codes], dtype="str")


def key_codes(keys: pd.Series) -> np.ndarray:
    """Codes in order of appearance. A row with no key is a patient of its own."""
    codes = pd.factorize(keys)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def find_group(
    table: Table, identifiers: dict[str, Identifier], dropped: Collection[str]
) -> str | None:
    """The column that tells patients apart, when `--group` names none.

    Dropping a patient key does not undo the grouping; dropping a doubtful code settles the doubt.
    """
    for kind in (Identifier.PATIENT, Identifier.NAME, Identifier.RECORD):
        names = [name for name, found in identifiers.items() if found is kind]
        codes = {name: key_codes(patient_keys(table, name)) for name in names}
        repeated = [name for name in names if codes[name].max() + 1 < table.rows]
        repeated = [name for name in repeated if name not in dropped] or repeated
        if any((codes[name] != codes[repeated[0]]).any() for name in repeated):
            raise KeysDisagree(
                f"{listing(repeated)} each look like a patient key, but they group the rows "
                "differently. Name the right one with --group."
            )
        if repeated or (names and kind is Identifier.PATIENT):
            return (repeated or names)[0]
    for name, kind in identifiers.items():
        if kind is Identifier.CODE and name not in dropped:
            keys = patient_keys(table, name).dropna()
            if len(keys) / _MOST_ROWS_PER_UNNAMED_KEY <= keys.nunique() < len(keys):
                raise KeyInDoubt(
                    f"{name!r} looks like a key, and its {keys.nunique():,} values repeat over "
                    f"{len(keys):,} rows. If it identifies patients, use --group {name!r}."
                )
    return None


def join_copies(patient: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, int]:
    """Patient codes in which copied rows share a code, and the number of rows that are copies."""
    if not X.shape[1]:
        return patient, 0
    first_seen: dict[bytes, int] = {}
    original = np.array([first_seen.setdefault(row.tobytes(), at) for at, row in enumerate(X)])
    sizes = np.bincount(original)
    repeated = np.flatnonzero(sizes > 1)
    if not len(repeated):
        return patient, 0
    copied = _too_alike_for_chance(X, repeated, sizes[repeated])
    if _outcomes_were_copied(np.bincount(original, y)[repeated], sizes[repeated], y):
        copied |= sizes[repeated] <= max(12, len(y) / 50)
    copies = np.flatnonzero(np.isin(original, repeated[copied]) & (original != np.arange(len(y))))
    return _linked(patient, patient[copies], patient[original[copies]]), len(copies)


def join_alike(patient: np.ndarray, keys: list[str]) -> np.ndarray:
    """Patient codes in which rows with one key share a code."""
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return _linked(patient, patient, patient[first[kind]])


def _too_alike_for_chance(X: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Whether no two rows should match like this, were the columns independent."""
    log_chance = np.full(len(rows), 2 * np.log(len(X)))
    for column in X.T[:: X.shape[1] // 500 + 1]:
        ordered, values = np.sort(column), column[rows]
        others = ordered.searchsorted(values, "right") - ordered.searchsorted(values) - sizes
        # Gaps, and zeros that stand for them, come in whole panels, so they are no evidence.
        telling = ~np.isnan(values) & (values != 0)
        log_chance += np.where(telling, np.log((others + 0.5) / len(X)), 0)
    return log_chance < np.log(_CHANCE_OF_A_TWIN)


def _outcomes_were_copied(events: np.ndarray, sizes: np.ndarray, y: np.ndarray) -> bool:
    """In a coarse table, chance twins seldom share the rarer outcome, and copies always do."""
    rarer = events if y.mean() <= 0.5 else sizes - events
    alike = np.count_nonzero(rarer == sizes)
    return bool(alike >= max(8, 0.7 * np.count_nonzero(rarer)))


def _linked(patient: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Codes in which each pair of `left` and `right` is one patient."""
    root = np.arange(patient.max() + 1)
    while (root[left] != root[right]).any():
        low, high = np.minimum(root[left], root[right]), np.maximum(root[left], root[right])
        np.minimum.at(root, high, low)
        while (root[root] != root).any():
            root = root[root]
    return pd.factorize(root[patient])[0]
