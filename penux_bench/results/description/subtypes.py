"""Where each pipeline's errors fall among the subtypes that the user named."""

import numpy as np
import pandas as pd

from penux_bench.results.description.baseline import NOT_RECORDED
from penux_bench.stats.intervals import wilson
from penux_bench.stats.small_groups import SMALLEST_GROUP, Cells, merged_name


def subtype_errors(
    predictions: pd.DataFrame, subtype: pd.Series, patient: pd.Series
) -> pd.DataFrame:
    """Both series are indexed by row. Counts are means over repeats, at the locked thresholds."""
    labels = subtype.loc[np.unique(predictions["row"])].astype("string").fillna(NOT_RECORDED)
    codes, names = pd.factorize(labels)
    cells = Cells(codes, 0, patient.loc[labels.index].to_numpy(), len(names))
    rare = cells.pooled(SMALLEST_GROUP)
    merged = merged_name(names.to_numpy()[rare], cells.counts[rare, 0] >= SMALLEST_GROUP)
    labels = labels.mask(rare[codes], merged)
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
