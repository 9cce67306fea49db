"""The tables that set development beside each new cohort. They hold aggregates only."""

import numpy as np
import pandas as pd
from scipy.special import expit

from penux_bench.apply.intake.shift import shift_table
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.contributions import log_odds
from penux_bench.data.cohort import Cohort
from penux_bench.model.calibration import Calibration
from penux_bench.plan.dealing import deal
from penux_bench.plan.reference import recorded_rows
from penux_bench.plugin_api.decisions import Calibrator
from penux_bench.plugin_api.metric import Metric
from penux_bench.stats.logistic import fit_logistic
from penux_bench.stats.predictions import Predictions
from penux_bench.stats.summary import summarise

Tables = dict[str, pd.DataFrame]
Risks = dict[str, np.ndarray]
COMPARED = {
    "leaderboard": "validation",
    "roc": "validation_roc",
    "calibration": "validation_calibration",
    "confusion": "validation_confusion",
    "subgroups": "validation_subgroups",
}
RECALIBRATION_FOLDS = 5
# Whichever calibrator the run had, an update for a new cohort is a slope and an intercept.
RECALIBRATOR = "logistic"


class Evaluation:
    """Collects cohorts one at a time, after the development figures of the run's `tables`."""

    def __init__(
        self,
        locked: Locked,
        tables: Tables,
        name: str,
        target_sensitivity: float | None,
        scores: list[str],
    ) -> None:
        """`scores` are the leaderboard rows of the clinical scores that every cohort has."""
        self.locked, self.target_sensitivity = locked, target_sensitivity
        self.names, recipe = [*locked.names, *scores], locked.recipe
        self.decisions = recipe.decisions | {n: recipe.scores[n].decision for n in scores}
        board = tables["leaderboard"]
        described = ["pipeline", "model", "imbalance", "selector", "features", "kind", "seconds"]
        known = board[board["pipeline"].isin(list(self.decisions))].filter([*described, "imputer"])
        reasons = [locked.failures.get(name, "") for name in known["pipeline"]]
        statuses = ["failed" if reason else "ok" for reason in reasons]
        self.pipelines = known.assign(status=statuses, reason=reasons)
        self._parts: dict[str, list[pd.DataFrame]] = {}
        self._compare(name, "development", tables)

    def predictions(self, rows: Cohort, risks: Risks) -> pd.DataFrame:
        predictions = Predictions()
        for name, risk in risks.items():
            predictions.add(name, rows.rows, rows.y, risk, self.decisions[name].threshold)
        return predictions.table()

    def summary(self, rows: Cohort, risks: Risks, with_subgroups: bool = False) -> Tables:
        """Every table that a run has for its predictions."""
        metrics = {metric.name: metric for metric in self.locked.registry.all(Metric)}
        return summarise(
            self.predictions(rows, risks),
            patient=pd.Series(rows.patient, rows.rows),
            person=pd.Series(rows.person, rows.rows),
            pipelines=self.pipelines,
            metrics=list(metrics.values()),
            reference=self.locked.recipe.reference,
            test_share=0.0,
            subgroups=rows.subgroups.set_axis(rows.rows) if with_subgroups else pd.DataFrame(),
            target_sensitivity=self.target_sensitivity,
            predictors=0,
            seed=self.locked.recipe.seed,
            rank_by=metrics.get(self.locked.recipe.rank_by),
            recommended=self.locked.recipe.recommended,
            recorded=recorded_rows(rows),
        )

    def add(
        self,
        name: str,
        rows: Cohort,
        risks: Risks,
        role: str = "cohort",
    ) -> Tables:
        """`role` is `cohort`, or `site` for one part of a cohort that is added too."""
        tables = self.summary(rows, risks, with_subgroups=role == "cohort")
        self._compare(name, role, tables)
        self.keep(
            "shift", name, shift_table(self.locked, rows, self.locked.used(self.locked.names))
        )
        calibrator = self.locked.registry.get(Calibrator, RECALIBRATOR)
        self.keep("recalibration", name, _recalibration(rows, risks, calibrator))
        return tables

    def keep(self, kind: str, cohort: str, table: pd.DataFrame) -> None:
        if len(table):
            named = table.assign(cohort=cohort)[["cohort", *table.columns]]
            self._parts.setdefault(kind, []).append(named)

    def tables(self) -> Tables:
        return {kind: pd.concat(parts, ignore_index=True) for kind, parts in self._parts.items()}

    def _compare(self, name: str, role: str, tables: Tables) -> None:
        for source, kind in COMPARED.items():
            if (table := tables.get(source)) is not None and len(table):
                self.keep(kind, name, table[table["pipeline"].isin(self.names)])
        counts = tables["overview"][["n", "patients", "events", "frozen", "exploratory"]]
        about = counts.assign(role=role, prevalence=counts["events"] / counts["n"])
        self.keep("cohorts", name, about)


def _recalibration(rows: Cohort, risks: Risks, calibrator: Calibrator) -> pd.DataFrame:
    """The Brier score after updating the intercept, or the slope too. Each update is scored on
    patients that it did not see, or recalibrating would always seem to help."""
    y = rows.y
    if min(len(np.unique(rows.patient[y == side])) for side in (0, 1)) < RECALIBRATION_FOLDS:
        return pd.DataFrame()
    folds, found = deal(y, rows.patient, RECALIBRATION_FOLDS, 0), []
    for name, risk in risks.items():
        score, shifted, refitted = log_odds(risk), np.empty(len(y)), np.empty(len(y))
        for held in (folds == fold for fold in range(RECALIBRATION_FOLDS)):
            shifted[held] = expit(score[held] + fit_logistic(y[~held], score[~held], 1.0)[0])
            refitted[held] = Calibration.learn(calibrator, y[~held], score[~held])(score[held])
        line = Calibration.learn(calibrator, y, score).values
        found.append(
            {
                "pipeline": name,
                "prevalence": y.mean(),
                "mean_risk": risk.mean(),
                "brier": np.mean((risk - y) ** 2),
                "brier_new_intercept": np.mean((shifted - y) ** 2),
                "brier_new_slope": np.mean((refitted - y) ** 2),
                "intercept_alone": fit_logistic(y, score, 1.0)[0],
                "intercept": line["intercept"],
                "slope": line["slope"],
            }
        )
    return pd.DataFrame(found)
