"""When a new table's labels are another vocabulary, and not just a few rare ones."""

from collections.abc import Iterable

import numpy as np

from penux_bench.apply.intake.reading import Intake
from penux_bench.apply.intake.shift import accepted_columns
from penux_bench.apply.locked.models import Locked
from penux_bench.errors import InputError
from penux_bench.phrases import listing

MOSTLY = 0.5
CHANCE = 0.01
VANISHED = 1e-3


def _reworded(before: np.ndarray, now: np.ndarray) -> bool:
    """Both hold level codes."""
    from scipy.special import bdtrc

    before, now = before[~np.isnan(before)], now[~np.isnan(now)]
    levels, counts = np.unique(before, return_counts=True)
    strange = np.isin(now, levels, invert=True)
    # Development's labels that came only once tell how often a new one is to be expected.
    expected = np.count_nonzero(counts == 1) / max(len(before), 1)
    chance = CHANCE if len(now) > 1 else 10 * CHANCE
    if not strange.any() or bdtrc(strange.sum() - 1, len(now), expected) > chance:
        return False
    # As with Female written F: a common label is gone, and about as many rows have a new one.
    gone = counts[np.isin(levels, now, invert=True)].max(initial=0) / len(before)
    replaced = (1 - gone) ** len(now) < VANISHED and strange.mean() > gone / 2
    return bool(strange.mean() > MOSTLY or replaced)


def stop_at_new_labels(
    locked: Locked, new: Intake, columns: list[int], accepted: str | Iterable[str], where: str
) -> None:
    passed, doubts = accepted_columns(locked, accepted), {}
    for at in columns:
        column = locked.recipe.columns[at]
        labels = None if column.name in passed else new.labels.get(column.name)
        if labels is not None and _reworded(locked.development.X[:, at], new.cohort.X[:, at]):
            doubts[column.name] = (
                f"  {column.name!r} holds {listing(labels.value_counts().index)}, but "
                f"{listing(column.levels or ())} in development"
            )
    if doubts:
        heading = f"The model does not know these labels in {where}:"
        raise InputError(
            "\n".join([heading, *list(doubts.values())[:20]])
            + "\nTranslate them, in the file or under [labels] in --mapping. If they are truly "
            f"new, --accept-shift {next(iter(doubts))!r} reads them as unknown."
        )
