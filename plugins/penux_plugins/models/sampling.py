"""Bound the rows that a slow learner sees, without thinning out a rare outcome."""

import numpy as np


def draw_by_class(
    y: np.ndarray, weights: np.ndarray | None, share: float, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """A share of each class but at most `most` rows of it, and weights that undo that cap."""
    classes = [np.flatnonzero(y == label) for label in (0, 1)]
    wanted = np.array([max(1, round(share * len(rows))) for rows in classes])
    drawn = np.minimum(wanted, most)
    rows = np.concatenate(
        [
            rng.choice(*pair, replace=False, shuffle=False)
            for pair in zip(classes, drawn, strict=True)
        ]
    )
    if (drawn == wanted).all():
        return rows, None if weights is None else weights[rows]
    undone = np.repeat(wanted / drawn, drawn)
    return rows, undone / undone.mean() * (1 if weights is None else weights[rows])
