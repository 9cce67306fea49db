"""A third party's pretrained model: its weights, its libraries, and SHAP values declined."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import penux_bench
from penux_bench import InputError, Model
from penux_bench.testing import check_plugin
from support import cohort, leaderboard, predictions

pytestmark = pytest.mark.real_workers
SMALL = {"outcome": "severe", "folds": 2, "inner_folds": 2, "repeats": 1, "trials": 1, "jobs": 1}
SMALL |= {"imbalance": "none", "calibrate": False}


def pretrained():
    class Fixed:
        def __init__(self, params, seed, weights):
            self.weights = weights

        def fit(self, X, y):
            return self

        def predict_proba(self, X):
            risk = expit(float(self.weights.content.tobytes()) * X.iloc[:, 0].fillna(0).to_numpy())
            return np.column_stack([1 - risk, risk])

    def find(folder):
        if folder is None:
            raise ConnectionError("the hub is out of reach")
        return folder / "slope.txt"

    return Model("fixed", Fixed, checkpoint=find, takes_table=True, sampled_shap=False)


def test_weights_key_the_results_and_stay_with_the_locked_model(tmp_path):
    table, model, out = cohort(), pretrained(), tmp_path / "run"
    for slope in ("1", "2" + " " * 100_000):
        (tmp_path / "slope.txt").write_text(slope)
        run = penux_bench.run(table, **SMALL, models=[model, "logistic"], weights=tmp_path, out=out)
    check_plugin(replace(model, checkpoint=lambda _: tmp_path / "slope.txt"))
    (tmp_path / "slope.txt").unlink()
    scored = predictions(out).query("pipeline == 'fixed+none'")
    np.testing.assert_allclose(scored.risk, expit(2 * table.crp[scored.row]), atol=1e-6)
    assert max(file.stat().st_size for file in out.rglob("*.pickle")) < 100_000

    curves, shap = (
        set(pd.read_parquet(out / "tables" / f"{name}.parquet").pipeline)
        for name in ("learning_curve", "shap_importance")
    )
    assert curves - shap == {"fixed+none", "ensemble"}
    assert "fixed has no SHAP values" in (out / "leaderboard.html").read_text()

    new, asked = table.dropna().head(5), {"pipeline": "fixed", "plugins": [model]}
    with pytest.warns(UserWarning, match="lists no contributions"):
        found = penux_bench.predict(run, new, **asked, interval=True)
    np.testing.assert_allclose(found[["risk", "risk_p10"]].T, [expit(2 * new.crp)] * 2, atol=1e-6)
    assert "shap_1" not in found
    with pytest.raises(InputError, match="too slow"):
        penux_bench.load(run, **asked).contributions(new)
    [copy] = out.rglob("*.weights")
    copy.write_text("3")
    with pytest.raises(InputError, match=r"weights is missing or damaged"):
        penux_bench.predict(run, new, **asked)


def test_weights_that_cannot_be_fetched_cost_only_their_own_model(tmp_path):
    penux_bench.run(cohort(), **SMALL, models=[pretrained(), "logistic"], out=tmp_path)
    board = leaderboard(tmp_path)
    assert board.status["logistic+none"] == "ok" and "out of reach" in board.reason["fixed+none"]


def test_a_missing_library_names_its_extra():
    model = replace(pretrained(), libraries=("no-such-library",), extra="big")
    with pytest.raises(InputError, match="fixed needs the big extra"):
        penux_bench.check(cohort(), **SMALL, models=[model])
    assert (
        "big extra" in penux_bench.check(cohort(), **SMALL, plugins=[model]).skipped["fixed+none"]
    )
