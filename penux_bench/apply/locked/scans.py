"""What locked models need in order to read new images: options, weights, development's images."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from joblib import cpu_count

from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import IMAGE_KEY, PIXEL_SIZE, derived_by
from penux_bench.data.images import Image, find_images, identified
from penux_bench.errors import InputError
from penux_bench.execute.extraction import derive, load_weights, read_all
from penux_bench.files import replacing
from penux_bench.model.image_models import Album
from penux_bench.phrases import listing
from penux_bench.plan.extractors import check_images, derived_columns, ready
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.extractor import Extractor, Weights
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.recipe import FOLDER, SCRAMBLED, Imaging, Recipe


def save_images(path: Path, plan: Plan, locked: Iterable[str]) -> Imaging:
    """Keep what the locked pipelines need, so that the run's folder alone can predict."""
    pipelines = [plan.pipelines[name] for name in locked]
    needed = sorted({name for pipeline in pipelines for name in plan.extractors_of(pipeline)})
    weights = {name: plan.weights[name] for name in needed if name in plan.weights}
    for name, found in weights.items():
        with replacing(path / FOLDER / f"{name}.weights") as file:
            file.write(found.content.data)
    for name in {pipeline.model.images for pipeline in pipelines if pipeline.model.images}:
        images = plan.albums[name].images
        with replacing(path / FOLDER / f"{name}.npz") as file:
            np.savez(file, keys=list(images), images=np.stack(list(images.values())))
    development = list(plan.cohort.images.iloc[plan.splits.final.outer.train])
    stated = not len(plan.cohort.derived_by(PIXEL_SIZE))
    return Imaging(
        mask=plan.experiment.mask,
        pixel_size=development[0].files.pixel_size if stated else None,
        options={name: dict(plan.extractors[name].options) for name in needed},
        weights={name: found.digest for name, found in weights.items()},
        contents=sorted({h for image in development for h in (image.content, image.file_hash)}),
    )


class LockedImages:
    def __init__(self, path: Path, recipe: Recipe, registry: Registry) -> None:
        assert recipe.imaging is not None
        self.folder, self.recipe, self.registry = path / FOLDER, recipe, registry
        self.stored = recipe.imaging
        self._albums: dict[str, Album] = {}

    def album(self, name: str) -> Album:
        """Development's images at first, and then each new one that is read."""
        if name not in self._albums:
            self._extractor(name)
            if (self.folder.parents[1] / SCRAMBLED).exists():
                return self._albums.setdefault(name, Album({}, self._weights(name)))
            try:
                with (self.folder / f"{name}.npz").open("rb") as file:
                    stored = np.load(file)
                    images = dict(zip(stored["keys"].tolist(), stored["images"], strict=True))
            except (OSError, ValueError, EOFError, KeyError, BadZipFile):
                raise self._damaged(f"{name}.npz") from None
            self._albums[name] = Album(images, self._weights(name))
        return self._albums[name]

    def show(self, images: Sequence[Image], members: Iterable[str]) -> None:
        """Let these members predict for the images."""
        for name in self._trained_on(members):
            self.album(name).images.update(read_all(self._extractor(name), images))

    def fill(self, table: Table, X: np.ndarray, members: list[str], before: np.ndarray) -> None:
        """Write the derived columns into X, which has the table's. `before` is development's X."""
        columns = self.recipe.columns
        origins = {columns[at].derived_by for m in members for at in self.recipe.members[m].columns}
        giving = [name for name in self.stored.options if name in origins]
        extractors = {n: self._extractor(n) for n in (*giving, *self._trained_on(members))}
        images = self._found(table, X)
        check_images(images, list(extractors.values()))
        rows = np.array([image.row for image in images])
        for name in giving:
            places = derived_by(columns, name)
            if derived_columns(extractors[name]) != [columns[at] for at in places]:
                raise InputError(f"{name} now gives other columns than it did. Repeat the run.")
            derived = derive(extractors[name], self._weights(name), images, cpu_count(), {})
            X[np.ix_(rows, places)] = derived
            lost = np.isnan(X[:, places]).all(axis=0) & ~np.isnan(before[:, places]).any(axis=0)
            if lost.any():
                raise InputError(
                    f"These images do not give {listing(columns[at].name for at in places[lost])}, "
                    "as every image in development did. Do their files state a pixel size?"
                )
        self.show(images, members)

    def shown_in(self, table: Table) -> list[Image]:
        """The table's images, if it names any, whether or not a locked model reads them."""
        (key,) = derived_by(self.recipe.columns, IMAGE_KEY)
        if (column := table.lookup(self.recipe.columns[key].name)) is None:
            return []
        images = find_images(table, column, None, np.full(table.rows, np.nan), range(table.rows))
        return identified(images, self.registry.all(Extractor), self.stored.contents)

    def _found(self, table: Table, X: np.ndarray) -> list[Image]:
        (key,), mask = derived_by(self.recipe.columns, IMAGE_KEY), self.stored.mask
        sizes = np.full(table.rows, self.stored.pixel_size or np.nan)
        for at in derived_by(self.recipe.columns, PIXEL_SIZE):
            sizes = X[:, at]
        image = table.find(self.recipe.columns[key].name, "The model reads images")
        mask = mask and table.find(mask, "The model reads masks")
        # A row of empty cells is no patient, so it lacks no image.
        filled = np.any([spellings(cells).codes >= 0 for cells in table.columns.values()], axis=0)
        rows = np.flatnonzero(filled if filled.any() else ~filled)
        images = find_images(table, image, mask, sizes, rows)
        X[rows, key] = [image.key for image in images]
        return images

    def _trained_on(self, members: Iterable[str]) -> list[str]:
        return sorted({name for m in members if (name := self.recipe.members[m].images)})

    def _extractor(self, name: str) -> Extractor:
        return ready(self.registry, name, self.stored.options[name])

    def _weights(self, name: str) -> Weights | None:
        if name not in self.stored.weights:
            return None
        file = self.folder / f"{name}.weights"
        if not file.is_file() or (found := load_weights(file)).digest != self.stored.weights[name]:
            raise self._damaged(file.name)
        return found

    def _damaged(self, name: str) -> InputError:
        return InputError(
            f"{self.folder / name} is missing or damaged. Repeat the run's command to write it."
        )
