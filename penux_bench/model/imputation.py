"""The first learned step: fill the gaps and settle each category's levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.plugin_api.steps import Imputer

MOST_LEVELS = 50


def rows_to_learn_from(
    cohort: Cohort, rows: np.ndarray, columns: np.ndarray, imputer: Imputer
) -> np.ndarray:
    """Beside other imputers, complete cases thin the training rows alone, so that every pipeline
    is still scored on the same patients."""
    if not imputer.complete_cases:
        return rows
    recorded = np.intersect1d(columns, cohort.derived_by(None))
    return rows[~np.isnan(cohort.X[np.ix_(rows, recorded)]).any(axis=1)]


@dataclass(frozen=True)
class Levels:
    """One categorical column's levels in the training rows, commonest first. A gap is -1."""

    seen: np.ndarray

    @classmethod
    def learn(cls, values: np.ndarray) -> "Levels":
        levels, counts = np.unique(np.nan_to_num(values, nan=-1).astype(int), return_counts=True)
        return cls(levels[np.argsort(-counts, kind="stable")])

    @property
    def count(self) -> int:
        return min(len(self.seen), MOST_LEVELS)

    def code(self, values: np.ndarray) -> np.ndarray:
        """The rarest levels share a code. A level that training lacks is none of the others:
        it lies midway between two, and has no 0/1 column among more."""
        levels = np.nan_to_num(values, nan=-1).astype(int)
        unseen = 0.5 if self.count == 2 else -1.0
        lookup = np.full(max(levels.max(initial=0), self.seen.max()) + 2, unseen)
        lookup[self.seen] = np.minimum(np.arange(len(self.seen)), MOST_LEVELS - 1)
        return lookup[levels]


@dataclass(frozen=True)
class Imputation:
    """Gives a table with no gaps: numbers, then missing indicators, then category codes."""

    numeric: np.ndarray
    filler: Any
    flagged: np.ndarray
    levels: dict[int, Levels]

    @classmethod
    def learn(
        cls,
        X: np.ndarray,
        columns: np.ndarray,
        categorical: np.ndarray,
        imputer: Imputer,
        seed: int,
    ) -> "Imputation":
        gaps = np.isnan(X).sum(axis=0)
        numeric = columns[~categorical[columns] & (gaps[columns] < len(X))]
        flagged = numeric[gaps[numeric] > 0] if imputer.indicators else numeric[:0]
        filler = imputer.build(seed).fit(X.take(numeric, axis=1)) if len(numeric) else None
        levels = {int(j): Levels.learn(X[:, j]) for j in columns[categorical[columns]]}
        return cls(numeric, filler, flagged, levels)

    @property
    def source(self) -> np.ndarray:
        """The cohort column behind each column of the result."""
        return np.concatenate([self.numeric, self.flagged, np.array(list(self.levels), int)])

    @property
    def level_counts(self) -> np.ndarray:
        """For each column of the result: 0 for a number, else how many codes it has."""
        counts = [levels.count for levels in self.levels.values()]
        return np.array([0] * len(self.numeric) + [2] * len(self.flagged) + counts, int)

    def apply(self, X: np.ndarray) -> np.ndarray:
        numbers = X.take(self.numeric, axis=1)
        if np.isnan(numbers).any():
            numbers = np.asarray(self.filler.transform(numbers))
        codes = [levels.code(X[:, j]) for j, levels in self.levels.items()]
        return np.column_stack([numbers, np.isnan(X[:, self.flagged]), *codes])
