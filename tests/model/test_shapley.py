"""Shapley values against brute force: every set of predictors, and every real training row."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

import penux_bench
from penux_bench import Model, Shap, Tree
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.contributions import contributions, within_budget
from penux_bench.data.cohort import Cohort
from penux_bench.model.estimators import FittedPipeline, fit_estimator
from penux_bench.model.imputation import Imputation
from penux_bench.model.preparation import Preparation, weighed
from penux_bench.model.shap import explainer as shap_values
from penux_bench.model.shap import shortcuts as shap_shortcuts
from penux_bench.model.shap.explainer import Explainer
from penux_bench.plugin_api.registry import discover
from penux_bench.testing.common import BrokenContract
from penux_bench.testing.models import check_model

HANDLERS = {each.name: each for each in discover().all(penux_bench.Imbalance)}
TREES = ("decision_tree", "random_forest", "extra_trees", "xgboost", "lightgbm", "catboost")
BUILT_IN = {each.name: each for each in discover().all(Model)}


def patients(rows=240, seed=0, noise=0):
    """A three-level category that interacts with two numbers, one of which has gaps."""
    rng = np.random.default_rng(seed)
    crp, calcium, urea = rng.normal(size=(3, rows)).round(2)
    cause = rng.integers(3, size=rows)
    odds = 1.5 * crp - calcium + (cause == 1) * (1 + urea * (crp > 0)) - (cause == 2) - 2.3
    table = pd.DataFrame({"crp": crp, "calcium": calcium, "urea": urea, "cause": cause})
    table["severe"] = (rng.random(rows) < expit(odds)).astype(int)
    table.loc[rng.random(rows) < 0.15, "urea"] = np.nan
    return table.assign(**{f"lab{j}": rng.normal(size=rows).round(2) for j in range(noise)})


def brute_force(predict, X, background):
    players, values = X.shape[1], np.zeros(X.shape)
    for size in range(players + 1):
        for members in combinations(range(players), size):
            inside = np.isin(np.arange(players), members)
            mixed = np.where(inside, X[:, None], background).reshape(-1, players)
            worth = predict(mixed).reshape(len(X), -1).mean(axis=1)[:, None]
            if size:
                values[:, inside] += worth / (size * comb(players, size))
            if size < players:
                values[:, ~inside] -= worth / ((players - size) * comb(players, size))
    return values


def error(values, right):
    return np.abs(values - right).sum() / np.abs(right).sum()


def explained(model, handler="none", columns=4, rows=6):
    """The page's values for one training set, and how far they are from brute force."""
    table = patients()
    X, y = table.to_numpy(float)[:, :columns], table["severe"].to_numpy()
    imputer = next(each for each in discover().all(penux_bench.Imputer) if each.indicators)
    imputation = Imputation.learn(X, np.arange(columns), np.arange(columns) == 3, imputer, 0)
    steps = Preparation.learn(imputation, imputation.apply(X), model.scaling)
    resampled, y = steps.resampled(steps.scale(imputation.apply(X)), y, HANDLERS[handler], 0)
    training = weighed(steps.encode(resampled), y, HANDLERS[handler])
    params = {**model.defaults, **({"n_estimators": 12} if model.trees else {})}
    fitted = FittedPipeline(steps, fit_estimator(model, params, training, 0))
    new = patients(rows, seed=1).to_numpy(float)[:, :columns]
    found = Explainer(fitted, model, steps.design(X), True).attribute(steps.design(new), 0)
    scaled = logit if found.scale == "log-odds" else np.asarray
    right = brute_force(lambda m: scaled(fitted.output(Cohort.unlabelled(m, ()))), new, X)
    return found, error(found.values, right)


@pytest.mark.parametrize("handler", HANDLERS)
@pytest.mark.parametrize("name", ["logistic", *TREES])
def test_linear_models_and_trees_equal_brute_force_on_their_own_scale(name, handler):
    found, off = explained(BUILT_IN[name], handler)
    assert found.method == "exact"
    assert off < 1e-4


@pytest.mark.parametrize(
    ("estimator", "method", "most"),
    [
        (RandomForestClassifier(8, class_weight="balanced", random_state=0), "exact", 1e-4),
        (GradientBoostingClassifier(n_estimators=8, random_state=0), "exact", 1e-4),
        (HistGradientBoostingClassifier(max_iter=8), "exact", 1e-4),
        (AdaBoostClassifier(n_estimators=8, random_state=0), "sampled", 0.15),
    ],
)
def test_scikit_learns_trees_need_no_description(estimator, method, most):
    found, off = explained(Model("theirs", lambda params, seed: estimator), rows=40)
    assert found.method == method
    assert off < most


def test_a_forest_too_large_for_the_whole_background_is_not_called_exact(monkeypatch):
    monkeypatch.setattr(shap_shortcuts, "MOST_COMPARISONS", 1)
    found, off = explained(BUILT_IN["random_forest"])
    assert found.method == "sampled"
    assert 1e-4 < off < 0.3


def network(values):
    def build(params, seed):
        return MLPClassifier(4, solver="lbfgs", alpha=3, random_state=seed)

    return Model("network", build, shap=Shap(values, "probability"))


