"""Which of a row's values are unknown, and which are gaps that the model learned to read."""

import numpy as np

from penux_bench.apply.locked.models import Locked
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.stats.small_groups import SMALLEST_GROUP

FEWEST_GAPS = 3
ENOUGH_SHARE = 0.05
USUAL_ROWS = 0.95
FEW_STRANGE = 2
FEW_STRANGE_SHARE = 0.2


def untrained(locked: Locked, X: np.ndarray, columns: list[int]) -> np.ndarray:
    """Rows by `columns`: labels that no development row has. Two numbers alone are labels too."""
    found, (low, high) = np.zeros((len(X), len(columns)), bool), locked.ranges
    for place, at in enumerate(columns):
        column, before = locked.recipe.columns[at], locked.development.X[:, at]
        two_valued = low[at] < high[at] and not ((low[at] < before) & (before < high[at])).any()
        if column.levels or (two_valued and not column.derived_by):
            found[:, place] = ~np.isin(X[:, at], before) & ~np.isnan(X[:, at])
    return found


def unfamiliar(before: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Those of `gaps` that are unlike development's, `before`. Both are rows by columns.

    The whole row is judged: where most is missing, a gap no longer says that a test was not
    ordered, however often development lacked that one test.
    """
    counts = before.sum(axis=0)
    enough = np.clip(ENOUGH_SHARE * len(before), FEWEST_GAPS, SMALLEST_GROUP)
    learned = counts >= enough
    if not learned.any():
        return gaps
    then, now, strange = before[:, learned], gaps[:, learned], gaps & ~learned
    # Whole numbers, so that a row's sum is the same in any table.
    rarity = np.ceil(-100 * np.log(counts[learned] / len(before)))
    usual = now @ rarity <= np.quantile(then @ rarity, USUAL_ROWS) + rarity.max()
    patterns, times = np.unique(np.packbits(then, axis=1), axis=0, return_counts=True)
    panels = {pattern.tobytes() for pattern in patterns[times >= enough]}
    usual[~usual] = [row.tobytes() in panels for row in np.packbits(now[~usual], axis=1)]
    return np.where((usual & _are_few(strange, gaps))[:, None], strange, gaps)


def _are_few(strange: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    few = np.minimum(max(FEW_STRANGE, FEW_STRANGE_SHARE * gaps.shape[1]), (~gaps).sum(axis=1))
    return np.asarray(strange.sum(axis=1) <= few)


def untick_blanks(locked: Locked, X: np.ndarray, read: list[int], used: list[int]) -> None:
    """A blank tick box means no, as in development, unless much else of its row is unknown."""
    columns = locked.recipe.columns
    boxes = [at for at in read if EMPTY_LEVEL in (columns[at].levels or ())]
    if not boxes:
        return
    others = sorted(set(used or read).intersection(read).difference(boxes))
    before, gaps = (np.isnan(side[:, others]) for side in (locked.development.X, X))
    filled_in = _are_few(unfamiliar(before, gaps), gaps)
    if others:
        filled_in &= ~gaps.all(axis=1) | ~np.isnan(X[:, boxes]).all(axis=1)
    cells = np.ix_(filled_in, np.array(boxes))
    X[cells] = np.nan_to_num(X[cells])
