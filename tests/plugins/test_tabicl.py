"""The real library, on a tiny checkpoint of random weights. Nothing here measures accuracy."""

import shutil

import numpy as np
import pytest

import penux_bench
from penux_plugins.models.foundation import FILE
from support import cohort, contents, leaderboard

TINY = {"embed_dim": 8, "col_num_inds": 4, "row_num_cls": 1}
TINY |= {f"{part}_{size}": 1 for part in ("col", "row", "icl") for size in ("num_blocks", "nhead")}


def test_it_runs_from_a_folder_and_then_predicts_without_it(tmp_path):
    network, torch = map(pytest.importorskip, ("tabicl._model.tabicl", "torch"))
    torch.manual_seed(0)
    state = {
        k: v + 0.3 * torch.randn_like(v) for k, v in network.TabICL(**TINY).state_dict().items()
    }
    (folder := tmp_path / "my-downloads").mkdir()
    torch.save({"config": TINY, "state_dict": state}, folder / FILE)
    small = {"outcome": "severe", "folds": 2, "inner_folds": 2, "repeats": 1, "imbalance": "none"}
    assert "tabicl+none" not in penux_bench.check(cohort(), **small).pipelines

    out, spaces = tmp_path / "run", {"tabicl": {"n_estimators": 2}}
    settings = small | {"models": "tabicl", "spaces": spaces, "calibrate": False, "jobs": 1}
    run = penux_bench.run(cohort(), **settings, weights=folder, out=out)
    assert leaderboard(out).status["tabicl+none"] == "ok"
    assert not any(b"my-downloads" in content for content in contents(out).values())

    shutil.rmtree(folder)
    model, new = penux_bench.load(run), cohort(12, seed=1)
    together = model.predict_proba(new)[:, 1]
    alone = [model.predict_proba(new.iloc[[row]])[0, 1] for row in range(len(new))]
    assert np.ptp(together) > 1e-3 and not model.predictor_.locked.notes
    np.testing.assert_allclose(alone, together, atol=1e-5)
