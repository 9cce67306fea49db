"""Choose what to derive from a cohort's images, and make room for it among the columns."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import cpu_count

from penux_bench.data.cohort import Cohort, Column
from penux_bench.data.images import Image, refuse_bad_images
from penux_bench.errors import InputError
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import Registry, lacking_library
from penux_bench.settings.experiment import Experiment

TABLE = "table"


def _lacking(extractor: Extractor) -> str | None:
    return lacking_library(extractor.name, extractor.libraries, extractor.extra)


def ready(registry: Registry, name: str, options: dict[str, Any]) -> Extractor:
    """The extractor with the options that a run recorded, if its libraries are installed."""
    extractor = registry.get(Extractor, name)
    if lacking := _lacking(extractor):
        raise InputError(lacking)
    return replace(extractor, options={**extractor.options, **extractor.former_options, **options})


def choose_extractors(
    experiment: Experiment, registry: Registry, models: Sequence[Model]
) -> tuple[dict[str, Extractor], list[str]]:
    """All that the run needs, and the names of those that give columns."""
    for name, options in experiment.extractor_options.items():
        known = registry.get(Extractor, name).options
        if unknown := sorted(set(options) - set(known)):
            raise InputError(
                f"The extractor {name} has no option {unknown[0]!r}. Options: {', '.join(known)}."
            )
    giving = [name for name in experiment.extractors if name != "none"]
    if experiment.image and not experiment.extractors and not all(m.images for m in models):
        giving = _defaults(experiment, registry)
    needed = dict.fromkeys([*giving, *(model.images for model in models if model.images)])
    chosen = {}
    for name in needed:
        stated = experiment.extractor_options.get(name, {})
        chosen[name] = ready(registry, name, {**registry.get(Extractor, name).options, **stated})
    for name, extractor in chosen.items():
        if experiment.image is None:
            raise InputError(f"{name} needs images: name their column with --image.")
        if extractor.needs_mask and experiment.mask is None:
            raise InputError(f"{name} needs an outline on each image: name its column with --mask.")
    return chosen, giving


def _defaults(experiment: Experiment, registry: Registry) -> list[str]:
    suitable = [
        extractor
        for extractor in registry.all(Extractor)
        if extractor.default and (experiment.mask or not extractor.needs_mask)
    ]
    lacking = {extractor.name: _lacking(extractor) for extractor in suitable}
    if all(lacking.values()):
        raise InputError(" ".join(["Nothing can read the images.", *map(str, lacking.values())]))
    return [name for name, problem in lacking.items() if not problem]


def check_images(images: Sequence[Image], extractors: Iterable[Extractor]) -> None:
    """Read every image as each extractor will, so that no fit starts before a bad one is named."""
    readers = {(e.read, repr(dict(e.options))): e for e in extractors}.values()

    def problem(image: Image) -> str | None:
        try:
            for extractor in readers:
                extractor.read(image.files, **extractor.options)
        except InputError as error:
            raise InputError(f"extractor_options.{extractor.name}: {error}") from None
        except ValueError as error:
            return str(error)
        return None

    with ThreadPoolExecutor(cpu_count()) as threads:
        found = threads.map(lambda image: image.problem or problem(image), images)
        refuse_bad_images({i.row: text for i, text in zip(images, found, strict=True) if text})


def derived_columns(extractor: Extractor) -> list[Column]:
    name = extractor.name
    return [Column(f"{name}:{column}", derived_by=name) for column in extractor.columns()]


def with_columns(cohort: Cohort, added: Sequence[Column]) -> Cohort:
    """They hold gaps until the run has derived them."""
    X = np.hstack([cohort.X, np.full((len(cohort.X), len(added)), np.nan)]) if added else cohort.X
    return replace(cohort, X=X, columns=(*cohort.columns, *added))


def extractors_behind(columns: Iterable[Column]) -> list[str]:
    return list({c.derived_by: None for c in columns if c.derived_by})


def default_sets(cohort: Cohort) -> dict[str | None, np.ndarray]:
    """The table, each extractor's columns, and the table joined to each of those."""
    table = cohort.derived_by(None)
    sets: dict[str | None, np.ndarray] = {TABLE: table} if len(table) else {}
    for name in extractors_behind(cohort.columns):
        sets[name] = cohort.derived_by(name)
        if len(table):
            sets[f"fusion_{name}"] = np.concatenate([table, sets[name]])
    return sets
