"""The table of how far the recommended model's risks move over refits, by bands of risk."""

import numpy as np
import pandas as pd

from penux_bench.execute.stages import Fitted
from penux_bench.model.decisions import Decision
from penux_bench.model.halves import HALVES, is_calibrated, left_out_risks
from penux_bench.plan.plan import Plan
from penux_bench.stats.bands import risk_bands
from penux_bench.stats.small_groups import SMALLEST_GROUP, patients_in
from penux_bench.stats.stability import ENDS, FOR_CHOICES, Stability, ends, flips

MOST_BANDS = 10


def stability_table(plan: Plan, fitted: Fitted, locked: dict[str, Decision]) -> pd.DataFrame:
    """A patient's own risk is the one that the final inner folds gave, since the locked model
    has seen their outcome."""
    cohort, decision = plan.cohort, locked.get(plan.recommended)
    if decision is None or not decision.members.keys() <= fitted.halves.keys():
        return pd.DataFrame()
    refits = left_out_risks(decision, {m: fitted.halves[m].outputs for m in decision.members})
    stability = Stability.of(refits, cohort.y, cohort.patient, is_calibrated(decision))
    rows = plan.splits.final.inner_rows
    risk = decision.risk({m: fitted.final[m].inner_output for m in decision.members})
    scored = ~np.isnan(refits[:, rows]).all(axis=0)
    rows, risk = rows[scored], risk[scored]
    if patients_in(cohort.person[rows]) < SMALLEST_GROUP:
        return pd.DataFrame()
    spread = stability.spread(refits[:, rows])
    each = pd.DataFrame(ends(risk, spread), columns=ENDS).assign(
        risk=risk, alert_flips=flips(risk, spread, decision.threshold)
    )
    bands = each.groupby(risk_bands(risk, cohort.person[rows], MOST_BANDS))
    table = bands.mean().assign(
        pipeline=plan.recommended,
        share=bands.size() / len(each),
        threshold=decision.threshold,
        refits=HALVES,
        calibrated=is_calibrated(decision),
        widening=FOR_CHOICES,
    )
    first = ["pipeline", "share", "risk"]
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)
