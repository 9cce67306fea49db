"""A predictor's levels as every table spells them. `predict` loads this, so it needs no scipy."""

import numpy as np

from penux_bench.data.cohort import Column


def level_names(column: Column, codes: np.ndarray) -> list[str]:
    return [column.levels[int(code)] if column.levels else f"{code:g}" for code in codes]
