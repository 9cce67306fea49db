"""Bound the rows that a slow learner sees, without thinning out a rare outcome."""

import numpy as np


def _quotas(
    y: np.ndarray, share: float, most: int
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    classes = [np.flatnonzero(y == label) for label in (0, 1)]
    wanted = np.array([max(1, round(share * len(rows))) for rows in classes])
    return classes, wanted, np.minimum(wanted, most)


def draw_by_class(
    y: np.ndarray, weights: np.ndarray | None, share: float, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """A share of each class but at most `most` rows of it, and weights that undo that cap."""
    classes, wanted, drawn = _quotas(y, share, most)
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


def draw_many(
    y: np.ndarray, share: float, most: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """So many such draws, and the weight of an event, against 1, that undoes the cap."""
    classes, wanted, drawn = _quotas(y, share, most)
    parts = [
        rows[
            np.array(
                [rng.choice(len(rows), size, replace=False, shuffle=False) for _ in range(count)]
            )
        ]
        for rows, size in zip(classes, drawn.tolist(), strict=True)
    ]
    return np.hstack(parts), wanted[1] / drawn[1] * drawn[0] / wanted[0]
