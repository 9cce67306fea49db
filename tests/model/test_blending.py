"""The default blend, and the additive model that leads it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import penux_bench
from penux_bench import Model, auc
from penux_bench.plugin_api.registry import discover
from penux_bench.results.inline import run_inline
from penux_plugins.decisions import register_blenders
from penux_plugins.models.additive import additive

SMALL = {"outcome": "event", "folds": 2, "inner_folds": 2, "trials": 1, "explain": False}
shrunk = register_blenders()[0].share


def cohort(rows=500, seed=0):
    """Risk is U-shaped in `sodium`, and rises with `age`."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["sodium", "age", "noise"])
    truth = 1.5 * np.abs(table["sodium"]) + 0.7 * table["age"] - 3
    return table.assign(event=(rng.random(rows) < expit(truth)).astype(int)), truth


def test_the_blend_takes_each_exportable_model_with_the_main_imputer_and_no_handler():
    models = "logistic,additive,svm,knn,points"
    steps = {"imbalance": "none,downsample", "imputer": "median,knn"}
    table = cohort()[0].assign(noise=lambda t: t["noise"].mask(t.index % 3 == 0))
    plan = penux_bench.check(table, models=models, **steps, **SMALL)
    _, combined = run_inline(plan)
    assert plan.recommended == "ensemble"
    for decisions in (*combined.decisions, combined.locked):
        assert set(decisions["ensemble"].members) == {"logistic+none", "additive+none"}
    blend, table = combined.decisions[0]["ensemble"], combined.predictions.query("fold == 0")
    risks = table.pivot(index="row", columns="pipeline", values="risk")
    mean = expit(logit(risks[list(blend.members)].to_numpy()) @ blend.shares)
    np.testing.assert_allclose(risks["ensemble"], blend.blend(mean))


def test_with_one_model_to_blend_the_best_single_one_is_recommended():
    plan = penux_bench.check(cohort()[0], models="logistic,knn", imbalance="none", **SMALL)
    locked = run_inline(plan)[1].locked
    assert plan.recommended == "auto"
    assert list(locked["auto"].members) == ["knn+none"]
    assert "knn+none" in locked["ensemble"].members


@pytest.mark.parametrize("seed", range(5))
def test_shares_leave_the_usual_ones_only_as_far_as_the_rows_justify(seed):
    def share_of_the_truth(rows):
        table, truth = cohort(rows, seed)
        partial = 0.6 * table["age"] - 1.5
        shares = shrunk(table["event"].to_numpy(), expit([truth, partial]), np.array([0.2, 0.8]))
        assert shares.min() >= 0
        return shares[0] / shares.sum()

    assert 0.1 < share_of_the_truth(60) < 0.35
    assert share_of_the_truth(20_000) > 0.85


def test_the_svm_ranks_new_patients_when_the_outcome_is_rare_and_the_signal_weak():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5600, 6))
    y = (rng.random(len(X)) < expit(0.8 * X[:, 0] - 2.5)).astype(int)
    model = discover().get(Model, "svm")
    score = model.build(dict(model.defaults), 0).fit(X[:600], y[:600]).decision_function(X[600:])
    assert auc(y[600:], score) > auc(y[600:], X[600:, 0]) - 0.05


def test_additive_finds_a_curve_and_loses_nothing_on_a_line():
    (table, _), (new, truth) = cohort(), cohort(5000, seed=1)
    X, fresh = table.to_numpy()[:, :3], new.to_numpy()[:, :3]
    risk = additive({}, 0).fit(X, table["event"].to_numpy()).predict_proba(fresh)[:, 1]
    y = new["event"].to_numpy()
    assert auc(y, risk) > auc(y, truth.to_numpy()) - 0.02 > auc(y, fresh[:, 1]) + 0.05
    straight = (np.random.default_rng(2).random(len(X)) < expit(X[:, 1] - 2)).astype(int)
    risk = additive({}, 0).fit(X, straight).predict_proba(fresh)[:, 1]
    assert np.corrcoef(logit(risk), fresh[:, 1])[0, 1] > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_additive_stays_finite_and_straightens_past_its_data(seed):
    """Skewed, tied, rare and separating columns, in any unit."""
    rng = np.random.default_rng(seed)
    y = (np.arange(200) < rng.integers(4, 60)).astype(int)
    tied = np.where(rng.random(200) < 0.9, 0, rng.integers(1, 9, 200))
    columns = [rng.lognormal(0, 2, 200), tied, np.arange(200) < 2, y + 0.01 * rng.random(200)]
    X = np.column_stack(columns) * 10.0 ** rng.integers(-3, 5, 4)
    model = additive({"knots": 3 + seed}, 0).fit(X, y, rng.uniform(0.5, 5, 200))
    assert auc(y, model.predict_proba(X)[:, 1]) == 1
    near, far, farthest = model.parts(X.max(axis=0) * np.array([[2], [1e3 + 1], [2e3]]))
    np.testing.assert_allclose(far - near, farthest - far, rtol=1e-6)
