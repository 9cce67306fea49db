"""The wheel and the example plugin work when installed outside the checkout."""

import subprocess
import sys

import pandas as pd

from support import ROOT, environment

PACKAGES = ("penux_bench", "penux_plugins", "penux_leaderboard")


def test_the_installed_wheel_ranks_the_installed_example(tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site]
    subprocess.run([*install, ROOT, ROOT / "plugins/example"], check=True)

    def outside(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment(site), text=True)

    homes = outside(sys.executable, "-c", f"for p in {PACKAGES}: print(__import__(p).__file__)")
    assert all(home.startswith(str(site)) for home in homes.splitlines())
    demo = "run post-ercp --preset quick --folds 3 --inner-folds 2 --no-explain --out run"
    outside(site / "bin/penux-bench", *demo.split())
    board = pd.read_csv(tmp_path / "run/leaderboard.csv").set_index("pipeline")
    assert board.status["lda+none"] == "ok" and 0.55 < board.auc["lda+none"] < 0.72
    assert "Elmunzer" in (tmp_path / "run/leaderboard.html").read_text()
    outside(site / "bin/penux-bench", "init", "penux-sap")
    assert "xgboost" in (tmp_path / "penux-sap.toml").read_text()
    kit = "[print(check_plugin(p) or p.name) for p in installed_plugins('penux-lda')]"
    checked = outside(sys.executable, "-c", f"from penux_bench.testing import *; {kit}")
    assert set(checked.split()) == {
        "lda",
        "oversample",
        "forward",
        "toy-ward",
        "tjur",
        "separation",
    }

    own = "--models lda --imbalance oversample --splitter forward --folds 3 --rank-by tjur"
    quick = "--trials 2 --no-explain --out ward"
    outside(site / "bin/penux-bench", "run", "toy-ward", *own.split(), *quick.split())
    board = pd.read_csv(tmp_path / "ward/leaderboard.csv").set_index("pipeline")
    assert max(0, board.tjur_low["lda+oversample"]) < board.tjur["lda+oversample"] < 0.3
    assert "Separation of risks" in (tmp_path / "ward/leaderboard.html").read_text()
