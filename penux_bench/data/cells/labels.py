"""A column as labels, with the spellings of one label brought together."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from penux_bench.data.cells.spelling import DASHES, GAPS, fold, number_label
from penux_bench.data.cells.table import Cells

EMPTY_LEVEL = "(empty)"
_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_BOOLEANS = {"true": "True", "false": "False"}


@dataclass(frozen=True)
class Labels:
    codes: np.ndarray
    """Each row's index in `names`, or -1 for a gap."""
    names: list[str]
    merged: int = 0
    """How many spellings were joined to another."""

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]

    def floats(self, by_label: np.ndarray | list[float]) -> np.ndarray:
        """One number for each label, as one for each row."""
        return np.append(by_label, np.nan)[self.codes]

    def texts(self, gap: str | None = None) -> pd.Series:
        return pd.Series(np.array([*self.names, gap], object)[self.codes], dtype="str")


def spellings(cells: Cells) -> Labels:
    """Each distinct spelling, in order of appearance."""
    if isinstance(cells, np.ndarray):
        codes, values = pd.factorize(cells)
        return Labels(codes, [number_label(value) for value in values.tolist()])
    encoded = cells.dictionary_encode()
    return Labels(encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist())


def read_labels(cells: Cells, gaps: Collection[str] = ()) -> Labels:
    """Labels in natural order, each under its commonest spelling. `gaps` are more folded gaps."""
    spelled = spellings(cells)
    keys = [fold(name) for name in spelled.names]
    if len(keys) > 1 and len(set(keys)) == 1 and len(keys[0]) == 2 and keys[0].isalpha():
        keys = spelled.names  # Genotypes such as AA, Aa and aa differ by case alone.
    # Beside a plus, a dash is a negative test.
    blank = GAPS.union(gaps, () if any("+" in key for key in keys) else DASHES)
    names: dict[str, str] = {}
    for at in np.argsort(-spelled.counts, kind="stable").tolist():
        key = keys[at]
        if key not in blank:
            is_number = _LEADING_NUMBER.fullmatch(key)
            names.setdefault(key, key if is_number else _BOOLEANS.get(key, spelled.names[at]))
    order = {key: index for index, key in enumerate(sorted(names, key=_natural))}
    codes = np.array([*(order.get(key, -1) for key in keys), -1])[spelled.codes]
    merged = sum(key in order and not _LEADING_NUMBER.fullmatch(key) for key in keys)
    merged -= sum(not _LEADING_NUMBER.fullmatch(key) for key in order)
    return Labels(codes, [names[key] for key in order], merged)


def _natural(key: str) -> tuple[float, str]:
    number = _LEADING_NUMBER.match(key)
    return float(number[0]) if number else np.inf, key
