"""The risk of a patient with unknown values: the mean over what those values may be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from penux_bench.apply.intake.gaps import untrained
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.stand_ins import COMPLETIONS, StandIns
from penux_bench.data.cohort import Cohort
from penux_bench.phrases import counted

if TYPE_CHECKING:
    from penux_bench.apply.risk.donors import Donors

MOST_DONORS = 2000
BATCH_CELLS = 8_000_000
Risks = Callable[[Cohort], np.ndarray]


def absent(locked: Locked, X: np.ndarray, columns: list[int]) -> np.ndarray:
    """Rows by `columns`: the gaps, and the labels that the models were not trained on."""
    return np.isnan(X[:, columns]) | untrained(locked, X, columns)


def blank(locked: Locked, rows: Cohort, names: list[str]) -> np.ndarray:
    """Rows that tell these models nothing or, for an export, too little."""
    if any(map(locked.trains_on_images, names)):
        return np.array([image is None for image in rows.images], bool)
    columns = locked.used(names) or locked.offered(names)
    empty = np.asarray(absent(locked, rows.X, columns).all(axis=1)) & bool(columns)
    if locked.stand_ins:
        unknown = Completion(locked, names[0]).unknown(rows.X)
        return empty | locked.stand_ins.of(locked.used(names)).too_many(unknown)
    return empty


def why_blank(locked: Locked) -> str:
    if locked.is_export:
        return "too many unknown values for an export, which has no patients to borrow them from"
    return "no known predictor"


@dataclass(frozen=True)
class Completion:
    """For one locked model. What it gives for a row depends on that row alone."""

    locked: Locked
    name: str

    @cached_property
    def columns(self) -> list[int]:
        return self.locked.used([self.name])

    @cached_property
    def _donors(self) -> "Donors | StandIns":
        from penux_bench.apply.risk.donors import Donors

        if self.locked.stand_ins:
            return self.locked.stand_ins.of(self.columns)
        patients = self.locked.with_scans(self.locked.members([self.name]))
        some = patients.take(np.random.default_rng(0).permutation(len(patients))[:MOST_DONORS])
        categorical = self.locked.categorical[self.columns]
        return Donors(some.X[:, self.columns], categorical, self._as_given(some))

    def unknown(self, X: np.ndarray) -> np.ndarray:
        """Rows by `columns`. A gap like development's is not unknown: the model reads it."""
        strange = self.locked.gap_rule(self.columns).unfamiliar(np.isnan(X[:, self.columns]))
        return strange | untrained(self.locked, X, self.columns)

    def partial(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.unknown(X).any(axis=1))

    def notes(self, rows: Cohort) -> list[str]:
        count = int((self.partial(rows.X) & ~blank(self.locked, rows, [self.name])).sum())
        how = "the mean over the values of similar development patients"
        if self.locked.is_export:
            how = "approximate: an export has only development's summaries to go by"
        said = f"In {counted(count, 'row')} with unknown values, the risk is {how}."
        return [said] if count else []

    def batches(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The places of rows with unknown values, and those rows by completions by columns."""
        unknown = self.unknown(X)
        partial = np.flatnonzero(unknown.any(axis=1))
        size = max(BATCH_CELLS // max(COMPLETIONS * X.shape[1], MOST_DONORS), 1)
        for first in range(0, len(partial), size):
            rows = partial[first : first + size]
            filled = np.repeat(X[rows, None], COMPLETIONS, axis=1)
            filled[..., self.columns] = self._donors.completed(
                X[rows][:, self.columns], unknown[rows]
            )
            yield rows, filled

    def risk(self, rows: Cohort, model: Risks | None = None) -> np.ndarray:
        """`model` gives the risks of whole rows, in place of the locked one."""
        return self.typical(rows, model)[1]

    def typical(self, rows: Cohort, model: Risks | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each row's completion that comes closest to its risk, and that risk."""
        model = model or self._as_given
        typical, risk = rows.X.copy(), model(rows)
        for places, filled in self.batches(rows.X):
            versions = replace(rows.take(np.repeat(places, COMPLETIONS)), X=np.concatenate(filled))
            each = model(versions).reshape(len(places), -1)
            risk[places] = each.mean(axis=1)
            if isinstance(self._donors, StandIns):
                risk[places] = self._donors.corrected(risk[places], self.unknown(rows.X[places]))
            closest = np.abs(each - risk[places, None]).argmin(axis=1)
            typical[places] = filled[np.arange(len(places)), closest]
        return typical, risk

    def _as_given(self, rows: Cohort) -> np.ndarray:
        return self.locked.risks(rows, [self.name])[self.name]


def every_risk(locked: Locked, rows: Cohort) -> dict[str, np.ndarray]:
    """By locked model and clinical score. Whole rows go through each member once."""
    risks = locked.risks(rows, locked.names)
    for name, risk in risks.items():
        completion = Completion(locked, name)
        if (partial := completion.partial(rows.X)).any():
            risk[partial] = completion.risk(rows.take(partial))
    return risks | locked.recipe.score_risks(rows.scores)
