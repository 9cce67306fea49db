"""Synthetic events must resemble the real ones."""

import json

import numpy as np
import pytest

import penux_bench
from penux_bench import Model
from penux_plugins.imbalance import smote
from support import cohort


@pytest.mark.parametrize("seed", range(12))
def test_flags_keep_their_frequency_and_scores_their_values(seed):
    rng, rarer = np.random.default_rng(seed), seed % 2
    y = np.where(np.arange(500) < (1, 3, 60)[seed % 3], rarer, 1 - rarer)
    flags, cause = rng.random((500, 8)) < 0.08, rng.integers(0, 5, 500)
    score, lab = np.arcsinh(rng.poisson(2, 500)), rng.lognormal(size=500)
    columns = 9 if seed >= 9 else 11
    X = np.column_stack([flags, cause, score, lab]).astype("f4")[:, :columns]
    more, labels = smote(X, y, np.arange(columns) < 9, seed)
    real, synthetic = X[y == rarer], more[500:]
    np.testing.assert_array_equal(more[:500], X)
    assert labels.mean() == 0.5
    np.testing.assert_allclose(synthetic[:, :8].mean(axis=0), real[:, :8].mean(axis=0), atol=0.015)
    assert set(map(tuple, synthetic[:, :9])) == set(map(tuple, real[:, :9]))
    assert ((synthetic >= real.min(axis=0)) & (synthetic <= real.max(axis=0))).all()
    if columns > 9 and len(real) > 1:
        assert np.isin(synthetic[:, 9], X[:, 9]).all()
        assert np.isin(synthetic[:, 10], X[:, 10]).mean() < 0.05


def test_a_model_is_shown_only_whole_counts(tmp_path):
    from sklearn.tree import DecisionTreeClassifier

    class Strict(DecisionTreeClassifier):
        def fit(self, X, y):
            assert y.mean() == 0.5 and (X.round() == X).all()
            return super().fit(X, y)

    table = cohort()
    table = (3 * table[["crp", "calcium"]]).round().assign(severe=table.severe)
    model = Model("strict", lambda params, seed: Strict(random_state=seed), scaling="none")
    settings = {"imbalance": "smote", "folds": 2, "explain": False, "jobs": 1, "out": tmp_path}
    run = penux_bench.run(table, outcome="severe", models=[model], **settings)
    assert set(run.leaderboard.status) == {"ok"}


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_a_model_is_rebuilt_with_the_smote_that_it_was_locked_with(tmp_path):
    settings = {"models": "logistic", "folds": 2, "explain": False, "jobs": 1, "out": tmp_path}
    run = penux_bench.run(cohort(), outcome="severe", imbalance="smote", **settings)
    patients = cohort(40, seed=1).dropna()
    before = penux_bench.predict(run, patients, contributions=0).risk
    for file in (tmp_path / "private/locked").glob("[0-9a-f]" * 64 + ".*"):
        file.unlink()
    with pytest.warns(UserWarning, match="Rebuilt"):
        after = penux_bench.predict(run, patients, contributions=0).risk
    np.testing.assert_allclose(after, before, atol=1e-6)
    recipe = json.loads((file := tmp_path / "private/locked/recipe.json").read_bytes())
    del recipe["members"]["logistic+smote"]["imbalance_version"]
    file.write_text(json.dumps(recipe))
    by_vote = penux_bench.predict(run, patients, contributions=0).risk
    assert 1e-3 < np.abs(by_vote - before).max() < 0.3
