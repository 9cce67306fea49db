"""Which of a row's values are unknown, and which are gaps that the model learned to read."""

import numpy as np

from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.labels import EMPTY_LEVEL


def untrained(locked: Locked, X: np.ndarray, columns: list[int]) -> np.ndarray:
    """Rows by `columns`: labels that no development row has."""
    found = np.zeros((len(X), len(columns)), bool)
    for place, at in enumerate(columns):
        if (levels := locked.levels(at)) is not None:
            found[:, place] = ~np.isin(X[:, at], levels) & ~np.isnan(X[:, at])
    return found


def is_tick_box(locked: Locked, at: int) -> bool:
    return EMPTY_LEVEL in (locked.recipe.columns[at].levels or ())


def untick_blanks(locked: Locked, X: np.ndarray, read: list[int], used: list[int]) -> None:
    """A blank tick box means no, as in development, unless much else of its row is unknown."""
    boxes = [at for at in read if is_tick_box(locked, at)]
    if not boxes:
        return
    others = sorted(set(used or read).intersection(read).difference(boxes))
    rule, gaps = locked.gap_rule(others), np.isnan(X[:, others])
    filled_in = rule.are_few(rule.unfamiliar(gaps), gaps)
    if others:
        filled_in &= ~gaps.all(axis=1) | ~np.isnan(X[:, boxes]).all(axis=1)
    cells = np.ix_(filled_in, np.array(boxes))
    X[cells] = np.nan_to_num(X[cells])
