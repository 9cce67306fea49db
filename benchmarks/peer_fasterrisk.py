"""The scorecard peer: FasterRisk, on each number's deciles, each level and each gap.

    PYTHON_WITH_FASTERRISK benchmarks/peer_fasterrisk.py cohort.csv --items 8

The file holds predictors, the outcome `y`, and `train`, which is false for the rows to score. The
last line printed is JSON. This runs in FasterRisk's own environment, without penux-bench.
"""

import argparse
import json
import time

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreOptimizer

PREDICTORS = 8
DECILES = np.arange(1, 10) / 10
# As for `points`. Rarer items would only be overfitted.
FEWEST_ROWS = 10


def items_of(values: pd.Series, train: pd.Series) -> list[pd.Series]:
    """Yes-or-no items. As for `points`, a gap takes the median and has an item of its own."""
    known = values[train].dropna()
    if values.dtype.kind not in "iuf":
        items = [values == level for level in known.unique()]
    else:
        cuts = known.quantile(DECILES, interpolation="lower").unique()
        filled = values.fillna(known.median())
        items = [filled <= cut for cut in cuts] + [filled < known.max()] * (known.nunique() == 2)
    distinct = {}
    for item in [*items, values.isna()]:
        if FEWEST_ROWS <= item[train].sum() <= train.sum() - FEWEST_ROWS:
            # An item and its opposite are one.
            distinct.setdefault((item[train] == item[train].iloc[0]).values.tobytes(), item)
    return list(distinct.values())


def scores(table: pd.DataFrame, most_items: int) -> dict:
    """By the best of its pool of scorecards, with the library's own defaults."""
    train = table["train"]
    groups = [items_of(table[name], train) for name in table.columns.drop(["y", "train"])]
    X = np.column_stack([item for group in groups for item in group]).astype(float)
    started = time.process_time()
    optimizer = RiskScoreOptimizer(
        X[train],
        2.0 * table["y"][train].to_numpy() - 1,
        # Its search fails if it runs out of items to add or to swap.
        k=min(most_items, X.shape[1] - 1),
        group_sparsity=PREDICTORS,
        featureIndex_to_groupIndex=np.repeat(np.arange(len(groups)), list(map(len, groups))),
    )
    optimizer.optimize()
    _, _, points = optimizer.get_models(0)
    return {"totals": (X[~train] @ points).tolist(), "seconds": time.process_time() - started}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--items", type=int, required=True)
    given = parser.parse_args()
    print(json.dumps(scores(pd.read_csv(given.file), given.items)))
