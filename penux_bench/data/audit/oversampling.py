"""A table that was oversampled before it was saved.

SMOTE and its relatives put each new row on the line between two rows of one class. A test row is
then a blend of training rows, and even noise scores well.
"""

from collections.abc import Iterator

import numpy as np

from penux_bench.data.audit.leaks import FALSE_ALARMS, log_chance
from penux_bench.data.cells.variables import Variable
from penux_bench.errors import InputError
from penux_bench.phrases import listing

_FEWEST_VALUES = 8
"""A column with fewer holds codes, which are copied or rounded and not blended."""
_FEWEST_COLUMNS = 2
_MOST_COLUMNS = 30
_FEWEST_ROWS = 15
_MOST_ROWS = 20_000
_PROBES = 200
_ENDS_TRIED = 3
_LEAST_SHARES = {2: 0.25, 4: 0.15, 6: 0.08, 9: 0.05}
"""Of a class that must lie on lines, by the evidence that is asked of each row."""
_COST_OF_A_MISS = 3
_FINEST_STEP = 0.001
"""In standard deviations. It allows for numbers that were saved with few digits."""


def check_oversampling(
    predictors: list[Variable], rows: np.ndarray, y: np.ndarray, outcome: str, kept: set[str]
) -> list[str]:
    """Stop if rows of one class lie between others. `y` is for `rows`. If kept, give a note."""
    measured = [
        each
        for each in predictors
        if each.levels is None
        and len(each.distinct) >= _FEWEST_VALUES
        and each.gaps <= 0.05 * len(each.values)
    ]
    measured = measured[:: len(measured) // (4 * _MOST_COLUMNS) + 1]
    measured = sorted(measured, key=lambda each: -len(each.distinct))[:_MOST_COLUMNS]
    if len(measured) < _FEWEST_COLUMNS or not (share := _share_blended(measured, rows, y)):
        return []
    finding = (
        f"The table looks oversampled, as by SMOTE: at least {share:.0%} of the rows with "
        f"one value of {outcome!r} lie on a line between two others in "
        f"{listing((each.name for each in measured), 4)}."
    )
    if outcome in kept:
        return [f"{finding} They were kept on request. If made up, the results are too good."]
    raise InputError(
        f"{finding} Made-up rows flatter every score. Use the table as it was before, and "
        "oversample inside the folds with --imbalance. If every row is real, say so with "
        f"--keep {outcome!r}."
    )


def _share_blended(measured: list[Variable], rows: np.ndarray, y: np.ndarray) -> float:
    """Of one class; 0 if rows line up nearly as often by chance."""
    random = np.random.default_rng(0)
    spread = np.array([each.present.std() or 1.0 for each in measured])
    steps = np.maximum([np.diff(each.distinct).min() for each in measured] / spread, _FINEST_STEP)
    # As many of each class, since more rows make more lines.
    count = min(_MOST_ROWS, np.bincount(y, minlength=2).min())
    if count < _FEWEST_ROWS:
        return 0.0
    sides = [random.permutation(rows[y == side])[:count] for side in (0, 1)]
    classes = [
        np.column_stack([each.values[side] - each.present.mean() for each in measured]) / spread
        for side in sides
    ]
    classes = [np.nan_to_num(X) for X in classes]
    found = [_evidence(X, X[:_PROBES], steps) for X in classes]
    for X, real, other in zip(classes, found, reversed(found), strict=True):
        if not any(_outnumbers(real, other, least) for least in _LEAST_SHARES):
            continue
        # A class may just be crowded. If so, rows that are moved a little line up as well.
        nudge = random.choice([-3, -2, 2, 3], X[:_PROBES].shape) * steps
        moved = _evidence(X, X[:_PROBES] + nudge, steps)
        for least in _LEAST_SHARES:
            if all(_outnumbers(real, control, least) for control in (other, moved)):
                return float(np.mean(real >= least) - np.mean(other >= least))
    return 0.0


def _outnumbers(found: np.ndarray, control: np.ndarray, least: int) -> bool:
    found, control = found >= least, control >= least
    if found.mean() < max(_LEAST_SHARES[least], 2 * control.mean()):
        return False
    chance = log_chance(np.concatenate((control, found)), np.repeat([0, 1], len(found)))
    return bool(chance < np.log(FALSE_ALARMS))


def _evidence(X: np.ndarray, probes: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each probe, the best case that it lies on a line between two rows of `X`."""
    # Which rows were neighbours depends on whether the columns were scaled first.
    lines = [
        line for scale in (1, steps.min() / steps) for line in _lines(X * scale, probes * scale)
    ]
    return np.max(
        [_on_line((probes - X[near]) / steps, (X[far] - X[near]) / steps) for near, far in lines],
        axis=0,
    )


def _lines(X: np.ndarray, probes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each probe, a near row and one straight beyond. Probes stand for the first rows."""
    pool, points, each = X.astype(np.float32), probes.astype(np.float32), np.arange(len(probes))
    squared = (points**2).sum(axis=1)[:, None] + (pool**2).sum(axis=1) - 2 * points @ pool.T
    squared[squared < 1e-4] = squared[each, each] = np.inf
    distance = np.sqrt(squared)
    for _ in range(_ENDS_TRIED):
        near = squared.argmin(axis=1)
        squared[each, near] = np.inf
        away = points - pool[near]
        straightness = (away @ pool.T - (away * points).sum(axis=1, keepdims=True)) / distance
        for _ in range(_ENDS_TRIED):
            far = straightness.argmax(axis=1)
            straightness[each, far] = -np.inf
            yield near, far


def _on_line(offset: np.ndarray, span: np.ndarray) -> np.ndarray:
    """The log odds against a point meeting a line so well. Both are in steps of rounding."""
    # The finest columns each propose how far along the point is, and the others agree or not.
    finest = np.argsort(-np.abs(span), axis=1)[:, :3]
    gone, whole = (np.take_along_axis(each, finest, axis=1) for each in (offset, span))
    along = np.divide(gone, whole, out=np.zeros_like(gone), where=whole != 0)
    inside = (along > 0) & (along < 1) & (np.minimum(np.abs(gone), np.abs(whole - gone)) > 1.01)
    agrees = np.abs(offset[:, None] - along[:, :, None] * span[:, None]) <= 1.01
    surprise = np.where(agrees, np.log(np.maximum(np.abs(span) / 2, 1))[:, None], -_COST_OF_A_MISS)
    return (inside * (surprise.sum(axis=2) - surprise.max(axis=2))).max(axis=1)
