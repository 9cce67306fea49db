"""Each built-in shortcut, against the library's plain fit."""

import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench import Model, Training
from penux_bench.apply.locked.models import Locked
from penux_bench.plugin_api.registry import discover
from penux_bench.results.inline import run_inline
from penux_bench.stats.small_groups import undominated
from support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def model(name):
    return discover().get(Model, name)


def rows(count, columns, seed=0):
    """Correlated columns, with a copy and a rare flag among them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, columns)) + rng.normal(size=(count, 1))
    X[:, -1], X[:, -2] = X[:, 0], rng.random(count) < 0.03
    return X.astype(np.float32), (rng.random(count) < expit(X[:, 0] - X[:, 1] - 1)).astype(int)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shape", [(200, 8), (30, 40)])
@pytest.mark.parametrize("ratio", [0, 0.15, 0.9])
def test_a_penalty_path_equals_fits_that_have_converged(ratio, shape, weighted):
    (X, y), (new, _) = rows(*shape), rows(*shape, seed=1)
    weights = np.where(y == 1, 4.0, 1.0) if weighted else None
    linear = model("elastic_net" if ratio else "logistic")
    params = {**linear.defaults, "l1_ratio": ratio} if ratio else {}
    penalties = (0.1, 1.0, 0.03)
    found = linear.path.predict(Training(X, y, weights), params, 0, penalties, new)
    for C, risks in zip(penalties, found, strict=True):
        solver = "saga" if ratio else "newton-cholesky"
        plain = LogisticRegression(C=C, solver=solver, tol=1e-7, max_iter=20_000, l1_ratio=ratio)
        plain.fit(X.astype(float), y, weights)
        # With no coefficient left, saga stops before its intercept has settled.
        right = (
            plain.predict_proba(new)[:, 1] if plain.coef_.any() else np.average(y, None, weights)
        )
        assert risks == pytest.approx(right, abs=2e-3)


def test_a_penalty_path_survives_raw_units_and_separation():
    X, _ = rows(60, 4)
    X, y = X * np.float32([1e5, 1, 1e-3, 1e5]), (X[:, 0] > 0).astype(int)
    found = model("logistic").path.predict(Training(X, y), {}, 0, (1.0, np.inf), X)
    assert ((found > 0.5) == y).all()


def log_normal_labs():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(800, 5))
    y = rng.random(800) < expit(logs @ [0.8, -0.7, 0.6, 0.5, -0.4] - 1)
    return pd.DataFrame(np.exp(1.5 * logs)).add_prefix("lab").assign(y=y.astype(int))


def test_the_reference_does_not_lose_on_log_normal_labs(tables_of):
    def aucs(**settings):
        tables, _ = tables_of(log_normal_labs(), outcome="y", **settings)
        return tables["leaderboard"].set_index("pipeline")["auc"]

    own, raw = aucs(models="logistic,elastic_net"), aucs(scaling="standard")
    assert own["logistic+none"] > raw["logistic+none"] + 0.01
    assert own["logistic+none"] == pytest.approx(own["elastic_net+none"], abs=0.004)


def test_a_locked_odds_ratio_is_the_models_own_from_the_mean_to_a_step_above():
    table = log_normal_labs()
    plan = penux_bench.check(table, "y", models="logistic", preset="quick", explain=False)
    locked = run_inline(plan)[0].locked["logistic+none"]
    fitted, X = pickle.loads(locked.pickle), plan.cohort.X
    assert len(locked.odds) == 5
    for term in locked.odds:
        pair, at = np.tile(X.mean(axis=0), (2, 1)), term["column"]
        pair[:, at] = undominated(X[:, at], plan.cohort.person).mean() + np.array([0, term["step"]])
        low, high = fitted.estimator.decision_function(fitted.preparation.design(pair))
        assert term["model_ratio"] == pytest.approx(np.exp(high - low), rel=1e-4)


def both_ways(name, switch, params, X, y, weights):
    """The shortcut's fit, then the plain one."""
    built = (
        model(name).build(model(name).defaults | params | {switch: on}, 0) for on in (True, False)
    )
    return [each.fit(X, y, weights) for each in built]


@pytest.mark.parametrize("event_weight", [None, 0.3, 4.0])
@pytest.mark.parametrize("leaf", [12, 0.05])
def test_with_nothing_left_to_chance_a_levelwise_tree_is_scikit_learns(leaf, event_weight):
    X, y = rows(400, 6)
    X[:, 1] = X[:, 1].round(1)
    weights = event_weight and np.where(y == 1, event_weight, 1.0)
    whole = {"n_estimators": 2, "max_samples": 1.0, "max_features": None, "shrinkage": 10}
    params = whole | {"min_samples_leaf": leaf, "max_depth": 4}
    quick, plain = both_ways("random_forest", "levelwise", params, X, y, weights)
    assert quick.predict_proba(X + 1e-3) == pytest.approx(plain.predict_proba(X + 1e-3), abs=1e-6)


@pytest.mark.parametrize("name", ["random_forest", "extra_trees"])
def test_a_levelwise_forest_differs_from_scikit_learns_only_by_chance(name):
    """Most columns are rare flags, and a cap thins the commoner class."""
    (X, y), (new, _) = rows(300, 12), rows(300, 12, seed=1)
    X[:, 3:], new[:, 3:] = X[:, 3:] > 2.5, new[:, 3:] > 2.5
    params = {"n_estimators": 400, "most_per_class": 60}
    quick, plain = both_ways(name, "levelwise", params, X, y, None)
    gaps = quick.predict_proba(new)[:, 1] - plain.predict_proba(new)[:, 1]
    assert abs(gaps.mean()) < 0.01 and gaps.std() < 0.025
    sizes = [np.mean([len(tree.left) for tree in each.described()]) for each in (quick, plain)]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.1)


def test_a_forest_obeys_weights_that_differ_within_a_class():
    X, y = rows(100, 4)
    quick, plain = both_ways("random_forest", "levelwise", {}, X, y, np.linspace(1, 5, 100))
    assert (quick.predict_proba(X) == plain.predict_proba(X)).all()


@pytest.mark.parametrize("params", [{}, {"activation": "tanh"}, {"hidden_layer_sizes": (4, 3)}])
def test_the_network_takes_scikit_learns_steps(params):
    """Rounding grows with each step, so only the first few can be compared."""
    X, y = rows(200, 6)
    for weights in (None, np.linspace(1, 5, 200)):
        quick, plain = both_ways("mlp", "float32", params | {"max_iter": 8}, X, y, weights)
        assert quick.predict_proba(X) == pytest.approx(plain.predict_proba(X), abs=1e-4)


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_no_shortcut_changes_a_released_model_that_is_rebuilt(tmp_path):
    shutil.unpack_archive(ROOT / "tests/apply/stored-run-1.zip", tmp_path)
    for file in tmp_path.rglob("*.pickle"):
        file.unlink()
    locked = Locked(tmp_path / "run")
    for name, member in locked.recipe.members.items():
        first = locked.patients.take(np.arange(len(member.check)))
        assert locked.fitted(name).output(first) == pytest.approx(member.check, abs=1e-6), name
    assert len(locked.notes) == 13
