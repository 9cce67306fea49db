"""Choosing the predictors, with a reason for every column that is left out."""

from dataclasses import dataclass, field, replace

import numpy as np

from penux_bench.data.audit.exports import export_reason, without_outcome_reason
from penux_bench.data.audit.identifiers import Identifier, identifier_kind
from penux_bench.data.audit.leak_stops import stop_at_leaks
from penux_bench.data.cells.dates import numbered_as_dates
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cells.limits import LARGEST_EXACT_INTEGER, MOST_LEVELS
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cells.variables import Variable
from penux_bench.data.roles import Declared
from penux_bench.errors import InputError
from penux_bench.phrases import listing

NEARLY_EMPTY = 0.95
DATE = "a date"
TICKS = {"1", "x", "y", "yes", "true", "checked", "✓", "√", "是", "有"}
_MOST_REPORTED = 8
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".dcm", ".nii", ".nii.gz")


@dataclass
class Choice:
    predictors: list[Variable] = field(default_factory=list)
    """With a value for every row of the table."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by column."""
    overruled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _is_date(variable: Variable) -> bool:
    if variable.kind == "number" and len(variable.distinct):
        return numbered_as_dates(variable.name, variable.distinct)
    return variable.kind == "date"


def find_identifiers(declared: Declared) -> dict[str, Identifier]:
    spoken_for = declared.roles().keys() | declared.kept
    settled, found = declared.dropped | declared.kept, {}
    for variable in map(declared.variable, declared.table.columns):
        if variable.name not in settled:
            _check_digits(variable)
        kind = None if variable.name in spoken_for else identifier_kind(variable)
        if kind and not (kind is Identifier.CODE and _is_date(variable)):
            found[variable.name] = kind
    return found


def _check_digits(variable: Variable) -> None:
    """Keys that were saved as floats have run together, and nothing can part them again."""
    repeats = 0 < len(variable.distinct) < len(variable.present)
    if variable.kind == "number" and repeats and variable.distinct[0] >= LARGEST_EXACT_INTEGER:
        raise InputError(
            f"{variable.name!r} holds numbers so long that their last digits were lost when they "
            "were stored, so different keys now look alike. Export or load the column as text. "
            "If it is no key, name it with --drop or --keep."
        )


def choose_predictors(
    declared: Declared, identifiers: dict[str, Identifier], y: np.ndarray
) -> Choice:
    """`y` has a value for every row of the table, NaN where the outcome is not recorded."""
    roles, choice = declared.roles(), Choice()
    known = ~np.isnan(y)
    everyone = bool(known.all())
    audited = []
    for name in declared.table.columns:
        kept = name in declared.kept
        if name in roles and not (kept and roles[name] in ("site", "score", "time")):
            continue
        if reason := _ruled_out(declared, identifiers, name):
            choice.left_out[name] = reason
            continue
        variable = _with_ticks(declared.variable(name))
        analysed = variable if everyone else replace(variable, values=variable.values[known])
        audited.append(analysed)
        if len(variable.distinct) and not len(analysed.distinct):
            choice.left_out[name] = without_outcome_reason(declared.table)
        elif reason := _too_little(analysed, kept=kept):
            choice.left_out[name] = reason
        else:
            _check_usable(variable)
            choice.predictors.append(variable)
    choice.overruled, choice.notes = stop_at_leaks(
        audited, y[known].astype(np.int64), declared.outcome, declared.kept
    )
    choice.notes += _unread_images(declared, choice)
    choice.overruled += [
        f"{variable.name!r} was kept on request, though it looks like a key or free text. "
        "If it tells patients apart, the results are too good."
        for variable in choice.predictors
        if variable.name in declared.kept and identifier_kind(variable)
    ]
    if not choice.predictors and not declared.imaging:
        reasons = [f"{name!r} ({why})" for name, why in choice.left_out.items()]
        raise InputError(
            "No column is left to predict from."
            + (f" Left out: {', '.join(reasons[:_MOST_REPORTED])}. See --keep." if reasons else "")
            + "".join(f" {note}" for note in choice.notes)
        )
    return choice


def _unread_images(declared: Declared, choice: Choice) -> list[str]:
    paths = [
        name
        for name in choice.left_out
        if name not in declared.dropped
        and (declared.variable(name).levels or [""])[0].lower().endswith(_IMAGE_SUFFIXES)
    ]
    if declared.imaging or not paths:
        return []
    return [f"Paths of images are in {listing(paths)}. To learn from them, see --image and --mask."]


def _ruled_out(declared: Declared, identifiers: dict[str, Identifier], name: str) -> str | None:
    if name in declared.holdout_columns:
        return "chooses a hold-out"
    if name in declared.late:
        return "known only after the prediction is made"
    if name in declared.kept:
        if declared.variable(name).kind == "date":
            raise InputError(
                f"--keep: {name!r} holds dates, which a model cannot use. Put an age or a "
                "duration in its place, or split by it with --time."
            )
        return None
    if name in declared.dropped:
        return "named by --drop"
    if reason := export_reason(declared.table, declared.variable(name)):
        return reason
    if name in identifiers:
        return identifiers[name].value
    return DATE if _is_date(declared.variable(name)) else None


def _with_ticks(variable: Variable) -> Variable:
    """In a column of ticks and blanks, a blank is an answer."""
    if len(variable.distinct) != 1 or not variable.gaps:
        return variable
    label = variable.levels[0] if variable.levels else f"{variable.distinct[0]:g}"
    if fold(label) not in TICKS:
        return variable
    remarks = [*variable.remarks, "one value or a blank, so a blank was read as 'no'"]
    ticked = (~np.isnan(variable.values)).astype(float)
    return Variable(variable.name, "category", ticked, [EMPTY_LEVEL, label], remarks)


def _too_little(variable: Variable, *, kept: bool) -> str | None:
    if not len(variable.distinct):
        return "empty"
    if kept:
        return None
    if variable.gaps > NEARLY_EMPTY * len(variable.values):
        return f"more than {NEARLY_EMPTY:.0%} empty"
    return "constant" if len(variable.distinct) == 1 else None


def _check_usable(variable: Variable) -> None:
    if variable.problem:
        raise InputError(variable.problem)
    if len(variable.levels or ()) > MOST_LEVELS:
        raise InputError(
            f"{variable.name!r} has {len(variable.distinct):,} categories and the limit is "
            f"{MOST_LEVELS}. Merge them or use --drop; if it identifies patients, use --group."
        )
