"""Which counts are too small to show, and how to hide them beyond subtraction."""

import numpy as np

SMALLEST_CELL = 5
MOST_LEVELS = 12
MERGED = "(smaller groups)"


def is_small(counts: np.ndarray, smallest: int = SMALLEST_CELL) -> np.ndarray:
    return (counts > 0) & (counts < smallest)


def pooled_levels(
    counts: np.ndarray, smallest: int, already: np.ndarray | bool = False, most: int = MOST_LEVELS
) -> np.ndarray:
    """Which rows of a table of levels by groups to merge into one, with those `already` merged.

    The groups' sizes are public, so the merged row is known. It therefore takes in the next
    smallest levels until it holds no small cell itself.
    """
    by_size = np.argsort(counts.sum(axis=1), kind="stable")
    pooled = already | (is_small(counts, smallest).sum(axis=1) > 0)
    pooled[by_size[:-most]] = True
    for level in by_size:
        if not is_small(counts[pooled].sum(axis=0), smallest).any():
            break
        pooled[level] = True
    return pooled


def merged_name(names: np.ndarray, nameable: np.ndarray) -> str:
    """What to call merged levels. A rare level's name could identify its patients."""
    named = [str(name) for name in names[nameable]]
    return MERGED if len(named) > 3 else " + ".join(named + [MERGED] * (not nameable.all()))
