"""How many patients hold each label and each word of a table, whatever its columns mean."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from penux_bench.data.audit.patients import join_alike, key_codes, patient_keys
from penux_bench.data.audit.possible_keys import possible_patients
from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.spelling import fold, names_nobody
from penux_bench.data.cells.table import Cells, Table
from penux_bench.data.roles import Declared
from penux_bench.stats.small_groups import SMALLEST_CELL

WITHHELD = "(rare label)"
WORD = re.compile(r"[^\W_]+")
# Folding may respell these, so their cells are always looked at.
NOT_ASCII = r"|[^\x00-\x7f]"


@dataclass(frozen=True)
class Census:
    table: Table
    patient: np.ndarray
    """One code for each of the table's rows, shared by those that may be one person's."""

    @classmethod
    def take(
        cls, declared: Declared, rows: np.ndarray, known: np.ndarray, likeliest: str | None
    ) -> "Census":
        """`known` has the patients of the analysed `rows`; the key places the other rows."""
        table, group = declared.table, declared.splitting.get("group")
        patient = known.max() + 1 + np.arange(table.rows)
        patient[rows] = known
        if group is not None:
            patient = join_alike(patient, key_codes(patient_keys(table, group)).tolist())
        variables = (declared.variable(name) for name in table.columns if name != group)
        return cls(table, possible_patients(variables, patient, likeliest))

    def shown(self, column: str, labels: Iterable[str]) -> list[str]:
        """These labels of one column, with one stand-in for all the rare ones."""
        holders = _holders(self.table.columns[column], self.patient, lambda key: [key])
        rare = _rare(holders)
        return list(dict.fromkeys(WITHHELD if fold(each) in rare else each for each in labels))

    def rare_words(self, texts: Iterable[str]) -> set[str]:
        """The words of these texts, folded, that stand in the cells of just a few patients."""
        wanted = {w for text in texts for w in WORD.findall(fold(text)) if not names_nobody(w)}
        holders: dict[str, set[int]] = {}
        for cells in self.table.columns.values() if wanted else ():
            if isinstance(cells, np.ndarray):
                continue
            # Most cells are measurements, and Arrow passes over them quickly.
            found = pc.match_substring_regex(cells, "|".join(wanted) + NOT_ASCII, ignore_case=True)
            rows = np.flatnonzero(found.fill_null(False).to_numpy(zero_copy_only=False))
            for word, who in _holders(cells.take(rows), self.patient[rows], WORD.findall).items():
                holders.setdefault(word, set()).update(who)
        return _rare(holders) & wanted


def _holders(
    cells: Cells, patient: np.ndarray, parts_of: Callable[[str], list[str]]
) -> dict[str, set[int]]:
    labels = spellings(cells)
    holders: dict[str, set[int]] = {}
    for code, who in pd.Series(patient).groupby(labels.codes).unique().items():
        for part in parts_of(fold(labels.names[code])) if code >= 0 else ():
            holders.setdefault(part, set()).update(who[:SMALLEST_CELL].tolist())
    return holders


def _rare(holders: dict[str, set[int]]) -> set[str]:
    return {
        key for key, who in holders.items() if len(who) < SMALLEST_CELL and not names_nobody(key)
    }
