"""Numbers that name something, such as a diagnosis, and so have no order."""

import re

import numpy as np

from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.limits import MOST_LEVELS
from penux_bench.data.cells.spelling import is_unmeasured, name_words
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import Variable, read_variable
from penux_bench.phrases import counted

_WHICH = (
    r"(primary|prim|secondary|sec|main|principal|other|first|second|third|admission|admitting|admit"
    r"|discharge|final|underlying|code|cd|cm)"
)
_SYSTEM = r"(icd(o|9|10|11)?|drg|msdrg|opcs4?|hcpcs|snomed|cpt4?)"
_SUBJECT = r"(diag|diagnosis|dx|procedure)"
_CLINICAL = re.compile(
    rf"{_WHICH}*({_SYSTEM}|{_SUBJECT})({_WHICH}|{_SYSTEM}|{_SUBJECT})*(\d\d?{_WHICH}?)?"
)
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
    named = _named_as_codes(variable)
    if not (named or variable.words):
        return False
    labels = spellings(table.columns[variable.name]).names
    labels = [label for label in labels if not is_unmeasured(label)]
    if named:
        return sum(bool(_CODE.fullmatch(label)) for label in labels) > 0.8 * len(labels)
    # Whatever the header: ICD-9's V57 and E888 stand among codes that are bare numbers.
    lettered = sum(bool(_LETTERED.fullmatch(label)) for label in labels)
    repeats = len(labels) < len(variable.values) / 2 and variable.distinct[-1] < 100_000
    return lettered > 1 and repeats and all(map(_CODE.fullmatch, labels))


def _named_as_codes(variable: Variable) -> bool:
    words, distinct = name_words(variable.name), len(variable.distinct)
    name, rows = "".join(words), len(variable.present)
    if _CLINICAL.fullmatch(name):
        # `diag` may be the day of diagnosis, and `CPT` the Child-Pugh-Turcotte score.
        if re.search(_SYSTEM, name):
            return name != "cpt" or variable.distinct[-1] >= 100
        return distinct < 0.7 * rows or variable.words > 0
    few = distinct <= min(_MOST_LOOKUP_CODES, rows / _FEWEST_ROWS_PER_LOOKUP_CODE)
    return few and len(words) > 1 and words[-1] in ("id", "code", "cd")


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
