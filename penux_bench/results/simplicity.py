"""The simple model beside the recommended one and the best single one."""

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted, candidates
from penux_bench.model.decisions import Decision
from penux_bench.plan.plan import Plan
from penux_bench.results.predictions import Combined
from penux_bench.stats.discrimination import area, difference
from penux_bench.stats.ranking import best_first
from penux_bench.stats.sample import unpack

SIMPLE = "(simple)"


def _simple_predictions(
    plan: Plan, fitted: Fitted, predictions: pd.DataFrame, names: list[str]
) -> pd.DataFrame:
    """Each training set picks its own simple pipeline, by the rule that picks the locked one."""
    picks = []
    for index, split in enumerate(plan.splits.outer):
        offered = candidates(plan, split, {name: fitted.evaluations[name][index] for name in names})
        best = best_first({name: each.standing for name, each in offered.items()})[0]
        picks.append({"pipeline": best, "repeat": split.repeat, "fold": split.fold})
    own = predictions[predictions["pipeline"].isin(names)].astype({"pipeline": str})
    return own.merge(pd.DataFrame(picks)).assign(pipeline=SIMPLE)


def predictors_needed(fitted: Fitted, decision: Decision) -> int:
    return len({at for name in decision.members for at in fitted.locked[name].predictors})


def simplicity_table(plan: Plan, fitted: Fitted, combined: Combined) -> pd.DataFrame:
    """Empty unless a simple model and another were both locked."""
    simple = [name for name in best_first(fitted.standings) if plan.pipelines[name].model.simple]
    if not 0 < len(simple) < len(fitted.standings) or simple[0] not in combined.locked:
        return pd.DataFrame()
    every = combined.predictions
    rows = {"recommended": plan.recommended, "single": "auto", "simple": SIMPLE}
    blends = every[every["pipeline"].isin(rows.values())].astype({"pipeline": str})
    sample, predicted = unpack(
        pd.concat([blends, _simple_predictions(plan, fitted, every, simple)]),
        pd.Series(plan.cohort.patient, plan.cohort.rows),
        plan.splits.test_share,
    )
    areas = {role: area(sample, predicted[name].risk) for role, name in rows.items()}
    if not np.isfinite(areas["simple"].value):
        return pd.DataFrame()
    table = []
    for role, name in (rows | {"simple": simple[0]}).items():
        members = list(combined.locked[name].members)
        row = {"role": role, "pipeline": name if len(members) > 1 else members[0]}
        final = {
            "members": len(members),
            "predictors": predictors_needed(fitted, combined.locked[name]),
        }
        figures = areas[role].estimate().columns("auc")
        if role != "recommended":
            gap = difference(areas[role], areas["recommended"]).columns()
            figures["difference"] = gap["difference"]
            figures |= {f"difference_{end}": gap[end] for end in ("low", "high")}
        table.append(row | final | figures)
    return pd.DataFrame(table)
