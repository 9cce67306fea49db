"""A run's locked models, loaded on first use.

What only a pickle, a refit or an image needs is imported then, so that a formula scores quickly.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.parquet as pq

from penux_bench.apply.locked.former import current_recipe
from penux_bench.apply.locked.gap_rule import GapRule
from penux_bench.apply.locked.stand_ins import StandIns
from penux_bench.apply.locked.versions import changes_since
from penux_bench.data.cohort import Cohort
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.errors import InputError
from penux_bench.model.estimators import FittedPipeline, output
from penux_bench.model.plain.applying import as_fitted, as_model
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.pipeline import PlainModel
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import Registry, checked, discover
from penux_bench.results.formulas import stored_formula
from penux_bench.results.recipe import FOLDER, RECIPE, ROWS, SCRAMBLED, Recipe, read_rows
from penux_bench.results.run import Run

if TYPE_CHECKING:
    from penux_bench.apply.locked.fits import Fits
    from penux_bench.apply.locked.scans import LockedImages


class Locked:
    is_export = False
    has_patients = False
    """An export has none, and nor has a model that was pickled."""
    stand_ins: StandIns | None = None
    """An export's, for want of patients."""

    def __init__(
        self,
        path: Path,
        versions: Mapping[str, str] | None = None,
        registry: Registry | None = None,
        plugins: Iterable[object] = (),
    ) -> None:
        """`versions` are those of the libraries that made the run."""
        self.has_patients = not (path / SCRAMBLED).exists()
        try:
            rows = pq.ParquetFile(path / (ROWS if self.has_patients else SCRAMBLED))
            table = rows.read(use_threads=False).to_pandas(use_threads=False)
            stored = current_recipe(json.loads((path / RECIPE).read_bytes()), table)
            recipe = Recipe.model_validate(stored)
            development = read_rows(table, recipe)
        except (OSError, ValueError, KeyError):
            raise InputError(
                f"{path / FOLDER} is missing or damaged, and it holds the locked models. Use the "
                "run's whole folder, or repeat the run's command to write it again."
            ) from None
        if not recipe.decisions:
            raise InputError(f"The run in {path} locked no model. Its page gives the reasons.")
        self._begin(path, recipe, development, plugins)
        self._versions = versions or {}
        if registry:
            self.registry = registry
        recipe.attach_calibrators(lambda: self.registry)

    def _begin(
        self, path: Path, recipe: Recipe, development: Cohort, plugins: Iterable[object]
    ) -> None:
        self.path, self.recipe, self.development = path, recipe, development
        self.dictionary, self._plugins = Dictionary(), [checked(each) for each in plugins]
        self.notes: list[str] = []
        """One for each model that had to be rebuilt."""
        self._formulas: dict[str, PlainModel | None] = {}
        self._gap_rules: dict[tuple[int, ...], GapRule] = {}
        self._levels: dict[int, np.ndarray | None] = {}

    @classmethod
    def of(cls, run: Run, plugins: Iterable[object] = ()) -> "Locked":
        if "validation" in run.manifest:
            raise InputError(f"{run.path} is a validation. Give the folder of its run instead.")
        locked = cls(run.path, run.manifest["versions"], plugins=plugins)
        locked.dictionary = run.dictionary
        return locked

    @cached_property
    def registry(self) -> Registry:
        """Finding the plugins takes longer than a formula takes to score a patient."""
        return discover(self._plugins)

    @cached_property
    def changes(self) -> list[str]:
        return changes_since(self._versions)

    @property
    def background(self) -> Cohort:
        """The rows against which a risk is explained."""
        return self.patients

    @property
    def patients(self) -> Cohort:
        """Development's rows, for work that needs each one whole."""
        if not self.has_patients:
            raise InputError(
                "This needs the development patients, whom a pickled model does not carry: it "
                "gives only risks, for rows as complete as theirs. Load the run's folder instead."
            )
        return self.development

    @cached_property
    def failures(self) -> dict[str, str]:
        """Why a model can be neither loaded nor rebuilt. The recommended one must load."""
        self.used([self.recipe.recommended])
        failures = {}
        for name in self.recipe.decisions:
            try:
                self.used([name])
            except InputError as error:
                failures[name] = str(error)
        return failures

    @property
    def names(self) -> list[str]:
        """The leaderboard rows that can predict. Asking loads every model."""
        return [name for name in self.recipe.decisions if name not in self.failures]

    def named(self, name: str | None) -> str:
        """A model's name stands for its best pipeline, and none for the recommended one."""
        recipe = self.recipe
        name = recipe.recommended if name is None else name
        # The last one wins. Older recipes do not mark a reference that is not its model's best.
        order = sorted(
            recipe.members, key=lambda n: (recipe.members[n].best_of_model, n != recipe.reference)
        )
        known = {recipe.members[full].model: full for full in order}
        known |= {full: full for full in recipe.decisions}
        if name not in known:
            from penux_bench.apply.locked.on_demand import add_from_reserve

            add_from_reserve(self.path, recipe, self.registry, name, known)
        return known.get(name, name)

    def members(self, names: Iterable[str]) -> list[str]:
        return list({m: None for name in names for m in self.recipe.decisions[name].members})

    def offered(self, names: Iterable[str]) -> list[int]:
        """The columns that these models read, if only to fill gaps in others."""
        return sorted({at for m in self.members(names) for at in self.recipe.members[m].columns})

    def used(self, names: Iterable[str]) -> list[int]:
        """The columns that reach these models."""
        sources = (self.applied(member).preparation.source for member in self.members(names))
        return sorted({int(at) for source in sources for at in source})

    def given(self, names: list[str]) -> list[int]:
        """The columns that these models were fitted to, with any to which they gave no weight."""
        members = self.members(names)
        stored = {at for member in members for at in self.recipe.members[member].given or ()}
        return sorted(stored.union(self.used(names)))

    def read(self, names: list[str]) -> list[int]:
        """The columns that can move these models' risks: those used, and any that fill gaps."""
        try:
            return sorted({at for m in self.members(names) for at in self.plain(m).inputs})
        except NoFormula:
            return self.used(names)

    def trains_on_images(self, name: str) -> bool:
        return any(self.recipe.members[member].images for member in self.members([name]))

    def reads_images(self, names: list[str]) -> bool:
        derived = any(self.recipe.columns[at].derived_by for at in self.offered(names))
        return derived or any(map(self.trains_on_images, names))

    @cached_property
    def images(self) -> "LockedImages":
        from penux_bench.apply.locked.scans import LockedImages

        return LockedImages(self.path, self.recipe, self.registry)

    def with_scans(self, members: list[str]) -> Cohort:
        """Development's patients, with the images that these members trained on."""
        if not any(self.recipe.members[member].images for member in members):
            return self.patients
        return replace(self.patients, scans=self.images.of_development(members))

    @cached_property
    def ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """Each column's lowest and highest value in development."""
        return np.fmin.reduce(self.development.X), np.fmax.reduce(self.development.X)

    @cached_property
    def categorical(self) -> np.ndarray:
        return self.development.categorical

    def levels(self, at: int) -> np.ndarray | None:
        """The labels that development had, if the column has labels. Two numbers alone are."""
        if at not in self._levels:
            column, values = self.recipe.columns[at], self.development.X[:, at]
            seen = np.unique(values[~np.isnan(values)])
            labelled = column.levels or (len(seen) == 2 and not column.derived_by)
            self._levels[at] = seen if labelled else None
        return self._levels[at]

    def gap_rule(self, columns: list[int]) -> GapRule:
        if (key := tuple(columns)) not in self._gap_rules:
            self._gap_rules[key] = GapRule.learn(np.isnan(self.development.X[:, columns]))
        return self._gap_rules[key]

    def formula(self, member: str) -> PlainModel | None:
        """The formula that gives this member's risks, unless its pickle does."""
        if member not in self._formulas:
            stored = self.recipe.members[member]
            self._formulas[member] = stored_formula(self.path / FOLDER, stored.formula)
            if stored.on_demand and self.has_patients:
                with suppress(NoFormula):
                    self._formulas[member] = self.plain(member)
        return self._formulas[member]

    def applied(self, member: str) -> FittedPipeline:
        return as_fitted(formula) if (formula := self.formula(member)) else self.fitted(member)

    def shortcuts(self, member: str) -> Model | None:
        """What knows the quick ways to SHAP values for the `applied` member."""
        if formula := self.formula(member):
            return as_model(formula)
        models = {model.name: model for model in self.registry.all(Model)}
        return models.get(self.recipe.members[member].model)

    def plain(self, member: str) -> PlainModel:
        """Raises `NoFormula`, with the reason, for a member that has none."""
        return self.formula(member) or self._fits.plain(member)

    def fitted(self, member: str) -> FittedPipeline:
        return self._fits.fitted(member)

    @cached_property
    def _fits(self) -> "Fits":
        from penux_bench.apply.locked.fits import Fits

        return Fits(self)

    def designs(self, X: np.ndarray, members: list[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Members with the same columns learned the same imputation, and it can be slow."""
        imputed: dict[object, np.ndarray] = {}
        for member in members:
            if formula := self.formula(member):
                yield member, formula.design(X)
                continue
            steps, stored = self.fitted(member).preparation, self.recipe.members[member]
            shared = tuple(stored.columns), stored.imputer, type(steps)
            if shared not in imputed:
                imputed[shared] = steps.imputation.apply(X)
            yield member, steps.encode(steps.scale(imputed[shared]))

    def risks(self, rows: Cohort, names: list[str]) -> dict[str, np.ndarray]:
        fitted = {member: self.applied(member) for member in self.members(names)}
        outputs = {m: each.output(rows) for m, each in fitted.items() if each.images}
        for member, design in self.designs(rows.X, [m for m in fitted if m not in outputs]):
            outputs[member] = output(fitted[member].estimator, design)
        return {name: self.recipe.decisions[name].risk(outputs) for name in names}

    def refitted(self, member: str, rows: Cohort, name: str, quick: bool = False) -> FittedPipeline:
        """On other rows, with the settings and the chosen predictors as they were locked."""
        chosen = np.array(self.given([member]) or self.offered([member]), int)
        return self._fits.refitted(member, rows, name, chosen, quick)
