"""`validate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from penux_bench.api.arguments import require_types
from penux_bench.api.objects.columns import with_columns
from penux_bench.api.objects.plugins import as_plugins
from penux_bench.api.pages import finish
from penux_bench.apply.export.opening import open_models
from penux_bench.apply.intake.mapping import MappingLike, read_mapping
from penux_bench.apply.intake.reading import TableLike, open_table
from penux_bench.apply.validation.cohorts import Choices, read_cohort
from penux_bench.apply.validation.writing import DEVELOPMENT, EVERYONE, validated
from penux_bench.errors import InputError
from penux_bench.results.folder import claim
from penux_bench.results.row_labels import write_labels
from penux_bench.results.run import Run, RunLike


def validate(
    run: RunLike,
    *sources: TableLike,
    out: str | Path | None = None,
    pipeline: str | None = None,
    mapping: MappingLike | Iterable[MappingLike] = None,
    outcome: Any = None,
    positive: Any = (),
    group: Any = None,
    site: Any = None,
    accept_shift: str | Iterable[str] = (),
    unrelated_keys: bool = False,
    same_keys: bool = False,
    title: str | None = None,
    plugins: Iterable[object] = (),
    **file_settings: Any,
) -> Run:
    """Score a run's locked models, or an export, on new cohorts, and write the results' page.

    `mapping` is a TOML file or a dict: one for all sources, or a list with one for each.
    `pipeline` adds one that finished but was not locked.
    """
    if not sources:
        raise InputError("Give at least one cohort to validate on.")
    mappings: list[Any] = list(mapping) if isinstance(mapping, list | tuple) else [mapping]
    for each in mappings:
        require_types(mapping=each)
    require_types(out=out, title=title, pipeline=pipeline)
    if len(mappings) not in (1, len(sources)):
        raise InputError(f"Give one --mapping, or one for each of the {len(sources)} cohorts.")
    if unrelated_keys and same_keys:
        raise InputError("Give --unrelated-keys or --same-keys, not both.")
    run, locked = open_models(run, as_plugins(plugins))
    locked.named(pipeline)
    said = {"outcome": outcome, "positive": positive, "group": group, "site": site}
    only, said = with_columns(sources[0] if len(sources) == 1 else None, said)
    sources = (only,) if len(sources) == 1 else sources
    keys = {"unrelated_keys": unrelated_keys, "same_keys": same_keys}
    try:
        choices = Choices.model_validate(said | keys | {"accept_shift": accept_shift})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{first['loc'][0]} cannot be {first['input']!r:.60}: {first['msg']}."
        ) from None
    cohorts, named = [], dict(zip(_names(sources), sources, strict=True))
    for place, (name, source) in enumerate(named.items()):
        own = read_mapping(mappings[place % len(mappings)], locked.recipe)
        table = open_table(source, locked, own, file_settings)
        cohorts.append(read_cohort(name, table, locked, own, choices))
    found, beside = validated(run, locked, cohorts, choices, title), run.path.resolve()
    path = Path(
        out or beside.with_name(f"{beside.name}-validation-{found.manifest['data_hash'][:6]}")
    )
    with claim(path, found.identity, found.manifest) as folder:
        folder.begin(found.predictions, found.manifest)
        write_labels(folder.path, found.predictions, named)
        for name, table in found.private_tables.items():
            folder.write_private(name, table)
        folder.keep_development(found.development_tables)
        return finish(folder, found.tables, found.manifest, locked.registry)


def _names(sources: tuple[TableLike, ...]) -> list[str]:
    names = [Path(s).stem if isinstance(s, str | Path) else "new cohort" for s in sources]
    taken = [*names, DEVELOPMENT, EVERYONE]
    return [n if taken.count(n) == 1 else f"{n} {at}" for at, n in enumerate(names, 1)]
