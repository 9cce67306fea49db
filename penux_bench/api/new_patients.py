"""`load`, `predict` and `validate`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import ValidationError

from penux_bench.api.arguments import require_types
from penux_bench.api.objects.columns import with_columns
from penux_bench.api.objects.plugins import as_plugins
from penux_bench.api.pages import finish
from penux_bench.apply.intake.mapping import MappingLike, read_mapping
from penux_bench.apply.intake.reading import TableLike, open_table
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.prediction import LISTED, Predictor
from penux_bench.apply.validation.cohorts import Choices, read_cohort
from penux_bench.apply.validation.writing import DEVELOPMENT, EVERYONE, validated
from penux_bench.data.cells.labels import spellings
from penux_bench.errors import InputError
from penux_bench.results.folder import claim
from penux_bench.results.ledger import Output
from penux_bench.results.row_labels import write_labels
from penux_bench.results.run import Run, RunLike, opened

if TYPE_CHECKING:
    from penux_bench.apply.estimator import LockedModel


def load(
    run: RunLike,
    pipeline: str | None = None,
    *,
    mapping: MappingLike = None,
    accept_shift: str | Iterable[str] = (),
    plugins: Iterable[object] = (),
) -> LockedModel:
    """One of a run's locked models, as a fitted scikit-learn classifier that takes a DataFrame.

    This unpickles, so load only runs that you trust.
    """
    from penux_bench.apply.estimator import LockedModel

    require_types(pipeline=pipeline, mapping=mapping, accept_shift=accept_shift)
    return LockedModel(
        opened(run).path.resolve(), pipeline, mapping, accept_shift, as_plugins(plugins)
    ).fit()


def predict(
    run: RunLike,
    source: TableLike,
    *,
    out: str | Path | None = None,
    pipeline: str | None = None,
    mapping: MappingLike = None,
    ids: str | Iterable[str] = (),
    contributions: int | None = None,
    exact_shap: bool = False,
    interval: bool = False,
    accept_shift: str | Iterable[str] = (),
    plugins: Iterable[object] = (),
    **file_settings: Any,
) -> pd.DataFrame:
    """Each row's risk, alert and largest SHAP contributions, in the order of `source`.

    `ids` are columns to copy over. `interval` adds percentiles from 100 bootstrap refits.
    Contributions that would take long are left out, unless `contributions` or `exact_shap` asks.
    """
    require_types(out=out, pipeline=pipeline, mapping=mapping, ids=ids)
    require_types(contributions=contributions, accept_shift=accept_shift)
    if contributions is not None and contributions < 0:
        raise InputError("--contributions is a number of predictors, and cannot be negative.")
    output = None if out is None else Output.claim(out, source)
    locked = Locked.of(opened(run), as_plugins(plugins))
    predictor = Predictor(locked, locked.named(pipeline), read_mapping(mapping, locked.recipe))
    table = open_table(source, locked, predictor.mapping, file_settings, every_row=True)
    copied = [table.find(name, "--id") for name in ([ids] if isinstance(ids, str) else ids)]
    asked = LISTED if exact_shap and contributions is None else contributions
    result = predictor.table(predictor.rows(table, accept_shift), asked, interval)
    for place, name in enumerate(dict.fromkeys(copied)):
        heading = f"{name} (given)" if name in result else name
        result.insert(place, heading, spellings(table.columns[name]).texts())
    if output:
        output.write(result)
    return result.set_axis(source.index) if isinstance(source, pd.DataFrame) else result


def validate(
    run: RunLike,
    *sources: TableLike,
    out: str | Path | None = None,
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
    """Score a run's locked models on new cohorts, and write a leaderboard and its page.

    `mapping` is a TOML file or a dict: one for all sources, or a list with one for each.
    """
    if not sources:
        raise InputError("Give at least one cohort to validate on.")
    mappings: list[Any] = list(mapping) if isinstance(mapping, list | tuple) else [mapping]
    for each in mappings:
        require_types(mapping=each)
    require_types(out=out, title=title)
    if len(mappings) not in (1, len(sources)):
        raise InputError(f"Give one --mapping, or one for each of the {len(sources)} cohorts.")
    if unrelated_keys and same_keys:
        raise InputError("Give --unrelated-keys or --same-keys, not both.")
    run = opened(run)
    locked = Locked.of(run, as_plugins(plugins))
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
        return finish(folder, found.tables, found.manifest, locked.registry)


def _names(sources: tuple[TableLike, ...]) -> list[str]:
    names = [Path(s).stem if isinstance(s, str | Path) else "new cohort" for s in sources]
    taken = [*names, DEVELOPMENT, EVERYONE]
    return [n if taken.count(n) == 1 else f"{n} {at}" for at, n in enumerate(names, 1)]
