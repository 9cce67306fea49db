"""What a splitter answered, checked and sorted into repeats."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from penux_bench.errors import InputError, describe
from penux_bench.notes import notify
from penux_bench.plugin_api.steps import SplitRequest, Splitter

MOST_FOLDS = 100
UNTESTED = -1
TO_CHAIN = "To train only on the past, it must give each fold's training and test rows."


@dataclass(frozen=True)
class OneRepeat:
    labels: np.ndarray
    """Each row's test fold, or `UNTESTED`."""
    training: dict[int, np.ndarray] = field(default_factory=dict)
    """By fold, a flag for each row that it may train on, unless that is every other row."""

    @property
    def is_partition(self) -> bool:
        return not self.training


def repeats_of(splitter: Splitter, request: SplitRequest) -> list[OneRepeat]:
    try:
        given = splitter.split(request)
        answer: Any = given if hasattr(given, "shape") else list(given)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The {splitter.name} splitter failed. {describe(error)}") from error
    if isinstance(answer, list) and answer and isinstance(answer[0], tuple | list):
        found = _stated(splitter.name, answer, len(request.y))
    else:
        found = [_numbered(splitter, np.asarray(answer), request)]
    if (count := max(len(np.unique(each.labels)) for each in found)) > MOST_FOLDS:
        raise InputError(
            f"The {splitter.name} splitter gives {count} folds; the limit is {MOST_FOLDS}."
        )
    return found


def _numbered(splitter: Splitter, labels: np.ndarray, request: SplitRequest) -> OneRepeat:
    if labels.shape != request.y.shape or labels.dtype.kind not in "iu" or labels.max() < 0:
        raise InputError(
            f"The {splitter.name} splitter must give each row a whole-number fold, and test some."
        )
    folds = np.unique(labels[labels >= 0]).tolist()
    if splitter.needs != "time" or len(folds) < 2:
        return OneRepeat(labels)
    when = np.asarray(request.column)
    if labels.min() >= 0 or when[labels < 0].min() > when[labels >= 0].min():
        notify([f"The {splitter.name} splitter trains each period on later ones too. {TO_CHAIN}"])
        return OneRepeat(labels)
    # Only forward chaining keeps the earliest rows for training, and it must not see the future.
    starts = {fold: when[labels == fold].min() for fold in folds}
    early = when[labels < 0].min()
    past = {f: (when < start) | ((labels < 0) & (when == early)) for f, start in starts.items()}
    return OneRepeat(labels, past)


def _flags(name: str, positions: Any, rows: int) -> np.ndarray:
    positions = np.asarray(positions)
    if positions.dtype == bool and positions.shape == (rows,):
        positions = np.flatnonzero(positions)
    if (
        positions.dtype.kind not in "iu"
        or not positions.size
        or not 0 <= positions.min() <= positions.max() < rows
    ):
        raise InputError(
            f"The {name} splitter must give each fold some training rows and some test rows, as "
            f"positions from 0 to {rows - 1}."
        )
    return np.isin(np.arange(rows), positions)


def _stated(name: str, pairs: list[Any], rows: int) -> list[OneRepeat]:
    """A new repeat starts where a row is tested again."""
    repeats: list[list[tuple[np.ndarray, np.ndarray]]] = []
    tested = np.ones(rows, bool)
    for pair in pairs:
        if len(pair) != 2 or len(pairs) > MOST_FOLDS**2:
            raise InputError(f"The {name} splitter must give pairs of training and test rows.")
        train, test = (_flags(name, positions, rows) for positions in pair)
        if (train & test).any():
            raise InputError(f"The {name} splitter trains a fold on rows that the fold tests.")
        if (tested & test).any():
            repeats.append([])
            tested = np.zeros(rows, bool)
        tested |= test
        repeats[-1].append((train, test))
    found = []
    for folds in repeats:
        labels = np.select([test for _, test in folds], list(range(len(folds))), UNTESTED)
        is_partition = all((train | test).all() for train, test in folds)
        training = {} if is_partition else {at: train for at, (train, _) in enumerate(folds)}
        found.append(OneRepeat(labels, training))
    return found
