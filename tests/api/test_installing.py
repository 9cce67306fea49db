"""The wheel and the example plugin work when installed outside the checkout."""

import subprocess
import sys

import pandas as pd

from support import ROOT, environment

PACKAGES = ("penux_bench", "penux_plugins", "penux_leaderboard")


def test_the_installed_wheel_ranks_the_installed_example(tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site]
    subprocess.run([*install, ROOT, ROOT / "plugins/example"], check=True)

    def outside(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment(site), text=True)

    homes = outside(sys.executable, "-c", f"for p in {PACKAGES}: print(__import__(p).__file__)")
    assert all(home.startswith(str(site)) for home in homes.splitlines())
    outside(site / "bin/penux-bench", "run", "post-ercp", "--preset", "quick", "--out", "run")
    board = pd.read_csv(tmp_path / "run/leaderboard.csv").set_index("pipeline")
    assert board.status["lda+none"] == "ok" and 0.55 < board.auc["lda+none"] < 0.72
    assert "Elmunzer" in (tmp_path / "run/leaderboard.html").read_text()
    outside(site / "bin/penux-bench", "init", "penux-sap")
    assert "xgboost" in (tmp_path / "penux-sap.toml").read_text()
    kit = "from penux_bench.testing import *; check_plugin(*installed_plugins('penux-lda'))"
    outside(sys.executable, "-c", kit)
