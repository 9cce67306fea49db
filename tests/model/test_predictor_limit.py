"""`--max-predictors` holds every pipeline and the blend to a few of the user's columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

import penux_bench
from penux_bench import Model
from penux_bench.results.inline import run_inline

QUICK = {"outcome": "y", "imbalance": "none", "trials": 1, "explain": False, "folds": 4}
TRUE = {"crp", "sodium", "cause"}


def planted(rows=500, seed=0):
    """A strong predictor with near copies, a U-shaped one, a category, and noise of both kinds."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("noise")
    crp, sodium = rng.normal(size=(2, rows))
    cause = rng.choice(list("abcd"), rows)
    table = table.assign(crp=crp, sodium=140 + 4 * sodium, cause=cause)
    for copy in ("crp_b", "crp_c"):
        table[copy] = crp + rng.normal(0, 0.7, rows)
    table["ward"] = rng.choice([f"ward {letter}" for letter in "ABCDEFGHIJKLMNO"], rows)
    odds = 2 * crp + 0.8 * sodium**2 + 1.8 * (cause == "b") - 2.2
    table.loc[rng.random(rows) < 0.08, "sodium"] = np.nan
    return table.assign(y=(rng.random(rows) < expit(odds)).astype(int)).round(4)


@pytest.mark.parametrize("seed", range(3))
def test_near_copies_and_many_levels_do_not_fill_the_places(tables_of, seed):
    chosen = tables_of(planted(seed=seed), outcome="y", max_predictors=3)[0]["selection"]
    assert set(chosen.feature[chosen.locked]) == TRUE


def test_choosing_among_noise_flatters_nothing(tables_of):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(240, 400)).round(3)).add_prefix("x")
    tables = tables_of(table.assign(y=np.arange(240) % 2), outcome="y", max_predictors=5)[0]
    assert tables["leaderboard"].auc.max() < 0.6


def test_the_blend_stays_within_the_limit_when_its_members_would_choose_apart():
    sets = {"labs": ["crp*", "noise*"], "others": ["sodium", "cause", "ward"]}
    models = "logistic,naive_bayes,decision_tree"
    plan = penux_bench.check(planted(), models=models, feature_sets=sets, max_predictors=2, **QUICK)
    fitted, combined = run_inline(plan)
    for split, rows in zip(plan.splits.all, [*combined.decisions, combined.locked], strict=True):
        inputs = [plan.pipelines[name].inputs for name in rows["ensemble"].members]
        assert len({at for each in inputs for at in fitted.selected(each, split).chosen}) == 2


def test_predict_needs_only_the_chosen_columns_and_reads_no_other(tmp_path):
    trees = HistGradientBoostingClassifier(max_iter=5)
    own = Model("own", lambda params, seed: trees.__sklearn_clone__(), takes_table=True)
    run = penux_bench.run(
        planted(),
        models=["logistic", own],
        imputer="iterative",
        selectors="none,univariate",
        max_predictors=3,
        out=tmp_path,
        **QUICK | {"explain": True},
    )
    assert "problems" not in run.tables
    assert run.tables["selection_sizes"].most.max() == 3
    new = planted(60, 9)
    for name in ("ensemble", "own", "logistic"):
        model = penux_bench.load(run, name, plugins=[own])
        needed = list(model.feature_names_in_)
        assert "crp" in needed and len(needed) <= 3
        np.testing.assert_array_equal(model.predict_proba(new[needed]), model.predict_proba(new))


@pytest.mark.parametrize(
    ("given", "cap"),
    [
        ({}, 8),
        ({"max_predictors": 12}, 12),
        ({"max_predictors": 12, "spaces": {"points": {"most_predictors": 4}}}, 4),
    ],
)
def test_the_limit_takes_the_place_of_a_models_own(given, cap):
    (pipeline,) = penux_bench.check(planted(), models="points", **QUICK | given).runnable
    assert pipeline.model.defaults["most_predictors"] == cap
