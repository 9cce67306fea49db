"""Nothing that is scored has informed the model that scores it."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from optuna.distributions import FloatDistribution
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench import Imbalance, Imputer, Model, Selection, Selector
from support import cohort


@dataclass
class Log:
    """Rows are known by their value in the first column."""

    folder: Path

    def write(self, step, **rows):
        marks = {name: X[:, 0].astype(np.float32).tolist() for name, X in rows.items()}
        (self.folder / uuid.uuid4().hex).write_text(json.dumps({"step": step, **marks}))


class SpyModel:
    def __init__(self, log, C):
        self.log, self.inner = log, LogisticRegression(C=C)

    def fit(self, X, y):
        self.seen = X
        self.inner.fit(X, y)
        return self

    def predict_proba(self, X):
        self.log.write("model", fitted=self.seen, scored=X)
        return self.inner.predict_proba(X)


class SpyImputer:
    def __init__(self, log):
        self.log = log

    def fit(self, X):
        self.log.write("imputer", fitted=X)
        return SimpleImputer().fit(X)


@pytest.mark.parametrize(
    "split", [{"repeats": 2}, {"splitter": "site", "site": "site"}], ids=["repeated", "sites"]
)
def test_no_step_is_fitted_on_a_patient_that_it_scores(tmp_path, split):
    table = cohort(160)
    # Patients with two admissions can have one at each of two sites.
    table["site"] = np.random.default_rng(0).choice(list("ABC"), len(table))
    table["crp"] += np.arange(len(table)) * 1e-6
    patient_of = dict(zip(table.crp.astype(np.float32).tolist(), table.patient, strict=True))
    assert len(patient_of) == len(table)
    log = Log(tmp_path / "log")
    log.folder.mkdir()

    def select(X, y, patient, seed):
        log.write("selector", fitted=X)
        return Selection(np.ones(X.shape[1], bool))

    def resample(X, y, categorical, seed):
        log.write("resampler", fitted=X)
        return X, y

    space = {"C": FloatDistribution(0.01, 10, log=True)}
    run = penux_bench.run(
        table,
        outcome="severe",
        group="patient",
        models=[Model("spy", lambda params, seed: SpyModel(log, **params), space=space)],
        imputer=Imputer("spy", lambda seed: SpyImputer(log)),
        selectors=[Selector("spy", select)],
        imbalance=[Imbalance("spy", resample=resample)],
        scaling="none",
        trials=3,
        explain=False,
        jobs=1,
        out=tmp_path / "run",
        **split,
    )

    assert (run.leaderboard.status == "ok").all()
    records = [json.loads(file.read_text()) for file in log.folder.iterdir()]
    # The model fitted on every row is the locked one, which no figure comes from.
    records = [record for record in records if len(record["fitted"]) < len(table)]
    scoring = [record for record in records if record["step"] == "model"]
    assert len(scoring) > 20
    for record in scoring:
        fitted, scored = ({patient_of[mark] for mark in record[k]} for k in ("fitted", "scored"))
        assert not fitted & scored
    training_sets = {frozenset(record["fitted"]) for record in scoring}
    for step in ("imputer", "selector", "resampler"):
        assert {frozenset(r["fitted"]) for r in records if r["step"] == step} == training_sets


def test_a_test_folds_outcomes_and_other_rows_change_nothing_about_its_predictions(tmp_path):
    table = cohort(250).drop(columns="patient").assign(fold=np.arange(250) % 5)
    changed, tested = table.copy(), table.index[table.fold == 2]
    changed.loc[tested, "severe"] = table.severe[tested].to_numpy()[::-1]
    changed.loc[tested[:20], ["crp", "urea"]] *= 50
    settings = {"outcome": "severe", "folds_from": "fold", "trials": 12, "explain": False}
    settings |= {"models": "logistic,lightgbm,svm", "imbalance": "none,smote", "jobs": 1}

    before = penux_bench.run(table, out=tmp_path / "a", **settings).predictions
    after = penux_bench.run(changed, out=tmp_path / "b", **settings).predictions

    untouched = before.row.isin(tested[20:])
    assert {"auto", "ensemble"} < set(before.pipeline[untouched])
    columns = ["risk", "threshold"]
    np.testing.assert_allclose(before[untouched][columns], after[untouched][columns], rtol=1e-6)
    assert not np.allclose(before.risk[before.fold == 0], after.risk[after.fold == 0])


def noise(rows, columns):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return table.assign(y=(rng.random(rows) < 0.25).astype(int))


def assert_at_chance(table, out, **settings):
    run = penux_bench.run(
        table, outcome="y", trials=2, explain=False, jobs=1, out=out, imbalance="smote", **settings
    )
    board = run.leaderboard
    assert (board.status == "ok").all()
    assert board.auc.between(0.38, 0.6).all(), board[["pipeline", "auc"]]
    assert (board.auc_low < 0.5).all()


def test_wide_noise_with_smote_scores_at_chance(tmp_path):
    # Past 1,000 columns the screening step is in play too.
    assert_at_chance(noise(300, 1500), tmp_path, models="logistic,knn,svm")


def test_patients_copied_three_times_score_at_chance(tmp_path):
    copied = pd.concat([noise(250, 10)] * 3).sample(frac=1, random_state=0)
    assert_at_chance(copied, tmp_path, models="knn,extra_trees,lightgbm")
