"""A leaderboard's figures as text, for the terminal and the notebook."""

from typing import Any

import pandas as pd

TWO_DECIMALS = (
    *("sensitivity", "specificity", "ppv", "npv"),
    *("calibration_slope", "calibration_intercept"),
)


def metric_text(row: dict[Any, Any], name: str, with_interval: bool = True) -> str:
    if pd.isna(row[name]):
        return "undefined"
    digits, low, high = 2 if name in TWO_DECIMALS else 3, row[f"{name}_low"], row[f"{name}_high"]
    between = " to " if low < 0 else "–"
    interval = f" ({low:.{digits}f}{between}{high:.{digits}f})" * (with_interval and pd.notna(low))
    return f"{row[name]:.{digits}f}{interval}"
