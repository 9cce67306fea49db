"""Each built-in shortcut, against the library's plain fit."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from penux_bench import Model, Training
from penux_bench.plugin_api.registry import discover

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


def test_the_reference_does_not_lose_on_log_normal_labs(tables_of):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(800, 5))
    y = rng.random(800) < expit(logs @ [0.8, -0.7, 0.6, 0.5, -0.4] - 1)
    table = pd.DataFrame(np.exp(1.5 * logs)).add_prefix("lab").assign(y=y.astype(int))

    def aucs(**settings):
        tables, _ = tables_of(table, outcome="y", **settings)
        return tables["leaderboard"].set_index("pipeline")["auc"]

    own, raw = aucs(models="logistic,elastic_net"), aucs(scaling="standard")
    assert own["logistic+none"] > raw["logistic+none"] + 0.01
    assert own["logistic+none"] == pytest.approx(own["elastic_net+none"], abs=0.004)
