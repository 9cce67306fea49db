"""The simple model beside the recommended one, with no pick made in hindsight."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import penux_bench
from tests.leaderboard.reading import markup, paragraphs, variant
from tests.support import cohort


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return penux_bench.run(
        cohort(300),
        outcome="severe",
        models="logistic,additive,points",
        imbalance="none,downsample",
        spaces={"points": {"most_predictors": 2}},
        folds=3,
        inner_folds=2,
        trials=1,
        explain=False,
        jobs=1,
        out=tmp_path_factory.mktemp("simple") / "run",
    )


def test_each_training_set_picks_its_own_simple_pipeline(run):
    table = run.tables["simplicity"].set_index("role")
    tuned = run.tables["hyperparameters"].query("pipeline.str.startswith('points')")
    picks = tuned.loc[tuned.groupby("fold")["inner_auc"].idxmax()].set_index("fold")["pipeline"]
    folds = run.predictions.groupby(["pipeline", "fold"], observed=True)
    own = [folds.get_group((picks[fold], fold)) for fold in range(3)]
    simple, board = table.loc["simple"], run.leaderboard.set_index("pipeline")["auc"]
    assert simple.auc == pytest.approx(np.mean([roc_auc_score(f.outcome, f.risk) for f in own]))
    assert simple.difference == pytest.approx(simple.auc - board["ensemble"])
    assert simple.difference_low < simple.difference < simple.difference_high
    assert list(table["auc"][:2]) == pytest.approx([board["ensemble"], board["auto"]])
    recipe = json.loads((run.path / "private/locked/recipe.json").read_bytes())
    assert simple.pipeline == picks[-1] and simple.pipeline in recipe["members"]
    assert (simple.predictors, table.loc["recommended", "predictors"]) == (2, 5)


@pytest.mark.parametrize(
    ("gap", "low", "high", "said"),
    [
        (-0.03, -0.05, -0.01, "0.030 lower (paired difference, 95% CI −0.050 to −0.010). That is"),
        (0.01, -0.02, 0.04, "0.010 higher (paired difference, 95% CI −0.020 to +0.040). That c"),
        (0.014, -0.0003, 0.029, "95% CI −0.0003 to +0.029). That could be chance"),
        (0.014, -1e-8, 0.029, "95% CI −0.000 to +0.029"),
        (0.014, 2e-5, 0.029, "95% CI +0.00002 to +0.029"),
    ],
)
def test_the_page_says_what_simplicity_costs(run, gap, low, high, said):
    table = run.tables["simplicity"].assign(
        difference=gap, difference_low=low, difference_high=high
    )
    text = paragraphs(variant(run, simplicity=table), "plain")
    assert "needs 2 predictors where the recommended one needs 5" in text and said in text
    assert "simplicity" not in markup(variant(run, simplicity=None))
