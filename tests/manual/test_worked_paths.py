"""The three worked paths run as they are printed, the second from a wheel outside the checkout."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from support import ROOT, environment, leaderboard
from tests.manual.printed import cells, follow

PACKAGES = ("penux_bench", "penux_plugins", "penux_leaderboard")
PACKED = ("penux_bench", "plugins", "leaderboard", "benchmarks")
OFFLINE = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    # pip gives these two their options' values, so 0 switches isolation and compiling off.
    "PIP_NO_BUILD_ISOLATION": "0",
    "PIP_NO_COMPILE": "0",
}


def test_a_study_goes_from_file_to_paper(tmp_path):
    follow("study.md", tmp_path, environment())
    text = (ROOT / "docs/study.md").read_text("utf-8")
    named = re.findall(r"`((?:run|validation|model)/[^`]+)`", text)
    assert named and [file for file in named if not (tmp_path / file).exists()] == []
    assert "Calcium (mmol/L)" in (tmp_path / "run/leaderboard.html").read_text("utf-8")
    risks, later = (pd.read_csv(tmp_path / file) for file in ("risks.csv", "later.csv"))
    assert risks.patient.equals(later.patient)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder in which the second path ends. Its pip installs into `packages`, beside it."""
    pytest.importorskip("SurvSet", reason="needs the extra `suite`")
    home = tmp_path_factory.mktemp("method")
    clone, packages = home / "clone", home / "packages"
    for folder in PACKED:
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, clone)
    private_pip = environment(packages) | OFFLINE | {"PIP_TARGET": str(packages)}
    follow("new-method.md", clone, private_pip, programs=[packages / "bin"])
    return home / "lda-study"


def outside(folder, *command):
    packages = folder.parent / "packages"
    command = [packages / "bin" / word if word == "penux-bench" else word for word in command]
    return subprocess.check_output(command, cwd=folder, env=environment(packages), text=True)


def test_a_new_method_is_ranked_among_the_stored_results(installed):
    assert 0.55 < leaderboard(installed / "run").auc["lda+none"] < 0.72
    assert "Elmunzer" in (installed / "run/leaderboard.html").read_text("utf-8")
    methods = pd.read_csv(installed / "site/methods.csv").set_index("method")
    assert set(methods.cohorts[["lda", "logistic", "xgboost", "ensemble"]]) == {3}


def test_the_wheel_has_its_packages_and_protocols(installed):
    script = f"for name in {PACKAGES}: print(__import__(name).__file__)"
    homes = outside(installed, sys.executable, "-c", script).splitlines()
    assert all(home.startswith(str(installed.parent / "packages")) for home in homes)
    outside(installed, "penux-bench", "init", "penux-sap")
    assert "xgboost" in (installed / "penux-sap.toml").read_text()


def test_the_examples_other_plugins_work_together(installed):
    own = "--models lda --imbalance oversample --splitter forward --folds 3 --rank-by tjur"
    quick = "--trials 2 --no-explain --out ward"
    outside(installed, "penux-bench", "run", "toy-ward", *own.split(), *quick.split())
    board = leaderboard(installed / "ward")
    assert max(0, board.tjur_low["lda+oversample"]) < board.tjur["lda+oversample"] < 0.3
    assert "Separation of risks" in (installed / "ward/leaderboard.html").read_text("utf-8")


@pytest.mark.figure_files
def test_a_notebook_shows_the_run_its_missed_events_and_new_risks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checked, run, figure, missed, risks = cells("notebook.md")
    assert "600 rows with 75 events" in repr(checked)
    assert "quadratic" in run._repr_html_().lower() and set(run.leaderboard.status) == {"ok"}
    assert "Observed event rate" in figure._repr_svg_()
    assert len(missed) == run.tables["confusion"].set_index("pipeline").fn[run.recommended] > 0
    assert risks.shape == (5,) and ((risks > 0) & (risks < 1)).all()
