"""Selectors agree with R, find real signal, and gain nothing from noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import penux_bench
from penux_bench import InputError
from penux_plugins.selectors import register_selectors
from penux_plugins.selectors.path import Lasso

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SELECTORS = {selector.name: selector for selector in register_selectors()}


def select(name, X, y, patient=None, **options):
    selector, patient = SELECTORS[name], np.arange(len(y)) if patient is None else patient
    return selector.select(X, y, patient, 0, **{**selector.options, **options})


@pytest.mark.parametrize(("name", "rule"), [("lasso", "lambda_min"), ("lasso_1se", "lambda_1se")])
def test_lasso_agrees_with_glmnet(name, rule, r_table, r_values):
    glmnet = r_values["cv_glmnet"]
    features = np.array(glmnet["features"])
    X = r_table[features].to_numpy(float)
    # With each of R's folds as one patient, the selector's ten folds are R's.
    found = select(name, X, r_table["y"].to_numpy(), r_table["foldid"].to_numpy())
    curve, path = found.tables["lasso_curve"], pd.DataFrame(found.tables["lasso_path"])
    assert list(features[found.keep]) == glmnet[rule]["nonzero"]
    assert curve["penalty"] == pytest.approx(glmnet["lambda_grid"], abs=1e-7)
    assert curve["deviance"] == pytest.approx(glmnet["cvm"], abs=1e-4)
    assert curve["standard_error"] == pytest.approx(glmnet["cvsd"], abs=1e-4)
    assert list(curve["nonzero"]) == glmnet["nonzero_count"]
    at = path[path["penalty"] == curve["penalty"][glmnet[rule]["index0"]]]
    expected = [glmnet[rule]["coefficient"][feature] for feature in features[at["column"]]]
    assert list(at["coefficient"] / X.std(axis=0)[at["column"]]) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("seed", range(4))
def test_lasso_is_optimal_on_wide_resamples_with_copied_and_constant_columns(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 200)) + rng.normal(size=(60, 1))
    X[:, 1], X[:, 2] = X[:, 0], 3.3
    y, counts = (X[:, 0] + rng.normal(size=60) > 1).astype(int), rng.poisson(1, 60)
    lasso = Lasso(X, y, counts)
    for penalty in lasso.penalties()[::4]:
        weights = lasso.fit(penalty)
        pull = lasso.columns @ (lasso.share * (lasso.y - expit(lasso.margin))) / penalty
        assert np.abs(pull).max() < 1.02
        assert pull[weights != 0] == pytest.approx(np.sign(weights[weights != 0]), abs=0.02)
        assert weights[2] == 0


@pytest.mark.parametrize(
    ("name", "feature", "test"),
    [
        ("univariate", "norm_a", "welch_t"),
        ("univariate", "skew_b", "mann_whitney_asymptotic_continuity"),
        ("univariate", "cat_a", "chi2"),
        ("rank_sum", "norm_a", "mann_whitney_asymptotic_continuity"),
    ],
)
def test_screening_flips_at_the_p_value_from_r(name, feature, test, r_table, r_values):
    p = (r_values["continuous"] | r_values["categorical"])[feature][test]["p"]
    X, y = r_table[[feature]].to_numpy(float), r_table["y"].to_numpy()
    assert select(name, X, y, alpha=p + 1e-9).keep[0]
    assert not select(name, X, y, alpha=p - 1e-9).keep[0]


def test_chi_squared_ranks_as_r_does(r_table, r_values):
    names = ["cat_b", "cat_a"]
    best = min(names, key=lambda name: r_values["categorical"][name]["chi2"]["p"])
    found = select("chi_squared", r_table[names].to_numpy(float), r_table["y"].to_numpy(), keep=1)
    assert list(found.keep) == [name == best for name in names]


@pytest.mark.parametrize("name", SELECTORS)
def test_each_keeps_the_signal_and_drops_most_noise(name):
    rng = np.random.default_rng(0)
    y, X = (rng.random(200) < 0.25).astype(int), rng.normal(size=(200, 60))
    X[:, [7, 31]] += np.outer(y, [1.5, -1.5])
    keep = select(name, X, y).keep
    assert keep[[7, 31]].all()
    assert keep.sum() <= 25


def test_relief_finds_an_interaction_that_no_single_column_shows():
    X = np.random.default_rng(0).normal(size=(300, 10))
    y = (X[:, 3] * X[:, 8] > 0).astype(int)
    assert list(np.flatnonzero(select("relief", X, y, keep=2).keep)) == [3, 8]


def test_selection_from_2000_noise_columns_scores_at_chance(tables_of):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 2000))).add_prefix("x")
    y = (np.arange(200) < 60).astype(int)
    settings = {"outcome": "y", "folds": 4, "spaces": {"logistic": {"C": 1.0}}}
    few = {"stability": {"resamples": 10, "folds": 3}, "lasso": {"folds": 3}}
    chains = ["rank_sum", "chi_squared", "logistic", "stability", "univariate+lasso"]
    board = tables_of(table.assign(y=y), selectors=chains, selector_options=few, **settings)[0]
    assert len(board["leaderboard"]) > len(chains)
    assert board["leaderboard"]["auc"].between(0.37, 0.63).all()
    # The same selector, run first on every row, shows what this test would catch.
    leaked = table.loc[:, select("rank_sum", table.to_numpy(), y).keep].assign(y=y)
    assert tables_of(leaked, **settings)[0]["leaderboard"]["auc"].min() > 0.8


def test_a_selection_is_made_once_for_each_training_set(tables_of, r_table):
    seen = []

    def first_column(X, y, patient, seed):
        seen.append(tuple(patient))
        return penux_bench.Selection(np.arange(X.shape[1]) == 0)

    tables, _ = tables_of(
        r_table.drop(columns="foldid"),
        outcome="y",
        models="logistic,naive_bayes",
        trials=3,
        selectors=[penux_bench.Selector("first", first_column)],
    )
    # Five outer sets, ten inner ones, and all rows for the locked models.
    assert len(seen) == len(set(seen)) == 16
    assert tables["selection"][["feature", "share"]].to_numpy().tolist() == [["norm_a", 1.0]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"selector_options": {"relief": {"keep": -1}}}, "positive number"),
        ({"selector_options": {"lasso": {"folds": "ten"}}}, "positive number"),
        ({"selector_options": {"lasso": {"fold": 3}}}, "no option 'fold'"),
        ({"selectors": "univariate+laso"}, "Did you mean 'lasso'"),
        ({"spaces": {"xgboost": {"max_dept": 3}}}, "Did you mean 'max_depth'"),
        ({"feature_sets": {"few": ["calcum"]}}, "Did you mean 'calcium'"),
        ({"dataset_options": {"gaps": 2}}, "gaps from 0"),
    ],
)
def test_bad_settings_are_refused_before_any_fit(settings, message):
    with pytest.raises(InputError, match=message):
        penux_bench.check("simulated-pancreatitis", **settings)
