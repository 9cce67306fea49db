"""The tables that set development beside each new cohort. They hold aggregates only."""

import numpy as np
import pandas as pd
from scipy.special import expit

from penux_bench.apply.intake.shift import shift_table
from penux_bench.apply.locked.log_odds import log_odds
from penux_bench.apply.locked.models import Locked
from penux_bench.data.cohort import Cohort
from penux_bench.plan.dealing import deal
from penux_bench.plan.reference import recorded_rows
from penux_bench.plugin_api.metric import Metric
from penux_bench.results.description.two_cohorts import Side, compare_cohorts
from penux_bench.stats.logistic import fit_logistic
from penux_bench.stats.predictions import Predictions
from penux_bench.stats.summary import summarise

Tables = dict[str, pd.DataFrame]
Risks = dict[str, np.ndarray]
COMPARED = {
    "leaderboard": "validation",
    "roc": "validation_roc",
    "calibration": "validation_calibration",
    "smooth_calibration": "validation_smooth_calibration",
    "risk_distribution": "validation_risk_distribution",
    "decision": "validation_decision",
    "confusion": "validation_confusion",
    "subgroups": "validation_subgroups",
}
RECALIBRATION_FOLDS = 5
BASELINE = "validation_baseline"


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
        self._in_full: list[pd.DataFrame] = []
        # An export's rows are made up, so only the new cohorts are described.
        known_rows = locked.development.take(np.full(len(locked.development), locked.has_patients))
        self._development = Side(known_rows, tables)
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
        used, counted = self.locked.used(self.locked.names), set()
        if role == "cohort":
            full, shared = compare_cohorts(self._development, Side(rows, tables), used)
            self.keep(BASELINE, name, shared)
            self._in_full.append(_of_cohort(name, full))
            counted = set(map(tuple, shared[["variable", "level"]].dropna().to_numpy()))
        self.keep("shift", name, shift_table(self.locked, rows, used, counted))
        self.keep("recalibration", name, _recalibration(rows, risks))
        return tables

    def keep(self, kind: str, cohort: str, table: pd.DataFrame) -> None:
        if len(table):
            self._parts.setdefault(kind, []).append(_of_cohort(cohort, table))

    def tables(self) -> Tables:
        return {kind: pd.concat(parts, ignore_index=True) for kind, parts in self._parts.items()}

    def private_tables(self) -> Tables:
        """With no cell withheld."""
        return {BASELINE: pd.concat(self._in_full, ignore_index=True)}

    def _compare(self, name: str, role: str, tables: Tables) -> None:
        for source, kind in COMPARED.items():
            if (table := tables.get(source)) is not None and len(table):
                self.keep(kind, name, table[table["pipeline"].isin(self.names)])
        counts = tables["overview"][["n", "patients", "events", "frozen", "exploratory"]]
        about = counts.assign(role=role, prevalence=counts["events"] / counts["n"])
        self.keep("cohorts", name, about)


def _of_cohort(cohort: str, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(cohort=cohort)[["cohort", *table.columns]]


def _line(y: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    """The intercept, and the very slope that is reported as the calibration slope. Where the
    outcomes do not overlap there is none, and only the intercept is updated."""
    events, others = score[y == 1], score[y == 0]
    overlap = events.min() < others.max() and events.max() > others.min()
    return fit_logistic(y, score, None if overlap else 1.0)[:2]


def _recalibration(rows: Cohort, risks: Risks) -> pd.DataFrame:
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
            intercept, slope = _line(y[~held], score[~held])
            refitted[held] = expit(intercept + slope * score[held])
        intercept, slope = _line(y, score)
        found.append(
            {
                "pipeline": name,
                "prevalence": y.mean(),
                "mean_risk": risk.mean(),
                "brier": np.mean((risk - y) ** 2),
                "brier_new_intercept": np.mean((shifted - y) ** 2),
                "brier_new_slope": np.mean((refitted - y) ** 2),
                "intercept_alone": fit_logistic(y, score, 1.0)[0],
                "intercept": intercept,
                "slope": slope,
            }
        )
    return pd.DataFrame(found)
