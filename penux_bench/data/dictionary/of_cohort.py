"""A development cohort's dictionaries, as its audit stores them."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from penux_bench.data.audit.report import ColumnReport, Dictionaries
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.data.dictionary.matching import Held, matched, shareable
from penux_bench.data.dictionary.reading import labels_within, read_dictionary
from penux_bench.data.roles import Declared
from penux_bench.settings.cohort import CohortSettings

SHOWN_ROLES = ("predictor", "outcome", "score", "other outcome", "site", "subtype")


def columns_in_use(reports: list[ColumnReport], subgroups: list[str]) -> list[str]:
    return [c["name"] for c in reports if c["role"] in SHOWN_ROLES or c["name"] in subgroups]


def _held(
    declared: Declared, used: set[str], rows: np.ndarray, patient: np.ndarray, name: str
) -> Held | None:
    if name not in used:
        return None
    variable = declared.variable(name)
    if variable.kind == "number":
        return Held(pd.Series(variable.values[rows]), patient)
    return Held(declared.labels(name).texts().iloc[rows], patient)


def own_labels(
    source: Path | pd.DataFrame, shipped: Path | None, encoding: str | None
) -> Dictionary:
    """Those that come with the cohort: a dataset's dictionary, or the labels inside a file."""
    if shipped:
        return Dictionary(entries=read_dictionary(Path(shipped)).entries)
    return labels_within(source, encoding) if isinstance(source, Path) else Dictionary()


def dictionaries(
    own: Dictionary,
    settings: CohortSettings,
    declared: Declared,
    reports: list[ColumnReport],
    rows: np.ndarray,
    patient: np.ndarray,
) -> Dictionaries:
    """`patient` is of the analysed `rows`."""
    used = set(columns_in_use(reports, declared.subgroups))
    in_use, found = partial(_held, declared, used, rows, patient), Dictionaries()
    if (within := shareable(own, in_use)).entries:
        found["within"] = within.stored()
    if settings.dictionary:
        written = read_dictionary(settings.dictionary)
        found["given"] = matched(written, declared.table.columns, in_use).stored()
    return found
