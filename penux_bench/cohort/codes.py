"""Numbers that name something, such as a diagnosis, and so have no order."""

import re

import numpy as np

from penux_bench.cohort.identifiers import name_words
from penux_bench.cohort.labels import spellings
from penux_bench.cohort.limits import MOST_LEVELS
from penux_bench.cohort.spelling import counted, is_unmeasured
from penux_bench.cohort.table import Table
from penux_bench.cohort.variables import Variable, read_variable

_WHICH = (
    r"(primary|prim|secondary|sec|main|principal|other|first|second|third|admission|admitting|admit"
    r"|discharge|final|underlying|code|cd|cm|\d+)"
)
_SYSTEM = r"(icd|icdo|cpt|drg|msdrg|opcs|hcpcs|snomed|diag|diagnosis|dx|procedure|proc)"
_CLINICAL = re.compile(rf"{_WHICH}*{_SYSTEM}({_WHICH}|{_SYSTEM})*")
_CODE = re.compile(r"[A-Z]?\d+(\.\d{1,2})?")
_LETTERED = re.compile(r"[A-Z]\d{2,4}(\.\d{1,2})?")
_MOST_LOOKUP_CODES = 50
_FEWEST_ROWS_PER_LOOKUP_CODE = 4
"""Beyond these two, an `_id` may be a patient key, which is not judged here."""


def as_codes(table: Table, variable: Variable, missing_codes: tuple[str, ...]) -> Variable:
    """A numeric variable as categories if it holds codes, and otherwise as it is."""
    if variable.kind != "number" or len(variable.distinct) < 3 or not _holds_codes(table, variable):
        return variable
    codes = read_variable(table, variable.name, "category", missing_codes)
    codes.remarks.append("codes, read as categories (or say --numeric)")
    return _commonest(codes)


def _holds_codes(table: Table, variable: Variable) -> bool:
    words = name_words(variable.name)
    clinical = bool(_CLINICAL.fullmatch("".join(words)))
    few = min(_MOST_LOOKUP_CODES, len(variable.present) / _FEWEST_ROWS_PER_LOOKUP_CODE)
    lookup = words[-1:] in (["id"], ["code"], ["cd"]) and len(variable.distinct) <= few
    if not (clinical or lookup or variable.words):
        return False
    labels = [
        name for name in spellings(table.columns[variable.name]).names if not is_unmeasured(name)
    ]
    if clinical or lookup:
        return bool(np.mean([bool(_CODE.fullmatch(label)) for label in labels]) > 0.8)
    # Whatever the header: ICD-9's V57 and E888 stand among codes that are bare numbers.
    lettered = sum(bool(_LETTERED.fullmatch(label)) for label in labels)
    repeats = len(labels) < len(variable.values) / 2 and variable.distinct[-1] < 100_000
    return lettered > 1 and repeats and all(map(_CODE.fullmatch, labels))


def _commonest(codes: Variable) -> Variable:
    """A registry has more diagnoses than a model can take, and most of them are very rare."""
    levels = codes.levels or []
    if len(levels) <= MOST_LEVELS:
        return codes
    counts = np.bincount(codes.present.astype(int))
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    values = np.where(np.isin(codes.values, kept), kept.searchsorted(codes.values), np.nan)
    remark = f"the {counted(len(levels) - MOST_LEVELS, 'rarest code')} read as missing"
    return Variable(
        codes.name, "category", values, [levels[at] for at in kept], [*codes.remarks, remark]
    )
