"""The index of the user's DataFrame, kept beside the predictions so that they join back to it."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from penux_bench.files import replacing

FILE = "private/index.parquet"


def _storable(index: pd.Index) -> pd.Index:
    """Parquet has no type for labels of mixed kinds, or for any object."""
    if isinstance(index, pd.MultiIndex):
        return index.set_levels([_storable(level) for level in index.levels])
    is_mixed = index.inferred_type.startswith(("mixed", "unknown", "complex"))
    return index.map(str) if is_mixed else index


def write_labels(folder: Path, predictions: pd.DataFrame, sources: Mapping[str, object]) -> None:
    """`sources` are by cohort. A file's rows are labelled by position, as pandas would read it."""
    if not any(isinstance(source, pd.DataFrame) for source in sources.values()):
        (folder / FILE).unlink(missing_ok=True)
        return
    rows, parts, places = predictions["row"].to_numpy(), [], []
    for name, source in sources.items():
        own = np.flatnonzero(predictions["cohort"] == name) if len(sources) > 1 else slice(None)
        at = rows[own]
        parts.append(source.index.take(at) if isinstance(source, pd.DataFrame) else pd.Index(at))
        places.append(np.arange(len(rows))[own])
    labels = parts[0].append(parts[1:]).take(np.argsort(np.concatenate(places)))
    # An index named like a column would make that name ambiguous.
    labels.names = [None if n is None or n in predictions else str(n) for n in labels.names]
    with replacing(folder / FILE) as file, warnings.catch_warnings(action="ignore"):
        pd.DataFrame(index=_storable(labels)).to_parquet(file, index=True)
