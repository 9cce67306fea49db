"""`load`, `predict` and `validate`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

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
from penux_bench.results.run import Run, RunLike, opened

if TYPE_CHECKING:
    from penux_bench.apply.estimator import LockedModel


def load(
    run: RunLike,
    pipeline: str = "auto",
    *,
    mapping: MappingLike = None,
    accept_shift: str | Iterable[str] = (),
    plugins: Iterable[object] = (),
) -> LockedModel:
    """One of a run's locked models, as a fitted scikit-learn classifier that takes a DataFrame.

    This unpickles, so load only runs that you trust.
    """
    from penux_bench.apply.estimator import LockedModel

    return LockedModel(opened(run).path.resolve(), pipeline, mapping, accept_shift, plugins).fit()


def predict(
    run: RunLike,
    source: TableLike,
    *,
    out: str | Path | None = None,
    pipeline: str = "auto",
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
    if contributions is not None and contributions < 0:
        raise InputError("--contributions cannot be negative.")
    output = None if out is None else Output.claim(out, source)
    locked = Locked.of(opened(run), plugins)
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
    outcome: str | None = None,
    positive: Any = (),
    group: str | None = None,
    site: str | None = None,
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
    if len(mappings) not in (1, len(sources)):
        raise InputError(f"Give one --mapping, or one for each of the {len(sources)} cohorts.")
    if unrelated_keys and same_keys:
        raise InputError("Give --unrelated-keys or --same-keys, not both.")
    run = opened(run)
    locked = Locked.of(run, plugins)
    said = {"outcome": outcome, "positive": positive, "group": group, "site": site}
    keys = {"unrelated_keys": unrelated_keys, "same_keys": same_keys}
    choices = Choices.model_validate(said | keys | {"accept_shift": accept_shift})
    cohorts = []
    for place, (name, source) in enumerate(zip(_names(sources), sources, strict=True)):
        own = read_mapping(mappings[place % len(mappings)], locked.recipe)
        table = open_table(source, locked, own, file_settings)
        cohorts.append(read_cohort(name, table, locked, own, choices))
    found, beside = validated(run, locked, cohorts, choices, title), run.path.resolve()
    path = Path(
        out or beside.with_name(f"{beside.name}-validation-{found.manifest['data_hash'][:6]}")
    )
    with claim(path, found.identity, found.manifest) as folder:
        folder.begin(found.predictions, found.manifest)
        return finish(folder, found.tables, found.manifest)


def _names(sources: tuple[TableLike, ...]) -> list[str]:
    names = [Path(s).stem if isinstance(s, str | Path) else "new cohort" for s in sources]
    taken = [*names, DEVELOPMENT, EVERYONE]
    return [n if taken.count(n) == 1 else f"{n} {at}" for at, n in enumerate(names, 1)]