def honest(fitted, X, background):
    return brute_force(lambda rows: fitted.predict_proba(rows)[:, 1], X, background)


def against_zeros(fitted, X, background):
    return honest(fitted, X, np.zeros_like(background[:1]))


def against_a_few(fitted, X, background):
    return honest(fitted, X, background[:5])


def shifted_to_other_columns(fitted, X, background):
    return np.roll(honest(fitted, X, background), 1, axis=1)


def test_a_plugins_values_are_exact_unless_they_have_to_be_summed():
    found, off = explained(network(honest), columns=2)
    assert (found.method, off < 1e-4) == ("exact", True)
    found, off = explained(network(honest), columns=3)
    assert (found.method, off < 0.05) == ("sampled", True)


@pytest.mark.parametrize("values", [against_zeros, against_a_few, shifted_to_other_columns])
def test_a_plugins_false_values_are_set_aside(values):
    found, off = explained(network(values), columns=2)
    assert (found.method, off < 0.15) == ("sampled", True)


def test_the_test_kit_tries_a_plugins_values_and_trees():
    def linear(**extras):
        return Model("linear", lambda params, seed: LogisticRegression(), **extras)

    check_model(linear(shap=Shap(lambda f, X, b: (X - b.mean(axis=0)) * f.coef_, "log-odds")))
    with pytest.raises(BrokenContract, match="against the background"):
        check_model(linear(shap=Shap(lambda f, X, b: X * f.coef_, "log-odds")))
    stump = Tree(*np.array([[1, -1, -1], [2, -1, -1], [0, 0, 0], [0, 0, 0], [0, -1, 1]]))
    with pytest.raises(BrokenContract, match="`trees` do not add up"):
        check_model(
            Model(
                "stump",
                lambda p, s: RandomForestClassifier(5, random_state=s),
                trees=lambda f: [stump],
            )
        )


def locked_run(folder, table, **settings):
    table = table.assign(cause=table["cause"].map(dict(enumerate(["stone", "drink", "other"]))))
    settings = {"trials": 1, "jobs": 1, "folds": 3, "explain": False, **settings}
    return Locked(penux_bench.run(table, outcome="severe", out=folder, **settings).path)


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    models = "logistic,linear_svm,decision_tree,random_forest,lightgbm,naive_bayes"
    folder = tmp_path_factory.mktemp("shapley")
    return locked_run(folder, patients(), models=models, imbalance="scale_pos_weight")


def checked(locked, model, rows=8):
    """A locked model's contributions, and how far they are from brute force."""
    name, everyone = locked.named(model), locked.development.X

    def log_odds(X):
        return logit(locked.risks(Cohort.unlabelled(X, locked.recipe.columns), [name])[name])

    found = contributions(locked, name, everyone[:rows])
    assert found.values.sum(axis=1) + found.base == pytest.approx(log_odds(everyone[:rows]))
    assert contributions(locked, name, everyone[1:2]).values == pytest.approx(
        found.values[1:2], abs=1e-4
    )
    missed = abs(found.base[0] - log_odds(everyone).mean())
    return found, error(found.values, brute_force(log_odds, everyone[:rows], everyone)), missed


@pytest.mark.parametrize(
    ("model", "method", "most"),
    [
        ("logistic", "exact", 1e-4),
        ("linear_svm", "exact", 1e-4),
        ("lightgbm", "sampled", 0.01),
        ("random_forest", "sampled", 0.05),
        ("decision_tree", "sampled", 0.08),
        ("naive_bayes", "sampled", 0.03),
        ("ensemble", "sampled", 0.03),
    ],
)
def test_contributions_are_shapley_values_of_the_risks_log_odds(locked, model, method, most):
    found, off, missed = checked(locked, model)
    assert found.method == method
    assert off < most
    assert missed < 1e-6


def test_without_a_calibrator_boosted_trees_are_exact(tmp_path):
    locked = locked_run(tmp_path, patients(), models="lightgbm", imbalance="smote", calibrate=False)
    found, off, _ = checked(locked, "lightgbm")
    assert (found.method, off < 1e-4) == ("exact", True)


def test_a_linear_model_with_many_predictors_is_close_and_always_within_budget(tmp_path):
    locked = locked_run(tmp_path, patients(120, noise=7), models="logistic", imbalance="none")
    found, off, _ = checked(locked, "logistic", rows=3)
    assert (found.method, off < 0.005) == ("sampled", True)
    assert within_budget(locked, "auto", 10**7)


def test_a_sample_of_the_development_rows_is_not_called_exact(locked, monkeypatch):
    monkeypatch.setattr(shap_values, "BACKGROUND_ROWS", 200)
    found, off, _ = checked(Locked(locked.path), "logistic")
    assert (found.method, off < 0.1) == ("sampled", True)


def test_slow_models_have_a_budget(locked):
    for name in map(locked.named, ("random_forest", "naive_bayes", "ensemble")):
        assert within_budget(locked, name, 50)
        assert not within_budget(locked, name, 100_000)
