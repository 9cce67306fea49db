"""Run a chain of selectors on one training set, and hold what is left to a limit."""

from dataclasses import replace

import numpy as np

from penux_bench.model.forward import forward
from penux_bench.model.imputation import Imputation
from penux_bench.model.outputs import Selected
from penux_bench.model.preparation import Preparation
from penux_bench.plugin_api.steps import Selector

LIMIT = "max_predictors"


def select(
    chain: tuple[Selector, ...],
    preparation: Preparation,
    imputed: np.ndarray,
    y: np.ndarray,
    patient: np.ndarray,
    seed: int,
) -> Selected:
    """A category stays whole if any of its levels is chosen."""
    design = preparation.encode(preparation.scale(imputed))
    source, left = preparation.source, np.arange(design.shape[1])
    tables = []
    for selector in chain:
        if not len(left):
            break
        X = design[:, left].astype(float)
        selection = selector.select(X, y.astype(int), patient.copy(), seed, **selector.options)
        keep = np.asarray(selection.keep)
        if keep.dtype != bool or keep.shape != left.shape:
            raise ValueError(f"{selector.name} must give one True or False for each column")
        for name, table in selection.tables.items():
            columns = {key: np.asarray(values).tolist() for key, values in table.items()}
            if "column" in columns:
                columns["column"] = source[left[columns["column"]]].tolist()
            tables.append({"selector": selector.name, "name": name, "columns": columns})
        left = left[keep]
    kept = np.unique(preparation.imputed_column[left])
    return Selected(kept, np.unique(source[left]), tables)


def limited(
    selected: Selected, wide: Preparation, X: np.ndarray, y: np.ndarray, most: int, seed: int
) -> Selected:
    """At most `most` of the selected predictors. `kept` then counts the columns of the table that
    is imputed from those predictors alone."""
    chosen, tables, source = selected.chosen, selected.tables, wide.imputation.source
    if len(chosen) > most:
        table = _filled_alone(wide.imputation, X)
        steps = Preparation.learn(wide.imputation, table, "robust")
        steps = replace(steps, kept=selected.kept)
        numbers = np.flatnonzero(steps.imputed_column < len(wide.imputation.numeric))
        gains = forward(steps.encode(steps.scale(table)), steps.source, numbers, y, most, seed)
        chosen = np.array(sorted(gains))
        order = {"column": list(gains), "order": list(range(1, most + 1))}
        columns = order | {"gain": list(gains.values())}
        tables = [*tables, {"selector": LIMIT, "name": "forward_selection", "columns": columns}]
    narrow = np.flatnonzero(np.isin(source, chosen))
    return Selected(np.flatnonzero(np.isin(narrow, selected.kept)), chosen, tables)


class _OwnMedian:
    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), np.nanmedian(X, axis=0), X)


def _filled_alone(imputation: Imputation, X: np.ndarray) -> np.ndarray:
    """A column must not be chosen for what others put in its gaps, since they may not be kept."""
    return replace(imputation, filler=_OwnMedian()).apply(X)
