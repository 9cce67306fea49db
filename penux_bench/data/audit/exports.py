"""Columns that PyRadiomics and REDCap add to an export, which say nothing about the patient."""

import re

from penux_bench.data.cells.spelling import fold, number_label
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import Variable

_PYRADIOMICS = re.compile(
    r"(^|[_. ])(diagnostics[_.](versions|configuration|image|mask)[_.-]|general_info_)", re.I
)
_REDCAP = re.compile(
    r"redcap_(event_name|repeat_instrument|repeat_instance|survey_identifier)"
    r"|repeat instrument|repeat instance",
    re.I,
)
_REPEATS = ("redcap_repeat_instrument", "repeat instrument")
_STATUS_NAME = re.compile(r"\w+_complete|complete\?( \(\d+\)|\.\d+)?", re.I)


def export_reason(table: Table, variable: Variable) -> str | None:
    """Why the column is no predictor, if it is one of these."""
    if _PYRADIOMICS.search(variable.name):
        return "PyRadiomics' record of the extraction, not a feature"
    if _REDCAP.fullmatch(variable.name):
        return "REDCap's record of the event or form"
    if _STATUS_NAME.fullmatch(variable.name) and _is_form_status(table, variable):
        return "the status of a REDCap form"
    return None


def _is_form_status(table: Table, variable: Variable) -> bool:
    """REDCap's 2 is `Complete`. A user's own `resection_complete` may have a 2 as well."""
    values = set(map(fold, variable.levels or map(number_label, variable.distinct.tolist())))
    from_redcap = any(
        name == "record_id"
        or "___" in name
        or name.startswith("redcap_")
        or _REDCAP.fullmatch(name)
        for name in table.columns
    )
    if values <= {"0", "1", "2"}:
        return "2" in values and from_redcap
    in_words = values <= {"incomplete", "unverified", "complete"}
    return in_words and (from_redcap or "?" in variable.name or "unverified" in values)


def without_outcome_reason(table: Table) -> str:
    """For a column that is filled, but not in the rows that are analysed."""
    reason = "filled only in rows with no outcome"
    if any(name.casefold() in _REPEATS for name in table.columns):
        return (
            f"{reason}: REDCap gives a repeating form its own rows, so join them to the patient's"
        )
    return reason
