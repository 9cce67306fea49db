"""An export has no patients to compare with, but its summaries still tell its own cohort."""

import numpy as np

from penux_bench.apply.export.document import PERCENTILES
from penux_bench.apply.export.exported import Exported
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError

QUARTILES = (25, 50, 75)
ROUNDING = 0.005
FEWEST_AGREEING = 0.95
NO_OVERLAP_CHECK = (
    "This model came as an export, which holds no patient, so nobody could be recognised from "
    "development. If any of these patients were in it, the figures are too good."
)


def stop_at_development(locked: Exported, rows: Cohort, name: str) -> None:
    size, same = locked.document.performance, []
    if (len(rows), int(rows.y.sum())) != (size.rows, size.events):
        return
    for described, values in zip(locked.document.inputs, rows.X.T, strict=True):
        if described.quantiles and len(known := values[~np.isnan(values)]):
            then = np.array(described.quantiles)[np.isin(PERCENTILES, QUARTILES)]
            now = np.percentile(known, QUARTILES, method="nearest")
            same += list(np.abs(now - then) <= ROUNDING * np.abs(then))
    if same and np.mean(same) >= FEWEST_AGREEING:
        raise InputError(
            f"{name} has the development cohort's rows, events and quartiles, so it seems to be "
            "that cohort, and cannot validate this model."
        )
