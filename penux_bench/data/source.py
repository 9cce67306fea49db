"""Work out what SOURCE is: a table, a dataset plugin or an experiment file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from penux_bench.errors import InputError, suggestion
from penux_bench.plugin_api.registry import Registry, lacking_library
from penux_bench.plugin_api.steps import Dataset
from penux_bench.settings.experiment import Experiment, read_toml, validated

SourceLike: TypeAlias = str | Path | pd.DataFrame | Experiment


@dataclass(frozen=True)
class Source:
    name: str
    table: Path | pd.DataFrame
    dataset: Dataset | None = None


def _stated(source: SourceLike) -> tuple[dict[str, Any], Path] | None:
    """An experiment's settings, and the folder that its paths start from."""
    if isinstance(source, Experiment):
        return source.model_dump(exclude_unset=True), Path()
    if not isinstance(source, str | Path) or Path(source).suffix.lower() != ".toml":
        return None
    settings, folder = read_toml(Path(source).expanduser()), Path(source).expanduser().parent
    for key in ("out", "weights", "dictionary"):
        if isinstance(settings.get(key), str):
            settings[key] = folder / Path(settings[key]).expanduser()
    return settings, folder


def needs_an_outcome(source: SourceLike) -> bool:
    """It is a table that says nothing of its columns. A source that can't be found is not."""
    try:
        settings, folder = _stated(source) or ({"data": source}, Path())
    except InputError:
        return False
    data = settings.get("data")
    is_file = isinstance(data, str | Path) and (folder / Path(data).expanduser()).is_file()
    return "outcome" not in settings and (is_file or isinstance(data, pd.DataFrame))


def resolve(
    source: SourceLike, given: dict[str, Any], registry: Registry
) -> tuple[Source, Experiment]:
    """Given settings win over an experiment file's, and those over a dataset's."""
    stated = _stated(source)
    if stated is None and "data" in given:
        raise InputError("--data swaps the cohort of an experiment file, but SOURCE is not one.")
    settings, folder = stated or ({"data": source}, Path())
    if "data" in given:
        folder = Path()
    if "outcome" in settings and given.get("outcome", settings["outcome"]) != settings["outcome"]:
        # The file's event value belongs to the file's outcome, and could invert another.
        settings.pop("positive", None)
    settings |= given
    found = _find(settings.pop("data", None), folder, registry, settings.get("dataset_options", {}))
    defaults = found.dataset.settings if found.dataset else {}
    if settings.get("outcome", defaults.get("outcome")) != defaults.get("outcome"):
        defaults = {key: value for key, value in defaults.items() if key != "positive"}
    experiment = validated({**defaults, **settings, "data": found.name})
    if found.dataset:
        own = validated({**found.dataset.settings})
        if (own.outcome, own.positive) != (experiment.outcome, experiment.positive):
            # Its words would name another event than the one predicted.
            other = replace(found.dataset, outcome_name="", outcome_definition="")
            found = replace(found, dataset=other)
    return found, experiment


def _find(data: object, folder: Path, registry: Registry, options: dict[str, Any]) -> Source:
    if isinstance(data, pd.DataFrame):
        return Source("DataFrame", data)
    if data is None:
        raise InputError("The experiment names no cohort. Give one with --data.")
    if not isinstance(data, str | Path):
        raise InputError(f"A cohort is a path, a name or a DataFrame, not a {type(data).__name__}.")
    path = folder / Path(data).expanduser()
    if path.is_file():
        return Source(path.name, path)
    datasets = {dataset.name: dataset for dataset in registry.all(Dataset)}
    if (dataset := datasets.get(str(data))) is None:
        raise InputError(
            f"{str(path)!r} is neither a file nor a dataset.{suggestion(str(data), datasets)} "
            f"Datasets: {', '.join(datasets)}."
        )
    if lacking := lacking_library(dataset.name, dataset.libraries, dataset.extra):
        raise InputError(lacking)
    try:
        return Source(dataset.name, dataset.load(**options), dataset)
    except (TypeError, ValueError) as error:
        raise InputError(f"The dataset {dataset.name} did not load: {error}") from error
