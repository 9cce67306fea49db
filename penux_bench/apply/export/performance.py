"""How well an exported model did, and what its figures may owe to its being chosen."""

from typing import Any

import numpy as np
import pandas as pd

from penux_bench.apply.export.document import Estimate, Performance, Rivalry
from penux_bench.apply.locked.models import Locked
from penux_bench.results.run import HEADLINE, Run
from penux_bench.stats.small_groups import patients_in

METRICS = (*HEADLINE, "brier", "calibration_slope", "calibration_intercept")
SAME_AUC = 1e-9


def performance_of(run: Run, locked: Locked, name: str) -> Performance:
    labels, rows = run.tables["metrics"].set_index("metric")["label"], locked.patients
    held_out = run.tables.get("validation", pd.DataFrame(columns=["cohort"]))
    first = held_out["cohort"].iloc[0] if len(held_out) else None
    boards = pd.concat(
        [run.leaderboard.assign(cohort="development"), held_out[held_out["cohort"] != first]]
    )
    estimates = [
        _estimate(row, metric, labels[metric])
        for row in boards[boards["pipeline"] == name].to_dict("records")
        for metric in dict.fromkeys([*METRICS, run.rank_by["name"]])
        if _finite(row.get(metric, np.nan)) is not None
    ]
    plan = run.manifest["plan"]
    return Performance(
        rows=len(rows),
        patients=patients_in(rows.patient),
        events=int(rows.y.sum()),
        method="a held-out test set" if plan["holdout"] else "nested cross-validation",
        estimates=estimates,
        rivalry=rivalry_of(run, name),
    )


def _finite(value: float) -> float | None:
    return value if np.isfinite(value) else None


def _estimate(row: Any, metric: str, label: str) -> Estimate:
    return Estimate(
        cohort=row.get("cohort", "development"),
        metric=metric,
        label=label,
        value=row[metric],
        **{end: _finite(row[f"{metric}_{end}"]) for end in ("low", "high")},
    )


def rivalry_of(run: Run, name: str) -> Rivalry | None:
    """A figure above the pipeline's own belongs to better ones, and would flatter it."""
    board = run.leaderboard.set_index("pipeline")
    models = board.loc[(board["kind"] == "model") & board["auc"].notna(), "model"]
    if name not in models.index or len(models) == 1:
        return None
    fair: dict[str, Any] = {"all": board.loc["auto"]} if "auto" in board.index else {}
    for row in run.tables.get("simplicity", pd.DataFrame()).to_dict("records"):
        if row["role"] == "simple" and models.get(row["pipeline"]) == models[name]:
            fair["simple"] = row
    lower = [among for among, row in fair.items() if row["auc"] < board["auc"][name] - SAME_AUC]
    among = min(lower, key=lambda among: fair[among]["auc"], default="all")
    auc = _estimate(fair[among], "auc", "AUC") if lower else None
    return Rivalry.model_validate({"pipelines": len(models), "among": among, "auc": auc})
