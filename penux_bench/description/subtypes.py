"""Where each pipeline's errors fall among the subtypes that the user named."""

import numpy as np
import pandas as pd

from penux_bench.description.cells import merged_name, pooled_levels
from penux_bench.stats.curves import SMALLEST_GROUP
from penux_bench.stats.intervals import wilson


def subtype_errors(predictions: pd.DataFrame, subtype: pd.Series) -> pd.DataFrame:
    """`subtype` is indexed by row. Counts are means over repeats, at the locked thresholds."""
    labels = subtype.loc[np.unique(predictions["row"])].astype("string").fillna("(not recorded)")
    sizes = labels.value_counts()
    rare = sizes[pooled_levels(sizes.to_numpy()[:, None], SMALLEST_GROUP)]
    merged = merged_name(rare.index.to_numpy(), rare.to_numpy() >= SMALLEST_GROUP)
    labels = labels.mask(labels.isin(rare.index), merged)
    alert, event = predictions["risk"] >= predictions["threshold"], predictions["outcome"] == 1
    entries = pd.DataFrame(
        {
            "pipeline": predictions["pipeline"],
            "subtype": labels.astype("category").loc[predictions["row"]].array,
            "missed": event & ~alert,
            "false_alerts": alert & ~event,
        }
    )
    table = entries.groupby(["pipeline", "subtype"], observed=True).mean().reset_index()
    table = table.astype({"pipeline": str, "subtype": str})
    table.insert(2, "n", table["subtype"].map(labels.value_counts()).astype(int))
    wrong = table["missed"] + table["false_alerts"]
    table[["error", "error_low", "error_high"]] = list(map(wilson, wrong, table["n"]))
    table[["missed", "false_alerts"]] = table[["missed", "false_alerts"]].mul(table["n"], axis=0)
    return table
