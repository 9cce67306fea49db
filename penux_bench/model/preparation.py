"""The one order of learned steps: impute, scale, select, resample, encode, weigh."""

from dataclasses import dataclass, replace

import numpy as np

from penux_bench.model.imputation import Imputation
from penux_bench.model.scaling import Shift, learn_scaling
from penux_bench.model.timing import timed
from penux_bench.plugin_api.model import Scaling, Training
from penux_bench.plugin_api.steps import Imbalance

LARGEST = 1e30


@dataclass(frozen=True)
class Preparation:
    """Takes cohort rows to the matrix that a model sees."""

    imputation: Imputation
    shifts: tuple[Shift, ...]
    kept: np.ndarray
    """Which of the imputed table's columns go on."""

    @classmethod
    def learn(
        cls, imputation: Imputation, imputed: np.ndarray, scaling: Scaling, discreet: bool = True
    ) -> "Preparation":
        shifts = learn_scaling(imputed[:, : len(imputation.numeric)], scaling, discreet)
        return cls(imputation, shifts, np.flatnonzero(imputed.max(axis=0) > imputed.min(axis=0)))

    def keeping(self, kept: np.ndarray) -> "Preparation":
        return replace(self, kept=np.intersect1d(self.kept, kept))

    def scale(self, imputed: np.ndarray) -> np.ndarray:
        """The kept columns, scaled, with categories still as codes."""
        count = len(self.imputation.numeric)
        numbers = imputed[:, :count]
        for shift in self.shifts:
            numbers = shift.apply(numbers)
        table: np.ndarray = np.empty(imputed.shape, np.float32)
        table[:, count:] = imputed[:, count:]
        np.clip(numbers, -LARGEST, LARGEST, out=table[:, :count], casting="same_kind")
        return table if len(self.kept) == table.shape[1] else table.take(self.kept, axis=1)

    def encode(self, scaled: np.ndarray) -> np.ndarray:
        """A category with more than two levels becomes one 0/1 column for each."""
        counts = self.imputation.level_counts[self.kept]
        if not (counts > 2).any():
            return scaled
        place, level = self._layout()
        design = scaled.take(place, axis=1)
        design[:, level >= 0] = design[:, level >= 0] == level[level >= 0]
        return design

    def design(self, X: np.ndarray) -> np.ndarray:
        return self.encode(self.scale(self.imputation.apply(X)))

    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        counts = self.imputation.level_counts[self.kept]
        widths = np.where(counts > 2, counts, 1)
        place = np.repeat(np.arange(len(counts)), widths)
        level = np.arange(len(place)) - (np.cumsum(widths) - widths)[place]
        return place, np.where(counts[place] > 2, level, -1)

    @property
    def imputed_column(self) -> np.ndarray:
        """The imputed table's column behind each column of the design."""
        return self.kept[self._layout()[0]]

    @property
    def source(self) -> np.ndarray:
        """The cohort column behind each column of the design."""
        return self.imputation.source[self.imputed_column]

    def resampled(
        self, table: np.ndarray, y: np.ndarray, imbalance: Imbalance, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """`table` is what `scale` gave."""
        if imbalance.resample and table.shape[1]:
            two_valued = ((table == table.min(axis=0)) | (table == table.max(axis=0))).all(axis=0)
            categorical = two_valued | (self.imputation.level_counts[self.kept] > 0)
            with timed("handler"):
                table, y = imbalance.resample(table.copy(), y.copy(), categorical, seed)
        return np.ascontiguousarray(table, np.float32), np.array(y, int)


def weighed(
    design: np.ndarray, y: np.ndarray, imbalance: Imbalance, groups: np.ndarray | None = None
) -> Training:
    weights = np.array(imbalance.weigh(y), float) if imbalance.weigh else None
    for array in (design, y, weights, groups):
        if array is not None:
            array.setflags(write=False)
    return Training(design, y, weights, groups)


def strongest(X: np.ndarray, target: np.ndarray, count: int) -> np.ndarray:
    """The `count` columns that correlate most with the target."""
    centred = X - X.mean(axis=0)
    strength = np.abs((target - target.mean()) @ centred) / (
        np.linalg.norm(centred, axis=0) + 1e-30
    )
    return np.sort(np.argsort(-strength, kind="stable")[:count])
