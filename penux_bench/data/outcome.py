"""Which rows have the event. Where the labels leave any doubt, the user is asked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from penux_bench.data.cells.labels import Labels, read_labels
from penux_bench.data.cells.limits import MOST_OUTCOME_VALUES
from penux_bench.data.cells.spelling import NO, NOT_MEASURED, YES, fold, value_key
from penux_bench.data.cells.table import Table
from penux_bench.errors import InputError
from penux_bench.phrases import counted, listing

MOST_PRESUMED_SHARE = 0.6

_EVENT_WORDS = YES | {"positive", "pos", "+", "present", "event", "case", "阳性", "死亡", "重症"}
_EVENT_WORDS |= {"dead", "died", "death", "deceased", "expired", "malignant", "severe"}
_OTHER_WORDS = NO | {"negative", "neg", "-", "-1", "absent", "none", "control", "阴性", "存活"}
_OTHER_WORDS |= {"alive", "survived", "survivor", "benign", "mild", "轻症"}
_NEGATION = r"(?:non|not|no|without|非|无)[ _-]?"
_GOOD_NEWS = re.compile(r"surviv|alive|respon|health|normal|recover|cure|success|remission")


@dataclass(frozen=True)
class Outcome:
    y: np.ndarray
    """1 for the event, 0 otherwise, NaN where the outcome is not recorded."""
    event_values: list[str]
    other_values: list[str]


def code_outcome(
    table: Table,
    name: str,
    event_values: Sequence[str] = (),
    *,
    other_values: Sequence[str] | None = None,
    missing_codes: Collection[str] = (),
) -> Outcome:
    """The outcome in column `name`. With no `event_values`, the labels must make it obvious.

    With `other_values`, an earlier cohort's coding is applied: a value in neither list is an
    error, and one that does not occur is not.
    """
    declared = {value_key(value) for value in (*event_values, *(other_values or ()))}
    gaps = {*(NOT_MEASURED - {"none", "-"}), *missing_codes} - declared
    labels = read_labels(table.columns[name], gaps)
    if other_values is not None:
        if unknown := [label for label in labels.names if value_key(label) not in declared]:
            raise InputError(
                f"The outcome {name!r} holds {listing(unknown)}, but the model was developed on "
                f"{listing([*event_values, *other_values])}. Name the event with --positive."
            )
        events = {value_key(value) for value in event_values}
    else:
        _check_count(name, labels)
        events = _named(name, labels, event_values) if event_values else _presumed(name, labels)
    is_event = [value_key(label) in events for label in labels.names]
    return Outcome(
        labels.floats([float(event) for event in is_event]),
        [label for label, event in zip(labels.names, is_event, strict=True) if event],
        [label for label, event in zip(labels.names, is_event, strict=True) if not event],
    )


def code_other_outcome(table: Table, name: str, missing_codes: Collection[str]) -> np.ndarray:
    """A second outcome, which `--positive` does not describe."""
    labels = read_labels(table.columns[name], {*(NOT_MEASURED - {"none", "-"}), *missing_codes})
    event = _obvious_event(labels.names)
    if event is None:
        raise InputError(
            f"--other-outcome: {name!r} holds {_values(labels)}. Code it as 1 and 0, or yes and no."
        )
    return labels.floats([float(label == event) for label in labels.names])


def _values(labels: Labels) -> str:
    pairs = list(zip(labels.names, labels.counts.tolist(), strict=True))
    shown = ", ".join(f"{name[:40]!r} ({counted(count, 'row')})" for name, count in pairs[:10])
    return f"{shown} and {len(pairs) - 10:,} more" if len(pairs) > 10 else shown or "no value"


def _check_count(name: str, labels: Labels) -> None:
    if not 2 <= len(labels.names) <= MOST_OUTCOME_VALUES:
        only = "only " if len(labels.names) == 1 else ""
        raise InputError(
            f"The outcome {name!r} holds {only}{_values(labels)}. "
            "--outcome needs a yes/no column, with rows of both kinds."
        )


def _named(name: str, labels: Labels, event_values: Sequence[str]) -> set[str]:
    known = {value_key(label) for label in labels.names}
    events = {
        value_key(part)
        for value in event_values
        for part in ([value] if value_key(value) in known else value.split(","))
    }
    if absent := events - known:
        raise InputError(
            f"--positive: {name!r} has no value {listing(sorted(absent))}. "
            f"It holds {_values(labels)}."
        )
    if events == known:
        raise InputError(f"--positive names every value of {name!r}, so every row is an event.")
    return events


def _presumed(name: str, labels: Labels) -> set[str]:
    holds = f"The outcome {name!r} holds {_values(labels)}."
    if len(labels.names) > 2:
        raise InputError(f"{holds} Name each value that is the event with --positive.")
    event = _obvious_event(labels.names)
    if event is None:
        raise InputError(f"{holds} Which is the event? Say so with --positive.")
    share = labels.counts[labels.names.index(event)] / labels.counts.sum()
    if share > MOST_PRESUMED_SHARE:
        raise InputError(
            f"{holds} {event!r} would be the event in {share:.0%} of rows, so the coding may be "
            "inverted. Say which value is the event with --positive."
        )
    return {value_key(event)}


def _obvious_event(labels: list[str]) -> str | None:
    if len(labels) != 2:
        return None
    # Exports often put the code before the label, as in 1_yes.
    words = [re.sub(r"^\d+ ?[_=:.-] ?(?=[^\W\d])", "", fold(label)) for label in labels]
    for label, event, other in zip(labels, words, reversed(words), strict=True):
        negated = re.fullmatch(_NEGATION + re.escape(event), other) and not _GOOD_NEWS.search(event)
        if negated or (event in _EVENT_WORDS and other in _OTHER_WORDS):
            return label
    return None
