"""A small, awkward cohort through every built-in pipeline, from Python."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import penux_bench
from penux_bench import Metric, Model
from support import SHARED, cohort, leaderboard
from tests.apply.locked_samples import command as in_process

CRP = "CRP, [mg/L] <5"


class Opaque:
    """A linear model that hides the fact, so that its SHAP values must be sampled."""

    def fit(self, X, y):
        self.inner = LogisticRegression().fit(X, y)
        return self

    def decision_function(self, X):
        return self.inner.decision_function(X)


@pytest.fixture(scope="module")
def table():
    table = cohort(270).rename(columns={"crp": CRP, "calcium": "钙", "noise": "=1+1"})
    table.loc[3, "cause"] = "seen once"
    table.loc[5, "severe"] = None
    return table.assign(bisap=(table[CRP] + 3).round().clip(0, 5))


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    plugins = [
        Model("opaque", lambda params, seed: Opaque()),
        Model("open", lambda params, seed: LogisticRegression()),
        Model(
            "gbm",
            lambda params, seed: GradientBoostingClassifier(n_estimators=20, random_state=seed),
        ),
        Model("tiny", lambda params, seed: LogisticRegression(), most_rows=50),
        Metric("alert_rate", lambda y, risk, alert: alert.mean()),
    ]
    out = tmp_path_factory.mktemp("run")
    return penux_bench.run(
        table,
        outcome="severe",
        scores="bisap",
        trials=2,
        folds=3,
        threshold="youden",
        plugins=plugins,
        out=out,
    )


def test_every_pipeline_finishes_or_says_why_not(run):
    board = run.leaderboard.set_index("pipeline")
    assert "problems" not in run.tables
    assert set(board.status) == {"ok", "skipped"}
    assert {"logistic", "catboost", "mlp", "auto", "ensemble", "score:bisap"} < set(board.model)
    assert len(board) >= (13 + 4) * 4 + 3
    assert board.reason["knn+scale_pos_weight"] == "knn does not take class weights"
    assert "at most 50 training rows" in board.reason["tiny+none"]
    assert board.auc[board.status == "ok"].between(0.62, 0.93).all()
    assert (
        board.alert_rate_low["auto"] < board.alert_rate["auto"] < board.alert_rate_high["auto"] < 1
    )


def test_each_row_with_an_outcome_is_predicted_once(run, table):
    for _, rows in run.predictions.groupby("pipeline", observed=True):
        assert sorted(rows.row) == list(table.index[table.severe.notna()])
        assert (rows.outcome.to_numpy() == table.severe[rows.row].to_numpy()).all()
        assert rows.groupby(table.patient[rows.row].to_numpy()).fold.nunique().max() == 1


def test_the_leaderboard_follows_from_the_stored_predictions(run):
    board = leaderboard(run.path)
    for name, rows in run.predictions.groupby("pipeline", observed=True):
        by_fold = [roc_auc_score(fold.outcome, fold.risk) for _, fold in rows.groupby("fold")]
        assert board.auc[name] == pytest.approx(np.mean(by_fold))
        alerted = rows.risk >= rows.threshold
        assert board.sensitivity[name] == pytest.approx(alerted[rows.outcome == 1].mean(), abs=0.01)


def test_recalibration_undoes_what_resampling_does_to_risks(run):
    rows = run.predictions[run.predictions.pipeline == "logistic+downsample"]
    assert rows.raw_risk.mean() > rows.outcome.mean() + 0.1
    assert rows.risk.mean() == pytest.approx(rows.outcome.mean(), abs=0.03)


def test_auto_takes_the_best_inner_score_in_each_fold(run):
    risks = run.predictions.set_index(["pipeline", "fold"]).sort_index().risk
    tuned = run.tables["hyperparameters"].query("fold >= 0")
    for fold, choices in tuned.groupby("fold"):
        best = choices.pipeline[choices.inner_auc.idxmax()]
        np.testing.assert_array_equal(risks["auto", fold], risks[best, fold])


def test_thresholds_are_youdens_on_the_stored_inner_predictions(run):
    inner = pd.read_parquet(run.path / "private/inner_predictions.parquet")
    for name in ("xgboost+smote", "ensemble"):
        rows, tested = (t[(t.pipeline == name) & (t.fold == 1)] for t in (inner, run.predictions))
        assert not set(rows.row) & set(tested.row)

        def youden(threshold, rows=rows):
            alerts = (rows.risk >= threshold).groupby(rows.outcome).mean()
            return alerts[1] - alerts[0]

        assert youden(tested.threshold.iloc[0]) == pytest.approx(max(map(youden, rows.risk)))


def test_shap_is_exact_where_it_can_be_and_uses_the_users_names(run):
    importance = run.tables["shap_importance"]
    by_model = dict(list(importance.groupby(importance.pipeline.str.split("+").str[0])))
    assert set(importance.feature) == {CRP, "钙", "=1+1", "urea", "cause"}
    assert len(by_model) >= 16
    sampled = {model for model, rows in by_model.items() if rows.method.iloc[0] == "sampled"}
    assert sampled == {"svm", "knn", "naive_bayes", "mlp", "opaque", "points", "additive"}
    for rows in by_model.values():
        assert CRP in rows.feature.iloc[:2].tolist()
    assert by_model["xgboost"].scale.iloc[0] == by_model["gbm"].scale.iloc[0] == "log-odds"
    assert by_model["extra_trees"].scale.iloc[0] == "probability"
    assert importance.query("scale == 'probability'").mean_abs_shap.max() < 0.5
    swarm = run.tables["shap_beeswarm"]
    for _, points in swarm[swarm.feature == CRP].groupby("pipeline"):
        assert points.shap.corr(points.value_rank) > 0.5


@pytest.mark.usefixtures("no_pages")
def test_sampled_shap_matches_the_exact_values_of_the_same_model(table, tmp_path):
    models = [
        Model("opaque", lambda p, s: Opaque()),
        Model("open", lambda p, s: LogisticRegression()),
    ]
    run = penux_bench.run(
        table, outcome="severe", models=models, preset="quick", jobs=1, out=tmp_path
    )
    values = run.tables["shap_importance"].pivot(
        index="feature", columns="pipeline", values="mean_abs_shap"
    )
    np.testing.assert_allclose(values["opaque+none"], values["open+none"], rtol=0.06)


def test_learning_curves_end_at_the_leaderboards_auc(run):
    board = run.leaderboard.set_index("pipeline")
    for name, curve in run.tables["learning_curve"].groupby("pipeline"):
        assert len(curve) >= 3 and curve.training_rows.is_monotonic_increasing
        assert curve.auc.iloc[-1] == pytest.approx(board.auc[name], abs=1e-3)
        assert (curve.auc_low < curve.auc_high).all()


def test_no_patient_key_leaves_private(run, table):
    for file in run.path.rglob("*"):
        if file.is_file() and "private" not in file.parts:
            is_table = file.suffix == ".parquet"
            text = pd.read_parquet(file).to_csv() if is_table else file.read_text(errors="replace")
            assert not [key for key in table.patient if key in text], file


def test_the_result_shows_as_a_table_and_records_its_versions(run):
    assert "<td>ensemble</td>" in run._repr_html_()
    manifest = json.loads((run.path / "manifest.json").read_text())
    assert manifest["format"] == 2 and manifest["versions"]["pandas"] == pd.__version__


@pytest.mark.usefixtures("no_pages")
def test_fewer_events_than_smote_has_neighbours(tmp_path):
    table = cohort(120).drop(columns="patient")
    table["severe"] = (table.crp + 2 * table.noise).rank(ascending=False) <= 6
    coarse = table[["cause", "severe"]].assign(sex=table.calcium > 0, smoker=table.crp > 0.3)
    for name, rows in {"mixed": table.drop(columns="noise"), "categories": coarse}.items():
        settings = {"models": "logistic,knn", "imbalance": "smote,downsample", "trials": 1}
        run = penux_bench.run(rows, outcome="severe", jobs=1, out=tmp_path / name, **settings)
        assert (run.leaderboard.status == "ok").all() and (run.leaderboard.events == 6).all()


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared cohorts")
@pytest.mark.usefixtures("no_pages")
def test_guilin_scores_where_an_honest_model_does(tmp_path):
    flags = ["--outcome", "Diagnostic Result", "--positive", 0, "--preset", "quick", "--no-explain"]
    done = in_process("run", SHARED / "cohorts/guilin/multiml.csv", *flags, "--out", tmp_path)
    assert done.exit_code == 0, done.stderr
    assert 0.83 < leaderboard(tmp_path).auc["ensemble"] < 0.865
