"""Whether two runs studied the same patients. Only yes or no leaves this module."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from penux_bench.apply.validation.overlap import find_overlap
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cohort import NO_KEY, Cohort, Column
from penux_bench.errors import InputError
from penux_bench.results.recipe import RECIPE, ROWS, Recipe, read_rows
from penux_bench.results.run import Run

PROBES = 200
BEST_MATCHES = 10
LEAST_SHARE = BEST_MATCHES / PROBES
"""Of the smaller cohort. Fewer shared patients hardly tie two results together."""
FEWEST_COLUMNS = 3
COMMONEST_VALUE = 0.1
"""A value that is in a larger share of the rows says little about who a row is."""
PROBES_AT_ONCE = 50

Pairs = list[tuple[int, int]]


def same_summaries(one: Run, other: Run) -> bool:
    """The same rows, as far as the shareable files can show, whatever the columns are called."""
    if one.manifest["data_hash"] == other.manifest["data_hash"]:
        return True
    sources = [run.manifest["dataset"] and run.manifest["settings"]["data"] for run in (one, other)]
    options = [run.manifest["settings"].get("dataset_options") for run in (one, other)]
    if sources[0] and sources[0] == sources[1] and options[0] == options[1]:
        return True
    first, second = _summaries(one), _summaries(other)
    return len(first & second) >= max(FEWEST_COLUMNS, min(len(first), len(second)) / 2)


def _summaries(run: Run) -> set[bytes]:
    if (table := run.tables.get("baseline")) is None:
        return set()
    columns = ["all", "all_rows", "all_sd", "all_q1", "all_q3"]
    values = np.column_stack([table[name].to_numpy(float, na_value=np.nan) for name in columns])
    spread = (values[:, 2] > 0) | (values[:, 4] > values[:, 3])
    return {row.tobytes() for row in np.nan_to_num(values[spread]).astype(np.float32)}


def _as_values(codes: np.ndarray, column: Column) -> np.ndarray:
    """Another run may number the same categories otherwise, or read them as numbers."""
    if column.levels is None:
        return codes
    values = pd.to_numeric(pd.Series(column.levels), errors="coerce").to_numpy(float)
    words = [zlib.crc32(fold(level).encode(errors="replace")) for level in column.levels]
    values = np.append(np.where(np.isnan(values), words, values), np.nan)
    return values[np.nan_to_num(codes, nan=-1).astype(int)]


class Rows:
    """A run's predictors, from its private folder."""

    def __init__(self, X: np.ndarray, names: list[str]) -> None:
        self.X, self.names = X, names

    @classmethod
    def of(cls, run: Run) -> "Rows | None":
        with suppress(InputError, OSError, ValueError, LookupError), np.errstate(over="ignore"):
            recipe = Recipe.model_validate_json((run.path / RECIPE).read_bytes())
            cohort = read_rows(run.read(ROWS), recipe)
            X = np.column_stack(list(map(_as_values, cohort.X.T, cohort.columns)))
            return cls(X.astype(np.float32), [fold(column.name) for column in cohort.columns])
        return None

    def probes(self) -> "Rows":
        return Rows(self.X[np.random.default_rng(0).permutation(len(self.X))[:PROBES]], self.names)

    @cached_property
    def _index(self) -> tuple[pd.Index, csr_array]:
        """The distinct values, and for each the rows that hold it, weighted by its rarity."""
        values = pd.Index(pd.unique(self.X[np.isfinite(self.X)]))
        holds = _holdings(self.X, values)
        share = holds.sum(axis=0) / len(self.X)
        weighted = csr_array((holds * np.where(share > COMMONEST_VALUE, 0, -np.log(share))).T)
        weighted.eliminate_zeros()
        return values, weighted

    def alignments(self, probes: "Rows") -> Iterator[Pairs]:
        """Ways to pair the probes' columns with these, under which some probes are rows of ours."""
        place = {name: at for at, name in enumerate(self.names)}
        by_name = [(at, place[name]) for at, name in enumerate(probes.names) if name in place]
        narrower = min(len(self.names), len(probes.names))
        if len(by_name) >= max(narrower / 2, min(FEWEST_COLUMNS, narrower)):
            yield by_name
        if len(by_value := self._by_value(probes.X)) >= FEWEST_COLUMNS:
            yield by_value

    def _by_value(self, probes: np.ndarray) -> Pairs:
        """Match rows by the rare values that they share, then see in which columns those lie."""
        values, weighted = self._index
        holds, best, scores = _holdings(probes, values), [], []
        for start in range(0, len(probes), PROBES_AT_ONCE):
            alike = (holds[start : start + PROBES_AT_ONCE] @ weighted).toarray()
            best += alike.argmax(axis=1).tolist()
            scores += alike.max(axis=1).tolist()
        top = np.argsort(scores)[-BEST_MATCHES:]
        theirs, ours = probes[top], self.X[np.array(best)[top]]
        pairs: dict[int, int] = {}
        for at, column in enumerate(theirs.T):
            agreeing = (ours == column[:, None]).sum(axis=0)
            match = int(agreeing.argmax())
            varied = len(set(column[column == ours[:, match]])) >= 3
            if varied and agreeing[match] >= len(top) - 1:
                pairs.setdefault(match, at)
        return [(at, match) for match, at in pairs.items()]

    def holds_part_of(self, other: "Rows", pairs: Pairs) -> bool:
        """By the test that keeps development's patients out of a validation."""
        theirs, ours = np.array(pairs).T
        cohorts = _cohort(self.X[:, ours]), _cohort(other.X[:, theirs])
        found = find_overlap(*cohorts, list(range(len(pairs))), keys_match=False).by_values
        return bool(found.sum() >= LEAST_SHARE * min(len(self.X), len(other.X)))


def _holdings(X: np.ndarray, values: pd.Index) -> csr_array:
    """Rows by `values`: 1 where the row has that value in any column."""
    at = values.get_indexer(X.ravel()).reshape(X.shape)
    rows, columns = np.nonzero(at >= 0)
    shape = (len(X), len(values))
    return csr_array((np.ones(len(rows), np.float32), (rows, at[rows, columns])), shape).sign()


def _cohort(X: np.ndarray) -> Cohort:
    """With no outcome, since the same patients may have been studied for another."""
    rows, columns = np.arange(len(X)), tuple(Column(str(at)) for at in range(X.shape[1]))
    keys = np.full(len(X), NO_KEY, object)
    return Cohort(X.astype(float), columns, np.zeros(len(X), int), rows, rows, keys)
