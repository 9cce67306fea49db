"""Run a chain of selectors on one training set."""

import numpy as np

from penux_bench.model.outputs import Selected
from penux_bench.model.preparation import Preparation
from penux_bench.plugin_api.steps import Selector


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
