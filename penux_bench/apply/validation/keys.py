"""Whether equal keys in two tables are one patient, or two hospitals that both count from 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.apply.locked.models import Locked
from penux_bench.data.cohort import NO_KEY, Cohort
from penux_bench.errors import InputError
from penux_bench.phrases import counted

FEW_PATIENTS = 5
FEW_SHARE = 0.1
MOST_PAIRS = 2000
MOST_COLUMNS = 200
NEIGHBOURS = 5
AGREEING = 0.5
LASTING = 0.8
"""Agreement from which a column, such as sex or age, is taken to last between admissions."""


@dataclass(frozen=True)
class Agreement:
    """By column: 1 where paired rows are equal, 0 where they differ as strangers' do."""

    value: np.ndarray
    margin: np.ndarray

    @classmethod
    def of(cls, left: np.ndarray, right: np.ndarray, categorical: np.ndarray) -> "Agreement":
        """Chance is each row beside its partner's neighbours, so that what merely rises with a
        serial number, such as the year, does not count."""
        step = len(left) // MOST_PAIRS + 1
        both = np.vstack([left[::step], right[::step]])
        left, right = np.split(pd.DataFrame(both).rank(pct=True).to_numpy(), 2)

        def apart(shift: int) -> pd.DataFrame:
            distance = np.abs(left - np.roll(right, shift, axis=0))
            return pd.DataFrame(np.where(categorical, np.sign(distance), distance))

        shifts = [s for s in range(-NEIGHBOURS, NEIGHBOURS + 1) if s % len(left)]
        paired, strangers = apart(0), pd.concat(map(apart, shifts or [0]))
        chance = strangers.mean().where(lambda mean: mean > 0)
        surprise = 1.5 + np.sqrt(2 * np.log(left.shape[1] + 1))
        margin = surprise * strangers.std() / np.sqrt(paired.count()) / chance
        return cls((1 - paired.mean() / chance).to_numpy(), margin.to_numpy())

    @property
    def shown(self) -> np.ndarray:
        """The agreement where it is beyond chance, else 0."""
        return np.where(self.value > self.margin, self.value, 0)


def _first_rows(rows: Cohort) -> pd.Series:
    places = pd.Series(np.arange(len(rows)), rows.key)
    return places[~places.index.duplicated() & (places.index != NO_KEY)]


def _between_admissions(locked: Locked, columns: list[int]) -> np.ndarray:
    """How well each column agrees within development's own patients."""
    rows = locked.development
    first = _first_rows(rows).reindex(rows.key).to_numpy()
    later = np.flatnonzero(first < np.arange(len(rows)))
    if not len(later):
        return np.zeros(len(columns))
    sides = (rows.X[side][:, columns] for side in (first[later].astype(int), later))
    return Agreement.of(next(sides), next(sides), locked.categorical[columns]).shown


def same_patients(locked: Locked, old: Cohort, new: Cohort, names: tuple[str, str]) -> bool:
    """Stops where the rows leave it open and the answer would matter. `names` are the tables'."""
    theirs, ours = _first_rows(old), _first_rows(new)
    shared = theirs.index[theirs.index.isin(ours.index)]
    columns = locked.offered(locked.names)[:MOST_COLUMNS]
    if not len(shared) or not columns:
        return True
    left, right = old.X[np.ix_(theirs[shared], columns)], new.X[np.ix_(ours[shared], columns)]
    found = Agreement.of(left, right, locked.categorical[columns])
    usual = _between_admissions(locked, columns)
    if found.shown.any():
        if found.shown.max() >= AGREEING * (usual.max() or 1):
            return True
    elif ((usual >= LASTING) & (found.value + found.margin < AGREEING)).any():
        return False
    # Taking a few strangers for readmissions costs a few rows, and can flatter nothing.
    if len(shared) <= max(FEW_PATIENTS, FEW_SHARE * len(ours)):
        return True
    raise InputError(
        f"{names[1]} shares {counted(len(shared), 'patient key')} with {names[0]}, but the rows "
        "with one key are not alike enough to be one patient's. If each table numbers its own "
        "patients, use --unrelated-keys. If they are the same patients, use --same-keys."
    )
