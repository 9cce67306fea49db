"""The cohorts that a suite's sources stand for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from penux_bench.api.several import one_by_one
from penux_bench.data.source import needs_an_outcome
from penux_bench.errors import InputError
from penux_bench.phrases import first_unused
from penux_bench.plugin_api.registry import Registry, lacking_library
from penux_bench.plugin_api.steps import Dataset
from penux_bench.settings.cohort import CohortSettings


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    """It holds no folder's name, since the site lists a cohort that failed."""
    source: Any
    title: str | None
    is_plain_table: bool


def settings_for(member: Member, members: list[Member], settings: dict[str, Any]) -> dict[str, Any]:
    """Beside plain tables, settings about columns and files can be meant only for those."""
    if not member.is_plain_table and any(other.is_plain_table for other in members):
        settings = {k: v for k, v in settings.items() if k not in CohortSettings.model_fields}
    return settings | ({"title": member.title} if member.title else {})


def _flattened(sources: Iterable[Any]) -> Iterator[tuple[str | None, Any]]:
    for source in sources:
        if isinstance(source, Mapping):
            yield from ((str(title), each) for title, each in source.items())
        else:
            yield from ((None, each) for each in one_by_one(source))


def _expanded(source: Any, registry: Registry) -> list[Any]:
    if not isinstance(source, str) or Path(source).is_file():
        return [source]
    datasets = [dataset for dataset in registry.all(Dataset) if dataset.suite == source]
    for libraries, extra in {(dataset.libraries, dataset.extra) for dataset in datasets}:
        if lacking := lacking_library(source, libraries, extra):
            raise InputError(lacking)
    return [dataset.name for dataset in datasets] or [source]


def members_of(sources: Iterable[Any], registry: Registry) -> list[Member]:
    """A source that is given twice runs once."""
    found: dict[object, Member] = {}
    for title, given in _flattened(sources):
        for source in _expanded(given, registry):
            is_named = isinstance(source, str | Path)
            base = title or (Path(source).name if is_named else f"cohort {len(found) + 1}")
            name = first_unused(base, (member.name for member in found.values()), " ({})")
            member = Member(name, source, title, needs_an_outcome(source))
            found.setdefault(
                Path(source).expanduser().resolve() if is_named else id(source), member
            )
    if not found:
        raise InputError("Give at least one file, dataset or experiment, or the suite 'clinical'.")
    return list(found.values())
