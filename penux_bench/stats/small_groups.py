"""The disclosure rule: whatever is shared must stand for enough patients, however many rows.

`patient` is always one code for each row.
"""

import numpy as np

SMALLEST_CELL = 5
"""Patients behind a label, a count or an extreme value."""
SMALLEST_GROUP = 10
"""Patients behind a summary, such as a median or an AUC."""
BEYOND_QUARTILE = 3
MOST_LEVELS = 12
MERGED = "(smaller groups)"


def patients_in(patient: np.ndarray) -> int:
    return len(np.unique(patient))


def is_small(counts: np.ndarray, smallest: int = SMALLEST_CELL) -> np.ndarray:
    return (counts > 0) & (counts < smallest)


class Cells:
    """A table of levels by two sides, such as with and without the event, in patients."""

    def __init__(
        self, level: np.ndarray, side: np.ndarray | int, patient: np.ndarray, levels: int
    ) -> None:
        self.levels = levels
        members = np.unique((patient.astype(np.int64) * levels + level) * 2 + side)
        self._patient, cell = np.divmod(members, 2 * levels)
        self._level, self._side = np.divmod(cell, 2)
        self.counts = np.bincount(cell, minlength=2 * levels).reshape(-1, 2)

    def together(self, chosen: np.ndarray) -> np.ndarray:
        """Each side's patients in these levels. One who is in two of them counts once."""
        inside = chosen[self._level]
        sides = (inside & (self._side == side) for side in (0, 1))
        return np.array([patients_in(self._patient[entries]) for entries in sides])

    def pooled(
        self,
        smallest: int = SMALLEST_CELL,
        already: np.ndarray | bool = False,
        most: int = MOST_LEVELS,
        among: np.ndarray | bool = True,
    ) -> np.ndarray:
        """Which levels to merge into one, with those `already` merged.

        The sides' sizes are public, so the merged level is known. It therefore takes in the next
        smallest levels until it holds no small cell itself.
        """
        by_size = np.argsort(self.counts.sum(axis=1), kind="stable")
        by_size = by_size[np.broadcast_to(among, self.levels)[by_size]]
        pooled: np.ndarray = np.asarray(among & (already | is_small(self.counts, smallest).any(1)))
        pooled[by_size[:-most]] = True
        for level in by_size[~pooled[by_size]]:
            if not is_small(self.together(pooled), smallest).any():
                break
            pooled[level] = True
        return pooled


def merged_name(names: np.ndarray, nameable: np.ndarray) -> str:
    """What to call merged levels. A rare level's name could identify its patients."""
    named = [str(name) for name in names[nameable]]
    return MERGED if len(named) > 3 else " + ".join(named + [MERGED] * (not nameable.all()))


def common_range(
    values: np.ndarray, patient: np.ndarray, fewest: int = SMALLEST_CELL
) -> tuple[float, float]:
    """The lowest and the highest value that `fewest` patients reach. NaN if there is none."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]

    def reached(rows: np.ndarray) -> float:
        seen = set()
        for row in rows:
            seen.add(patient[row])
            if len(seen) == fewest:
                return float(values[row])
        return np.nan

    return reached(order), reached(order[::-1])


def capped(values: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """Values that too few patients reach are drawn in to the most extreme one that enough do."""
    low, high = sorted(common_range(values, patient))
    return values.clip(low, high)


def is_dominated(values: np.ndarray, patient: np.ndarray) -> bool:
    """A mean or an SD gives away the value of a patient who makes most of the variance."""
    squares = np.bincount(patient, np.nan_to_num(values - np.nanmean(values)) ** 2)
    return bool(squares.max() > squares.sum() / 2) and patients_in(patient) >= SMALLEST_GROUP


def undominated(values: np.ndarray, patient: np.ndarray) -> np.ndarray:
    return capped(values, patient) if is_dominated(values, patient) else values


def can_summarise(values: np.ndarray, patient: np.ndarray) -> bool:
    """Whether quartiles of these values, which have no gap, would describe a group."""
    if patients_in(patient) < SMALLEST_GROUP:
        return False
    low, high = common_range(values, patient, BEYOND_QUARTILE)
    first, third = np.quantile(values, (0.25, 0.75))
    return bool(low <= first and third <= high)
