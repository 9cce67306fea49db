"""The recommended row and the reference are explained, and truly."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import penux_bench
from penux_bench import Model
from penux_bench.model.estimators import output
from penux_bench.model.shap.shortcuts import coalitions
from penux_bench.results.explanations import RowInFold, explanation_tables
from penux_bench.results.inline import run_inline
from penux_bench.results.tables import all_tables

TABLES = ("shap_importance", "shap_beeswarm", "shap_dependence", "shap_ranks", "learning_curve")
SMALL = {"outcome": "y", "folds": 3, "inner_folds": 2, "trials": 1, "imbalance": "none"}
BLEND = {"models": "logistic,decision_tree,naive_bayes,linear_svm"}
FIXED = penux_bench.Blender("fixed", lambda y, risks, usual: np.sqrt(usual), scale="log-odds")
ROWS = {
    "log-odds": BLEND | {"blender": FIXED, "imbalance": "none,downsample"},
    "risk": BLEND | {"blender": replace(FIXED, scale="risk")},
    "uncalibrated": {"models": "logistic,naive_bayes", "calibrate": False},
    "auto": {"models": "logistic", "imbalance": "none,downsample,smote"},
}


def explained(**settings):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 4)), columns=["urea", "age", "crp", "noise"])
    truth = 0.8 * table["urea"].abs() + table["age"] + 0.5 * table["crp"] - 2
    plan = penux_bench.check(table.assign(y=rng.binomial(1, expit(truth))), **SMALL | settings)
    fitted, combined = run_inline(plan)
    return plan, fitted, combined, explanation_tables(plan, fitted, combined.decisions)


def rows_of(table, pipeline):
    return table[table["pipeline"] == pipeline].drop(columns="pipeline").reset_index(drop=True)


@pytest.fixture(scope="module", params=ROWS)
def mixed(request):
    return explained(**ROWS[request.param])


def test_values_add_up_to_the_rows_own_held_out_log_odds(mixed):
    plan, fitted, combined, tables = mixed
    stored = combined.predictions.query("pipeline == @plan.recommended").set_index("row")["risk"]
    values = []
    for at, decisions in enumerate(combined.decisions):
        found = RowInFold.of(plan, fitted, at, decisions[plan.recommended]).shap()
        moved = logit(stored[plan.cohort.rows[found.rows]]) - logit(found.background).mean()
        assert found.shap.sum(axis=1) == approx(moved.to_numpy())
        values.append(found.shap)
    importance = rows_of(tables["shap_importance"], plan.recommended)
    sizes = np.abs(np.vstack(values)).mean(axis=0)
    assert list(importance["mean_abs_shap"]) == approx(sorted(sizes, reverse=True), rel=1e-5)
    assert set(importance["scale"] + " " + importance["method"]) == {"log-odds approximate"}


def test_values_are_close_to_brute_force_on_the_whole_row(mixed):
    plan, fitted, combined, _ = mixed
    decision, fit = combined.decisions[0][plan.recommended], plan.splits.outer[0].outer
    found, X = RowInFold.of(plan, fitted, 0, decision).shap(), plan.cohort.X
    inside, weights = coalitions(4)
    rows = np.where(inside[:, None], X[found.rows[:20], None, None], X[fit.train]).reshape(-1, 4)
    workspace, outputs = plan.job.workspace(), {}
    for name in decision.members:
        model = workspace.fitted(plan.pipelines[name], fit, fitted.evaluations[name][0].params)
        outputs[name] = output(model.estimator, model.preparation.design(rows))
    right = logit(decision.risk(outputs)).reshape(20, len(inside), -1).mean(axis=2) @ weights
    assert np.abs(found.shap[:20] - right).mean() < 0.15 * np.abs(right).mean()


def test_every_table_has_the_recommended_row_and_the_reference(mixed):
    plan, _, combined, tables = mixed
    for name in TABLES:
        assert {plan.recommended, "logistic+none"} <= set(tables[name]["pipeline"])
    folds = combined.predictions.query("pipeline == @plan.recommended").groupby("fold")
    own = np.mean(
        [penux_bench.auc(f["outcome"].to_numpy(), f["risk"].to_numpy()) for _, f in folds]
    )
    curve = rows_of(tables["learning_curve"], plan.recommended)
    assert list(curve["training_rows"]) == approx([30, 60, 120, 200], abs=1)
    assert curve["auc"].iloc[-1] == approx(own)
    assert curve["auc"].is_unique


def test_the_reference_is_explained_though_it_is_not_its_models_best():
    plan, fitted, combined, tables = explained(models="logistic", imbalance="none,downsample")
    settings = all_tables(plan, fitted, combined)["hyperparameters"]
    assert set(settings.query("best_of_model")["pipeline"]) == {"logistic+downsample"}
    assert set(rows_of(tables["shap_importance"], "logistic+none")["method"]) == {"exact"}


def test_a_row_that_is_one_pipeline_in_every_fold_has_that_pipelines_tables():
    tables = explained(models="decision_tree")[-1]
    for name in TABLES:
        own = rows_of(tables[name], "decision_tree+none")
        pd.testing.assert_frame_equal(rows_of(tables[name], "auto"), own)


class Unexplainable(LogisticRegression):
    def predict_proba(self, X):
        if len(X) == 200:
            raise ValueError("not on the training rows")
        return super().predict_proba(X)


@pytest.mark.parametrize(
    ("member", "has_curve"),
    [
        (Model("odd", lambda params, seed: GaussianNB(), sampled_shap=False, blend_share=1), True),
        (Model("odd", lambda params, seed: Unexplainable(), blend_share=1), False),
    ],
)
def test_a_blend_is_never_explained_without_one_of_its_members(member, has_curve):
    tables = explained(models=["logistic", member], blender=FIXED)[-1]
    assert set(tables["shap_importance"]["pipeline"]) == {"logistic+none"}
    assert ("ensemble" in set(tables["learning_curve"]["pipeline"])) == has_curve
