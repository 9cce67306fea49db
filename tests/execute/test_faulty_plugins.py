"""A plugin that fails is shown as failed, and the others finish."""

import re

import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import penux_bench
from penux_bench import Model
from support import cli, cohort, install, leaderboard, predictions

pytestmark = pytest.mark.real_workers
FAULTY = """
import os, signal
import numpy as np
from penux_bench import Model, hookimpl

class Faulty:
    def __init__(self, fault):
        self.fault = fault

    def fit(self, X, y):
        if self.fault == "raises":
            raise RuntimeError(f"=1+1 [bold]no licence {X[:2].tolist()}")
        if self.fault == "crashes":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "exits":
            raise SystemExit(3)
        self.rows = len(y)
        return self

    def predict_proba(self, X):
        broken = self.fault == "nan" or (X[:, 0] > 900).any() and self.rows > 140
        return np.full((len(X), 2), np.nan if broken else 0.5)

@hookimpl
def register_models():
    faults = ["raises", "crashes", "exits", "nan", "one_fold"]
    return [Model(f, lambda params, seed, f=f: Faulty(f), scaling="none") for f in faults]
"""
TWIN = """
from penux_bench import Model, hookimpl

@hookimpl
def register_models():
    return [Model("xgboost", print)]
"""


@pytest.fixture
def command(tmp_path):
    table = cohort()
    table.loc[0, "crp"] = 1000
    table.to_csv(tmp_path / "cohort.csv", index=False)
    flags = ["--outcome", "severe", "--preset", "quick", "--out", tmp_path / "run"]
    return ["run", tmp_path / "cohort.csv", *flags]


@pytest.mark.parametrize("jobs", [1, 2])
def test_failures_are_unranked_with_their_reasons(command, tmp_path, jobs):
    site = install(tmp_path / "site", "faulty", FAULTY)
    install(site, "unloadable", "import a_library_that_is_absent")
    reasons = {
        "raises": "RuntimeError: =1+1 [bold]no licence",
        "crashes": "crashed",
        "exits": "SystemExit",
        "nan": "NaN",
        "one_fold": "NaN",
    }

    models = ",".join([*reasons, "logistic", "knn"])
    done = cli(*command, "--models", models, "--no-explain", "--jobs", jobs, path=[site])

    assert done.returncode == 0, done.stderr
    board = leaderboard(tmp_path / "run")
    for model, reason in reasons.items():
        row = board.loc[f"{model}+none"]
        assert row.status == "failed" and reason in row.reason and reason in done.stdout
        assert row[["rank", "auc", "auc_low", "sensitivity", "brier"]].isna().all()
    assert not re.search(r"\d\.\d", board.reason["raises+none"])
    finished = {"logistic+none", "knn+none", "auto", "ensemble"}
    assert set(board.index[board.status == "ok"]) == finished
    assert set(predictions(tmp_path / "run").pipeline) == finished
    assert "a_library_that_is_absent" in done.stdout
    assert "a_library_that_is_absent" in (tmp_path / "run/leaderboard.html").read_text()


def test_a_run_in_which_everything_fails_says_why(command, tmp_path):
    site = install(tmp_path / "site", "faulty", FAULTY)
    done = cli(*command, "--models", "raises", "--jobs", 1, path=[site])
    assert done.returncode == 1
    assert "Every pipeline failed" in done.stderr and "no licence" in done.stderr


def test_two_plugins_with_one_name_is_an_error_naming_both(tmp_path):
    done = cli("plugins", path=[install(tmp_path, "twin", TWIN)])
    assert done.returncode == 2
    assert "one from penux-bench and one from twin" in done.stderr


def test_plugins_lists_each_with_its_package(tmp_path):
    lines = cli("plugins", path=[install(tmp_path, "faulty", FAULTY)]).stdout.splitlines()
    listed = {tuple(line.split()[:3]) for line in lines}
    assert {("model", "crashes", "faulty"), ("dataset", "post-ercp", "penux-bench")} <= listed


def test_a_worker_that_grows_keeps_its_cohort(command, tmp_path):
    hungry = """
import time
import numpy as np
from sklearn.linear_model import LogisticRegression
from penux_bench import Model, hookimpl

held = []

def build(params, seed):
    held.append(np.ones(50_000_000 if len(held) == 6 else 1))
    time.sleep(0.1)
    return LogisticRegression()

@hookimpl
def register_models():
    return [Model("hungry", build)]
"""
    site = install(tmp_path / "site", "hungry", hungry)
    done = cli(*command, "--models", "hungry", "--folds", 3, "--jobs", 1, path=[site])
    assert done.returncode == 0 and "Could not" not in done.stdout


def test_the_same_command_runs_on_after_a_plugin_breaks(command, tmp_path):
    short = ["--no-explain", "--folds", 2, "--inner-folds", 2]
    site = install(tmp_path / "site", "fragile", TWIN.replace('"xgboost"', '"fragile"'))
    assert cli(*command, *short, path=[site]).returncode == 0
    (site / "fragile.py").write_text("import gone")
    done = cli(*command, *short, path=[site])
    assert done.returncode == 0 and "fragile (fragile) failed to load" in done.stdout
    assert "computed 0." in done.stderr


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
@pytest.mark.usefixtures("no_pages")
def test_settings_that_are_not_json_survive_a_resumed_run(tmp_path):
    ada = Model(
        "ada",
        lambda params, seed: AdaBoostClassifier(random_state=seed, **params),
        space={"n_estimators": CategoricalDistribution(np.arange(3, 6))},
        defaults={"estimator": DecisionTreeClassifier(max_depth=1)},
    )
    weighted = Model(
        "weighted",
        lambda params, seed: LogisticRegression(**params),
        defaults={"class_weight": {0: 1, 1: 4}},
    )
    settings = {"outcome": "severe", "models": [ada, weighted], "imbalance": "none", "trials": 2}
    for explain in (False, True):
        run = penux_bench.run(cohort(), explain=explain, jobs=1, folds=3, out=tmp_path, **settings)
        assert "problems" not in run.tables
    assert set(run.tables["shap_importance"].pipeline) == {"ada+none", "weighted+none", "ensemble"}
