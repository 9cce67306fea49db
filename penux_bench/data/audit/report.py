"""The record of how a table became a cohort. It holds counts and column names, and no cell."""

from typing import Any, NotRequired, TypedDict

from penux_bench.data.audit.predictors import Choice
from penux_bench.data.cells.missing_codes import suspected_code_notes
from penux_bench.data.roles import Declared
from penux_bench.phrases import listing

_MOST_REMARKS = 12


class Step(TypedDict):
    step: str
    rows: int
    """The rows that remain after the step."""


class ColumnReport(TypedDict):
    name: str
    role: str
    """`predictor`, `left out`, `outcome`, `group`, `site`, `time`, `folds_from`, `score`,
    `other outcome`, `subtype`, `image`, `mask` or `pixel size`."""
    kind: str
    """`number`, `category` or `date`."""
    missing: int
    """Gaps among all the table's rows."""
    reason: str
    """Why it was left out, or how its cells were read; often empty."""


class Dictionaries(TypedDict, total=False):
    """Each is a stored `Dictionary`, of the columns in use and with no rare level's name."""

    within: dict[str, Any]
    """The labels inside the cohort's own file."""
    given: dict[str, Any]


class Audit(TypedDict):
    outcome: str
    event: str
    event_values: list[str]
    other_values: list[str]
    rows: int
    events: int
    patients: int
    group: str | None
    copied_rows: int
    predictors: int
    flow: list[Step]
    columns: list[ColumnReport]
    notes: list[str]
    overruled: NotRequired[list[str]]
    """Those of the notes that would have stopped the run, but for --keep."""
    dictionaries: NotRequired[Dictionaries]


def column_reports(declared: Declared, choice: Choice) -> list[ColumnReport]:
    roles = declared.roles()
    predictors = {variable.name: variable for variable in choice.predictors}
    reports = []
    for name in declared.table.columns:
        if name in predictors:
            variable = predictors[name]
            role, reason = "predictor", "; ".join(variable.remarks)
        else:
            variable = declared.variable(name)
            role, reason = roles.get(name, "left out"), choice.left_out.get(name, "")
        reports.append(
            ColumnReport(
                name=name, role=role, kind=variable.kind, missing=variable.gaps, reason=reason
            )
        )
    return reports


def column_notes(choice: Choice) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in choice.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    by_remark: dict[str, list[str]] = {}
    for variable in choice.predictors:
        for remark in variable.remarks:
            by_remark.setdefault(remark, []).append(variable.name)
    remarks = [f"In {listing(names)}: {remark}." for remark, names in by_remark.items()]
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = ["The list of columns has more remarks like these."]
    return [
        *(f"Left out ({reason}): {listing(names)}." for reason, names in by_reason.items()),
        *remarks,
        *suspected_code_notes(choice.predictors),
        *choice.overruled,
        *choice.notes,
    ]
