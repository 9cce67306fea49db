"""Several cohorts or sites together: a pooled AUC, and leave-one-cohort-out validation."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from penux_bench.apply.risk.completion import Completion
from penux_bench.apply.validation.evaluation import Evaluation
from penux_bench.data.cohort import Cohort
from penux_bench.errors import describe
from penux_bench.model.estimators import FittedPipeline
from penux_bench.notes import notify
from penux_bench.stats.intervals import Spread, Z

AUC = ["auc", "auc_low", "auc_high"]


def pooled_aucs(validation: pd.DataFrame) -> pd.DataFrame:
    """A random-effects mean of each pipeline's logit AUCs (DerSimonian and Laird), with
    Hartung and Knapp's interval, never narrower than the plain one."""
    rows = []
    for name, part in validation.dropna(subset=AUC).groupby("pipeline", sort=False):
        if (count := len(part)) < 2:
            continue
        value, low, high = logit(part[AUC].to_numpy(float).clip(0.005, 0.995)).T
        variance = np.maximum((high - low) / (2 * Z), 1e-3) ** 2
        weight = 1 / variance
        q = (weight * (value - np.average(value, weights=weight)) ** 2).sum()
        excess = max(q - count + 1, 0)
        weight = 1 / (variance + excess / (weight.sum() - (weight**2).sum() / weight.sum()))
        mean = np.average(value, weights=weight)
        scatter = max((weight * (value - mean) ** 2).sum() / (count - 1), 1)
        margin = Spread(scatter / weight.sum(), count - 1).margin()
        estimate = expit([mean, mean - margin, mean + margin])
        rows.append((name, count, *estimate, excess / q if excess else 0.0))
    return pd.DataFrame(rows, columns=["pipeline", "cohorts", *AUC, "i_squared"])


def _risk(completion: Completion, refits: dict[str, FittedPipeline], new: Cohort) -> np.ndarray:
    decision = completion.locked.recipe.decisions[completion.name]
    return completion.risk(
        new, lambda rows: decision.risk({m: refits[m].output(rows) for m in decision.members})
    )


def leave_one_out(evaluation: Evaluation, rows: Cohort, parts: dict[str, np.ndarray]) -> None:
    """Refit the recommended model and the reference on all cohorts but one, and score that one.

    Development is never the one left out, because the settings were tuned on it.
    """
    locked = evaluation.locked
    names = [
        name
        for name in (locked.recipe.recommended, locked.recipe.reference or "")
        if name in locked.names
    ]
    for cohort, inside in parts.items():
        others = rows.take(~np.isin(rows.patient, rows.patient[inside]))
        training = Cohort.joined([locked.with_scans(locked.members(names)), others])
        tested = rows.take(inside)
        try:
            refits = {
                member: locked.refitted(member, training, f"without {cohort}")
                for member in locked.members(names)
            }
            risks = {name: _risk(Completion(locked, name), refits, tested) for name in names}
        except Exception as error:
            notify([f"Could not refit without {cohort}: {describe(error)}"])
            continue
        board = evaluation.summary(tested, risks)["leaderboard"]
        found = board.loc[board["pipeline"].isin(names), ["pipeline", "n", "events", *AUC]]
        evaluation.keep("leave_one_out", cohort, found.assign(training_rows=len(training)))
