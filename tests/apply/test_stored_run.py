"""Runs made by earlier versions still open. make_stored_run.py wrote the archives."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.locked.refitting import refit
from penux_bench.plugin_api.registry import discover
from penux_bench.results.run import FORMAT
from penux_plugins.datasets import post_ercp
from tests.apply.locked_samples import command
from tests.plugins.imaging.toy_study import PLUGINS, study

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_report_and_predict_open_a_stored_run(number, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"stored_run_{number}.zip"), tmp_path)
    run, patients, out = tmp_path / "run", tmp_path / "patients.csv", tmp_path / "risks.csv"
    assert command("report", run).exit_code == 0
    assert "logistic+none" in (run / "leaderboard.html").read_text("utf-8")
    for name in ("auto", "ensemble"):
        result = command("predict", run, patients, "--pipeline", name, "--out", out)
        # The archives hold no pickle. Since format 2 a model's formula is stored too.
        assert ("Rebuilt" in result.stderr) == (is_rebuilt := number == 1)
        expected = pd.read_csv(patients)[f"expected {name}"].to_numpy()
        assert pd.read_csv(out)["risk"].to_numpy() == pytest.approx(
            expected, abs=2e-3 if is_rebuilt else 1e-9
        )


def test_predicting_from_formulas_imports_no_modelling_library(tmp_path):
    """They take several times as long to import as the prediction takes."""
    shutil.unpack_archive(Path(__file__).with_name(f"stored_run_{FORMAT}.zip"), tmp_path)
    code = "import sys, penux_bench as p; p.predict('run', 'patients.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split()
    assert not {b"scipy", b"sklearn", b"optuna", b"lightgbm"} & set(loaded)


@pytest.fixture
def released(tmp_path):
    """The default post-ERCP run of the first release, with its pickles."""
    shutil.unpack_archive(Path(__file__).with_name("stored-run-1.zip"), tmp_path)
    return tmp_path / "run"


def test_each_released_pickle_gives_its_stored_risks(released):
    expected, locked = pd.read_csv(released.parent / "expected.csv"), Locked(released)
    assert len(locked.names) == 15 and not locked.notes
    for name in locked.names:
        found = penux_bench.predict(
            released, released.parent / "patients.csv", pipeline=name, contributions=0
        )
        assert list(found["risk"]) == pytest.approx(list(expected[name]), abs=1e-6)


def test_the_released_run_validates_publishes_and_redraws(released, tmp_path):
    rng, trial = np.random.default_rng(0), post_ercp()
    strangers = trial.apply(lambda column: rng.permutation(column.to_numpy()))
    checked = penux_bench.validate(released, strangers, out=tmp_path / "validation")
    assert (checked.leaderboard["status"] == "ok").sum() == 15
    assert penux_bench.publish(released, checked, out=tmp_path / "site").exists()
    before = pd.read_csv(released / "leaderboard.csv")
    redrawn = penux_bench.report(released)
    assert "catboost+none" in redrawn.page.read_text("utf-8")
    pd.testing.assert_frame_equal(pd.read_csv(released / "leaderboard.csv"), before)


@pytest.mark.parametrize("with_pickles", [True, False])
def test_a_released_run_with_images_gives_its_stored_risks(with_pickles, tmp_path):
    """The archive is the release's run of `study(folder, 0)`, with its risks for seed 1."""
    shutil.unpack_archive(Path(__file__).with_name("stored_images_1.zip"), tmp_path)
    run, new = tmp_path / "run", study(tmp_path / "new", 1)
    for file in [] if with_pickles else run.rglob("*.pickle"):
        file.unlink()
    locked = Locked(run, registry=discover(PLUGINS))
    assert len(locked.names) == 6 and len(locked.notes) == (0 if with_pickles else 4)
    for name, risks in pd.read_csv(tmp_path / "expected.csv").items():
        found = penux_bench.predict(run, new, pipeline=name, plugins=PLUGINS, contributions=0)
        assert list(found["risk"]) == pytest.approx(list(risks), abs=1e-6)
    assert len(penux_bench.validate(run, new, plugins=PLUGINS).leaderboard) == 6


def test_a_released_recipe_is_rebuilt_with_the_scaling_that_it_had(released):
    """Today a column that a few patients make is scaled by round numbers."""
    locked = Locked(released)
    recipe, rows = locked.recipe, locked.development
    age = [column.name for column in recipe.columns].index("age")
    rows.X[:, age] = np.where(np.arange(len(rows)) == 0, 777, 50)
    member = next(each for each in recipe.members.values() if each.model == "naive_bayes")
    steps = refit(recipe, member, locked.registry, rows, recipe.fit).preparation
    place = list(steps.imputation.numeric).index(age)
    assert steps.shifts[0].spread[place] == pytest.approx(rows.X[:, age].std())
