"""Turn a volume the way that radiologists view it, however its file stores it."""

import numpy as np

THICK = 1.5
"""An axis this many times coarser than both others is the one that the slices were taken along."""
RIGHT, ANTERIOR, SUPERIOR = range(3)
# By the axis that the slices lie along: the axis down the rows, and the one across the columns.
VIEWS = {SUPERIOR: (ANTERIOR, RIGHT), ANTERIOR: (SUPERIOR, RIGHT), RIGHT: (SUPERIOR, ANTERIOR)}


def upright(
    affine: np.ndarray, shape: tuple[int, ...], *arrays: np.ndarray
) -> tuple[list[np.ndarray], list[int]]:
    """The arrays turned, and the stored axis that now gives their rows, columns and slices."""
    from scipy.optimize import linear_sum_assignment

    steps = affine[:3, :3]
    sizes = np.linalg.norm(steps, axis=0)
    _, stored = linear_sum_assignment(np.abs(steps) / np.where(sizes, sizes, 1), maximize=True)
    along = SUPERIOR
    if shape[2] == 1:
        along = stored.tolist().index(2)
    elif sizes.max() >= THICK * np.median(sizes):
        along = int(sizes[stored].argmax())
    axes = (*VIEWS[along], along)
    order = [int(stored[axis]) for axis in axes]
    # Every axis of the view runs towards the patient's left, back or feet.
    backwards = tuple(place for place, axis in enumerate(axes) if steps[axis, stored[axis]] > 0)
    return [np.flip(np.moveaxis(array, order, range(3)), backwards) for array in arrays], order
