"""`load` and `predict`. Each takes a run or an export."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from penux_bench.api.arguments import require_types
from penux_bench.api.objects.plugins import as_plugins
from penux_bench.apply.export.opening import export_file, open_models
from penux_bench.apply.intake.mapping import MappingLike, read_mapping
from penux_bench.apply.intake.reading import TableLike, open_table
from penux_bench.apply.risk.prediction import LISTED, Predictor
from penux_bench.data.cells.labels import spellings
from penux_bench.errors import InputError
from penux_bench.results.ledger import Output
from penux_bench.results.run import RunLike, opened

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

    A run may be unpickled, so load only runs that you trust. An export never is.
    """
    from penux_bench.apply.estimator import LockedModel

    require_types(pipeline=pipeline, mapping=mapping, accept_shift=accept_shift)
    folder = (export_file(run) or opened(run).path).resolve()
    return LockedModel(folder, pipeline, mapping, accept_shift, as_plugins(plugins)).fit()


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

    `ids` are columns to copy over. `interval` adds each risk's range over other development
    samples.
    Contributions that would take long are left out, unless `contributions` or `exact_shap` asks.
    """
    require_types(out=out, pipeline=pipeline, mapping=mapping, ids=ids)
    require_types(contributions=contributions, accept_shift=accept_shift)
    if contributions is not None and contributions < 0:
        raise InputError("--contributions is a number of predictors, and cannot be negative.")
    output = None if out is None else Output.claim(out, source)
    _, locked = open_models(run, as_plugins(plugins))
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
