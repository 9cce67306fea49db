"""Telling keys, names, row numbers and free text from measurements."""

import re
from enum import Enum

import numpy as np

from penux_bench.data.cells.spelling import name_words
from penux_bench.data.cells.variables import Variable


class Identifier(Enum):
    """The values are the reasons that the audit gives."""

    PATIENT = "a patient key"
    NAME = "a person's name"
    RECORD = "an identifier"
    """Plainly a key, though maybe of rows and not of patients."""
    CODE = "looks like an identifier"
    """A key of something: a patient, a surgeon, a diagnosis."""
    PERSONAL = "a personal detail"
    ROW = "a row number"
    TEXT = "free text, or a different label in most rows"


_NUMBER = r"(id|identifier|no|nr|nbr|num|number|code|key|uid|ref|hash|pseudonym|#)"
_PERSON = r"(patient(en)?|paciente|subject|person|participant|individual)"
_BY_NAME = {
    Identifier.PATIENT: (
        rf"(unique|anon|study)?{_PERSON}{_NUMBER}?|(pt|pat|subj|nhs|chart|medicalrecord){_NUMBER}"
        rf"|{_NUMBER}(de|of)?{_PERSON}|hosp(ital)?(no|number)|mrn|(unique)?pid|usubjid|ssn"
        r"|uhid|empi"
        r"|(患者|病人)(编号|id|号)?|病案号|病历号|身份证号?码?"
    ),
    Identifier.NAME: rf"({_PERSON}|pt|full)?name|name(of)?{_PERSON}|nom|(患者|病人)?姓名",
    Identifier.RECORD: rf"u?u?id(no|nr|number)?|(record|study|case){_NUMBER}|编号|住院号",
    Identifier.PERSONAL: (
        rf"\w*(first|last|given|family|sur|fore|vor|nach)name|{_PERSON}?(initials|e?mail|address"
        rf"|(tele)?phone{_NUMBER}?)|电话|地址"
    ),
    Identifier.ROW: rf"unnamed0|index|idx|no|nr|#|sn|(row|serial|seq){_NUMBER}?|序号",
}
_KEY_WORD = re.compile(
    r"^id | (id|uid|uuid)$|号$|(stay|visit) ?id$"
    rf"|(admission|encounter|episode|sample|accession|file|reg|registration|study) ?{_NUMBER}$"
    r"|^(case|record|chart|folio|dossier|fallnummer|code|key|seqn)$| key$"
)
_CODE = re.compile(r"[^\W\d]{0,8}[-_ ]?\d{2}[\w-]*|[0-9a-fA-F-]{8,}")
_CLINICAL_CODE = re.compile(r"\b(icd|diag|dx|cpt|drg|opcs|atc|procedure)")
_FEWEST_KEYS = 10
_MOST_ORDINARY_LEVELS = 20


def identifier_kind(variable: Variable) -> Identifier | None:
    """A name alone is not enough: `PID` may be a diagnosis, and `No` a count."""
    distinct, rows = variable.distinct, len(variable.present)
    if variable.kind == "date" or len(distinct) < max(3, min(_FEWEST_KEYS, rows // 2)):
        return None
    if variable.levels is None and (distinct[0] % 1 or distinct[-1] % 1 or (distinct % 1).any()):
        return None
    words = name_words(variable.name)
    for kind, pattern in _BY_NAME.items():
        plausible = kind is not Identifier.ROW or len(distinct) > 0.9 * rows
        if plausible and re.fullmatch(pattern, "".join(words)):
            return kind
    if _KEY_WORD.search(" ".join(words)) and len(distinct) > min(_MOST_ORDINARY_LEVELS, rows / 2):
        return Identifier.CODE
    if variable.levels is None:
        return _by_numbers(variable)
    return _by_labels(variable.levels, rows, clinical=bool(_CLINICAL_CODE.search(" ".join(words))))


def _by_numbers(variable: Variable) -> Identifier | None:
    distinct, rows = variable.distinct, len(variable.present)
    if distinct[0] < 0 or len(distinct) < max(_MOST_ORDINARY_LEVELS, rows / 10):
        return None
    density = len(distinct) / (distinct[-1] - distinct[0] + 1)
    counts_up = np.mean(np.diff(variable.values) == 1) > 0.7
    if counts_up or (len(distinct) == rows and density > 0.8):
        # A count that pauses on some rows numbers patients, not rows.
        return Identifier.CODE if (np.diff(variable.values) == 0).any() else Identifier.ROW
    # Ages and scores from 0 to 100 can also fill their range.
    numbered = density == 1 and len(distinct) > 101 and not 1 < distinct[0] < 1000
    # Cell counts can be as long, but they are rounded or of many lengths.
    long_and_alike = (
        distinct[0] >= 1e6
        and int(np.log10(distinct[0])) == int(np.log10(distinct[-1]))
        and np.mean(distinct % 10 == 0) < 0.5
    )
    return Identifier.CODE if numbered or long_and_alike else None


def _by_labels(levels: list[str], rows: int, *, clinical: bool) -> Identifier | None:
    if len(levels) <= min(_MOST_ORDINARY_LEVELS, 0.9 * rows):
        return None
    sample = levels[:: len(levels) // 200 + 1]
    coded = np.mean([bool(_CODE.fullmatch(key)) for key in sample]) > 0.9
    if coded and not clinical and len(levels) >= rows / 10:
        return Identifier.CODE
    sentences = np.mean([label.count(" ") for label in sample]) >= 6 and len(levels) > rows / 10
    return Identifier.TEXT if sentences or len(levels) > 0.3 * rows else None
