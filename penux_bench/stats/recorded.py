"""A clinical score is compared only where it was recorded. Filled gaps would flatter a rival."""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import pandas as pd

Pairs = Callable[[pd.DataFrame], pd.DataFrame]
"""Takes predictions, and gives rows that each compare a `pipeline` with a `baseline`."""


def _involved(pairs: pd.DataFrame, recorded: Mapping[str, np.ndarray]) -> pd.Series:
    both = zip(pairs["pipeline"], pairs["baseline"], strict=True)
    return pd.Series([frozenset(recorded.keys() & pair) for pair in both], pairs.index, object)


def where_recorded(
    whole: pd.DataFrame, pairs: Pairs, predictions: pd.DataFrame, recorded: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """`whole` is from all predictions. `recorded` has the rows of each score that has gaps.

    A pair that those rows cannot compare is left out.
    """
    if not recorded or whole.empty:
        return whole
    involved, parts = _involved(whole, recorded), []
    for scores in dict.fromkeys(involved):
        own = whole
        if scores:
            rows = reduce(np.intersect1d, (recorded[name] for name in scores))
            known = predictions[predictions["row"].isin(rows)]
            if known["outcome"].nunique() < 2 or (own := pairs(known)).empty:
                continue
            own = own.assign(recorded_rows=known["row"].nunique())
        parts.append(own[_involved(own, recorded) == scores])
    return pd.concat(parts or [whole[:0]], ignore_index=True)
