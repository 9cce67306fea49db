"""Locked members as their libraries fitted them: unpickled, or fitted again from the recipe."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from penux_bench.apply.locked.former import unpickled
from penux_bench.apply.locked.on_demand import first_fit
from penux_bench.apply.locked.refitting import refit
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError, describe
from penux_bench.model.checkpoints import lend, stored_checkpoint
from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.converting import plain_model
from penux_bench.model.plain.pipeline import PlainModel
from penux_bench.notes import notify
from penux_bench.plugin_api.extractor import Weights
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import Registry
from penux_bench.plugin_api.steps import Imputer
from penux_bench.results.recipe import FOLDER, Recipe

SAME_OUTPUT = 1e-4


class Owner(Protocol):
    """What the fits need of the locked models that they belong to."""

    path: Path
    recipe: Recipe
    development: Cohort
    has_patients: bool
    notes: list[str]

    @property
    def registry(self) -> Registry: ...

    @property
    def changes(self) -> list[str]: ...

    def with_scans(self, members: list[str]) -> Cohort: ...


class Fits:
    def __init__(self, locked: Owner) -> None:
        self.locked, self.recipe, self.folder = locked, locked.recipe, locked.path / FOLDER
        self._fitted: dict[str, FittedPipeline] = {}
        self._plain: dict[str, PlainModel] = {}
        self._checkpoints: dict[str, Weights] = {}

    def fitted(self, member: str) -> FittedPipeline:
        if member not in self._fitted:
            locked = self.locked
            if self.recipe.members[member].pickle:
                self._fitted[member] = self._stored(member) or self._rebuilt(member)
            else:
                rows, weights = locked.with_scans([member]), self._weights(member)
                self._fitted[member] = first_fit(
                    self.recipe, member, locked.registry, rows, weights, locked.changes
                )
        return self._fitted[member]

    def plain(self, member: str) -> PlainModel:
        if member not in self._plain:
            stored, registry = self.recipe.members[member], self.locked.registry
            try:
                model = registry.get(Model, stored.model)
                imputer = registry.get(Imputer, self.recipe.imputer_of(stored))
            except InputError:
                raise NoFormula(
                    f"{member} has no stored formula, and no plugin gives one"
                ) from None
            X = self.locked.development.X
            self._plain[member] = plain_model(self.fitted(member), model, imputer, X)
        return self._plain[member]

    def refitted(
        self,
        member: str,
        rows: Cohort,
        name: str,
        chosen: np.ndarray | None = None,
        quick: bool = False,
    ) -> FittedPipeline:
        stored, weights = self.recipe.members[member], self._weights(member)
        if quick and stored.tuned_params:
            stored = stored.model_copy(update={"params": stored.tuned_params})
        return refit(self.recipe, stored, self.locked.registry, rows, name, chosen, weights)

    def _weights(self, member: str) -> Weights | None:
        digest = self.recipe.members[member].checkpoint
        if digest and member not in self._checkpoints:
            file = self.folder / f"{digest}.weights"
            self._checkpoints[member] = lend(stored_checkpoint(file, digest))
        return self._checkpoints.get(member)

    def _checked_outputs(self, member: str, fitted: FittedPipeline, rows: Cohort) -> np.ndarray:
        """The first development rows' outputs when the model was locked, and now."""
        then = self.recipe.members[member].check
        return np.array([then, fitted.output(rows.take(np.arange(len(then))))])

    def _stored(self, member: str) -> FittedPipeline | None:
        stored, locked = self.recipe.members[member], self.locked
        rows = locked.with_scans([member]) if locked.has_patients else locked.development
        # A pickle finds its pretrained weights only once they have been lent.
        self._weights(member)
        # A stale pickle can raise anything at all, and the recipe then takes its place.
        with suppress(Exception):
            content = (self.folder / f"{stored.pickle}.pickle").read_bytes()
            if not locked.changes and hashlib.sha256(content).hexdigest() == stored.pickle:
                fitted = unpickled(content, self.recipe.removed_columns, stored.images)
                then, now = self._checked_outputs(member, fitted, rows)
                if np.allclose(then, now, rtol=SAME_OUTPUT, atol=SAME_OUTPUT):
                    return fitted
        return None

    def _rebuilt(self, member: str) -> FittedPipeline:
        why = "; ".join(self.locked.changes) or "its stored copy is missing, damaged or out of date"
        rows = self.locked.with_scans([member])
        try:
            fitted = self.refitted(member, rows, self.recipe.fit)
            outputs = self._checked_outputs(member, fitted, rows)
        except Exception as error:
            raise InputError(
                f"{member} must be rebuilt from its recipe ({why}), and that failed. "
                f"{describe(error)} Install what manifest.json lists, or repeat the run."
            ) from error
        then, now = map(self.recipe.decisions[member].members[member], outputs)
        note = (
            f"Rebuilt {member} from its recipe: {why}. On {len(now)} development rows its risks "
            f"moved by at most {np.abs(now - then).max():.4f}."
        )
        self.locked.notes.append(note)
        notify([note])
        return fitted
