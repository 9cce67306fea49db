"""A fit that hangs is stopped, and costs the run one time limit."""

import ctypes
import time

import pytest
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench import Imbalance, Model
from support import cohort, leaderboard

pytestmark = [pytest.mark.real_workers, pytest.mark.usefixtures("no_pages")]
SMALL = {"outcome": "severe", "folds": 3, "inner_folds": 2, "repeats": 1, "trials": 1}
SMALL |= {"explain": False, "fit_timeout": 2, "jobs": 1}


def model(name, wait):
    class Waiting(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            wait()
            return super().fit(X, y, sample_weight)

    return Model(name, lambda params, seed: Waiting(), takes_weights=True)


def hanging(log, holding_the_interpreter=False):
    def hang(*_):
        with log.open("a") as file:
            file.write("x")
        for _ in range(600):
            ctypes.PyDLL(None).sleep(600) if holding_the_interpreter else time.sleep(1)

    return hang


def test_each_plugin_that_hangs_is_waited_for_once_and_a_slow_task_finishes(tmp_path):
    log, out = tmp_path / "hangs", tmp_path / "run"
    stuck = model("stuck", hanging(log, holding_the_interpreter=True))
    # A split's three fits together take longer than the limit.
    slow = model("slow", lambda: time.sleep(0.7))
    handlers = ["none", Imbalance("jammed", resample=hanging(log))]
    settings = SMALL | {"folds": 2, "models": [stuck, slow], "imbalance": handlers}
    penux_bench.run(cohort(), **settings, out=out)

    board = leaderboard(out)
    assert log.read_text() == "xx" and board.status["slow+none"] == "ok"
    assert set(board.status[["stuck+none", "stuck+jammed", "slow+jammed"]]) == {"failed"}
    assert "time limit of 2 seconds" in board.reason["stuck+none"]
    assert "the handler was stopped" in board.reason["slow+jammed"]


def test_a_cluster_gives_up_on_a_fit_and_goes_on(tmp_path):
    distributed = pytest.importorskip("distributed")
    log, out = tmp_path / "hangs", tmp_path / "run"
    models = [model("stuck", hanging(log)), model("brisk", lambda: None)]
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **place) as cluster:
        settings = SMALL | {"imbalance": ["none", "scale_pos_weight"], "models": models}
        penux_bench.run(cohort(), **settings, scheduler=cluster.scheduler_address, out=out)

    board = leaderboard(out)
    assert log.read_text() == "x" and board.status["brisk+none"] == "ok"
    assert "time limit of 2 seconds" in board.reason["stuck+scale_pos_weight"]
