"""The test kit passes every built-in, and catches each broken promise."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from penux_bench import Imbalance, Model, Path, Shap, Splitter
from penux_bench.testing import BrokenContract, check_plugin, installed_plugins
from penux_bench.testing.common import easy_cohort

# The kit would download a model's checkpoint. Such a model's own test makes a tiny one.
BUILT_IN = [p for p in installed_plugins("penux-bench") if not getattr(p, "checkpoint", None)]
MODELS = {plugin.name: plugin for plugin in BUILT_IN if isinstance(plugin, Model)}


@pytest.mark.parametrize("plugin", BUILT_IN, ids=lambda p: f"{type(p).__name__}-{p.name}")
def test_built_in_keeps_its_contract(plugin):
    check_plugin(plugin)


class Careless(LogisticRegression):
    def fit(self, X, y):
        X[0, 0] = 0
        return super().fit(X, y)


class Unseeded(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X + np.random.default_rng().normal(size=X.shape), y)


class Backwards(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


class Peeking(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X - X.mean(axis=0))


class Unpicklable(LogisticRegression):
    def fit(self, X, y):
        self.rows_ = (row for row in X)
        return super().fit(X, y)


def model(kind, **extras):
    return Model("m", lambda params, seed: kind(**params), **extras)


WRONG_PATH = Path("C", (0.001, 1.0), lambda t, p, s, values, X: np.full((2, len(X)), 0.25))


@pytest.mark.parametrize(
    ("plugin", "complaint"),
    [
        (model(Careless), "changed its input"),
        (model(Unseeded), "not deterministic"),
        (model(Backwards), "does not rise"),
        (model(Peeking), "rows beside it"),
        (model(Unpicklable), "cannot be pickled"),
        (model(KNeighborsClassifier, takes_weights=True), "takes_weights"),
        (model(LogisticRegression, path=WRONG_PATH), "path differs"),
        (model(LogisticRegression, shap=Shap(lambda f, X, b: X, "log-odds")), "do not add up"),
        (Splitter("s", lambda request: np.arange(len(request.y)) % 5), "two folds"),
        (Imbalance("i", resample=lambda X, y, categorical, seed: (X + 0.5, y)), "invented a level"),
    ],
)
def test_kit_names_the_broken_promise(plugin, complaint):
    with pytest.raises(BrokenContract, match=complaint):
        check_plugin(plugin)


def outputs(estimator):
    (X, y), (new, _) = easy_cohort(), easy_cohort(60, seed=1)
    estimator.fit(X, y)
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(new)[:, 1]
    return estimator.decision_function(new)


def test_svm_with_a_precomputed_kernel_equals_libsvm():
    ours = MODELS["svm"].build({"C": 2.0, "gamma": 0.1}, 0)
    np.testing.assert_allclose(outputs(ours), outputs(SVC(C=2.0, gamma=0.1)), atol=5e-3)


def test_knn_and_naive_bayes_equal_scikit_learn():
    ours = MODELS["knn"].build({"n_neighbors": 15}, 0)
    np.testing.assert_allclose(outputs(ours), outputs(KNeighborsClassifier(15)))
    log_odds = outputs(MODELS["naive_bayes"].build({}, 0))
    np.testing.assert_allclose(1 / (1 + np.exp(-log_odds)), outputs(GaussianNB()), atol=1e-5)


@pytest.mark.parametrize("plain", [RandomForestClassifier, ExtraTreesClassifier])
def test_forest_equals_scikit_learn_up_to_random_draws(plain):
    shared = {"n_estimators": 600, "min_samples_leaf": 5, "max_features": 0.5}
    extra = plain is ExtraTreesClassifier
    ours = MODELS["random_forest"].build({**shared, "max_samples": 1.0, "extra": extra}, 0)
    theirs = plain(**shared, bootstrap=False, random_state=0)
    assert np.abs(outputs(ours) - outputs(theirs)).mean() < 0.01


@pytest.mark.parametrize("name", ["random_forest", "extra_trees"])
def test_a_forest_that_caps_its_rows_keeps_the_prevalence(name):
    forest = MODELS[name].build({**MODELS[name].defaults, "most_per_class": 30}, 0)
    assert outputs(forest).mean() == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", "catboost", "random_forest", "knn"])
def test_paths_without_a_solver_are_exact(name, monkeypatch):
    monkeypatch.setattr("penux_bench.testing.models.PATH_TOLERANCE", 1e-6)
    check_plugin(replace(MODELS[name], refit=None))
