"""A locked run's images: development's own, and those of a new table."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from joblib import cpu_count

from penux_bench.apply.locked.former import in_row_order
from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import Cohort, Scans, derived_by
from penux_bench.data.images import Image, find_images, identified
from penux_bench.errors import InputError
from penux_bench.execute.extraction import derive, one_each, scans_of
from penux_bench.model.checkpoints import stored_checkpoint
from penux_bench.phrases import listing
from penux_bench.plan.extractors import check_images, derived_columns, ready
from penux_bench.plugin_api.extractor import Extractor, Weights
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.recipe import FOLDER, ROWS, Recipe


class LockedImages:
    def __init__(self, path: Path, recipe: Recipe, registry: Registry) -> None:
        assert recipe.imaging is not None
        self.path, self.recipe, self.registry = path, recipe, registry
        self.stored = recipe.imaging
        self._development: dict[str, Scans] = {}

    def of_development(self, members: Iterable[str]) -> dict[str, Scans]:
        for name in set(needed := self._trained_on(members)) - self._development.keys():
            self._extractor(name)
            self._development[name] = Scans(one_each(self._pixels(name)), self._checkpoint(name))
        return {name: self._development[name] for name in needed}

    def _pixels(self, name: str) -> np.ndarray:
        try:
            with (self.path / FOLDER / f"{name}.npz").open("rb") as file:
                stored = np.load(file)
                if not (removed := self.recipe.removed_columns):
                    return stored["images"]
                return in_row_order(stored, pd.read_parquet(self.path / ROWS)[f"x{removed[0]}"])
        except (OSError, ValueError, EOFError, KeyError, BadZipFile):
            raise self._damaged(f"{name}.npz") from None

    def read(
        self, table: Table, new: Cohort, sizes: np.ndarray, members: list[str], before: Cohort
    ) -> Cohort:
        """`new` with its images, and with all that these members take from them."""
        columns, X = self.recipe.columns, new.X.copy()
        origins = {columns[at].derived_by for m in members for at in self.recipe.members[m].columns}
        giving = [name for name in self.stored.options if name in origins]
        extractors = {n: self._extractor(n) for n in (*giving, *self._trained_on(members))}
        found = self._found(table, sizes)
        check_images(found, list(extractors.values()))
        rows = np.array([image.row for image in found])
        for name in giving:
            places = derived_by(columns, name)
            if derived_columns(extractors[name]) != [columns[at] for at in places]:
                raise InputError(f"{name} now gives other columns than it did. Repeat the run.")
            checkpoint = self._checkpoint(name)
            X[np.ix_(rows, places)] = derive(extractors[name], checkpoint, found, cpu_count(), {})
            lost = np.isnan(X[:, places]).all(axis=0) & ~np.isnan(before.X[:, places]).any(axis=0)
            if lost.any():
                raise InputError(
                    f"These images do not give {listing(columns[at].name for at in places[lost])}, "
                    "as every image in development did. Do their files state a pixel size?"
                )
        images = np.full(len(new), None, object)
        images[rows] = one_each(found)
        scans = {
            name: scans_of(extractors[name], self._checkpoint(name), images)
            for name in self._trained_on(members)
        }
        return replace(new, X=X, images=images, scans=scans)

    def shown_in(self, table: Table) -> list[Image]:
        """The table's images, if it names any, whether or not a locked model reads them."""
        if (column := table.lookup(self.stored.image)) is None:
            return []
        images = find_images(table, column, None, np.full(table.rows, np.nan), range(table.rows))
        return identified(images, self.registry.all(Extractor), self.stored.contents)

    def _found(self, table: Table, sizes: np.ndarray) -> list[Image]:
        image = table.find(self.stored.image, "The model reads images")
        mask = self.stored.mask and table.find(self.stored.mask, "The model reads masks")
        # A row of empty cells is no patient, so it lacks no image.
        filled = np.any([spellings(cells).codes >= 0 for cells in table.columns.values()], axis=0)
        rows = np.flatnonzero(filled if filled.any() else ~filled)
        return find_images(table, image, mask, sizes, rows)

    def _trained_on(self, members: Iterable[str]) -> list[str]:
        return sorted({name for m in members if (name := self.recipe.members[m].images)})

    def _extractor(self, name: str) -> Extractor:
        return ready(self.registry, name, self.stored.options[name])

    def _checkpoint(self, name: str) -> Weights | None:
        if name not in self.stored.weights:
            return None
        return stored_checkpoint(self.path / FOLDER / f"{name}.weights", self.stored.weights[name])

    def _damaged(self, name: str) -> InputError:
        file = self.path / FOLDER / name
        return InputError(f"{file} is missing or damaged. Repeat the run's command to write it.")
