"""The long table of predictions, from which every figure is computed."""

from typing import Any

import numpy as np
import pandas as pd


class Predictions:
    """Collects arrays: a DataFrame for each fold and pipeline would be slow."""

    def __init__(self) -> None:
        self._names: dict[str, int] = {}
        self._parts: list[dict[str, np.ndarray]] = []

    def add(
        self,
        pipeline: str,
        rows: np.ndarray,
        outcome: np.ndarray,
        risk: np.ndarray,
        threshold: float,
        *,
        raw_risk: np.ndarray | float = np.nan,
        repeat: int = 0,
        fold: int = 0,
    ) -> None:
        """A frozen model has one repeat and one fold."""
        columns: dict[str, Any] = {
            "row": rows.astype(np.int32),
            "repeat": np.int16(repeat),
            "fold": np.int32(fold),
            "pipeline": np.int32(self._names.setdefault(pipeline, len(self._names))),
            "outcome": outcome.astype(np.int8),
            "risk": risk,
            "threshold": float(threshold),
            "raw_risk": raw_risk,
        }
        self._parts.append({k: np.broadcast_to(value, len(rows)) for k, value in columns.items()})

    def table(self) -> pd.DataFrame:
        """By pipeline, in the order that they were first added."""
        parts = sorted(self._parts, key=lambda part: part["pipeline"][0])
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        names = pd.Categorical.from_codes(columns["pipeline"], list(self._names))
        return pd.DataFrame({**columns, "pipeline": names}, copy=False)
