"""Which gaps are like development's, in a form that an export can state."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from penux_bench.model.plain.checked import Checked
from penux_bench.stats.small_groups import SMALLEST_GROUP

FEWEST_GAPS = 3
ENOUGH_SHARE = 0.05
USUAL_ROWS = 0.95
FEW_STRANGE = 2
FEW_STRANGE_SHARE = 0.2


class GapRule(Checked):
    """The whole row is judged: where most is missing, a gap no longer says that a test was not
    ordered, however often development lacked that one test."""

    rarity: list[Annotated[int, Field(ge=0, lt=2**31)] | None]
    """Whole numbers, so that a row's sum is the same in any table. None where gaps are strange."""
    most: float
    panels: list[list[int]]
    """Sets of gaps that add up to more than `most`, and yet were common."""
    few: float

    @classmethod
    def learn(cls, before: np.ndarray) -> Self:
        """From development's gaps, rows by columns."""
        counts = before.sum(axis=0)
        enough = np.clip(ENOUGH_SHARE * len(before), FEWEST_GAPS, SMALLEST_GROUP)
        learned = counts >= enough
        rarity = learned * np.ceil(-100 * np.log(counts.clip(1) / len(before)))
        sums = before @ rarity
        most = np.quantile(sums, USUAL_ROWS) + rarity.max(initial=0)
        patterns, times = np.unique(before[sums > most] & learned, axis=0, return_counts=True)
        return cls(
            rarity=[int(r) if known else None for r, known in zip(rarity, learned, strict=True)],
            most=most,
            panels=[np.flatnonzero(pattern).tolist() for pattern in patterns[times >= enough]],
            few=max(FEW_STRANGE, FEW_STRANGE_SHARE * before.shape[1]),
        )

    def moved(self, old: Sequence[int], new: Sequence[int]) -> Self:
        """From one list of columns to another. A gap in one that is new counts for nothing."""
        rarity, places = dict(zip(old, self.rarity, strict=True)), {c: p for p, c in enumerate(new)}
        panels = [[places.get(old[at], -1) for at in panel] for panel in self.panels]
        kept = [panel for panel in panels if -1 not in panel]
        return self.model_copy(update={"rarity": [rarity.get(c, 0) for c in new], "panels": kept})

    def unfamiliar(self, gaps: np.ndarray) -> np.ndarray:
        """Those of `gaps`, rows by columns, that are unlike development's."""
        learned = np.array([each is not None for each in self.rarity], bool)
        usual = gaps @ np.array([each or 0 for each in self.rarity], float) <= self.most
        panels, strange = set(map(tuple, self.panels)), gaps & ~learned
        if panels:
            usual[~usual] = [tuple(np.flatnonzero(row)) in panels for row in gaps[~usual] & learned]
        return np.where((usual & self.are_few(strange, gaps))[:, None], strange, gaps)

    def are_few(self, strange: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return np.asarray(strange.sum(axis=1) <= np.minimum(self.few, (~gaps).sum(axis=1)))
