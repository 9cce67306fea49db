"""The page, the terminal and the methods text say how the run decided and ranked."""

import re

import numpy as np
import pytest

import penux_bench
from penux_bench import Blender, Calibrator, ThresholdRule
from penux_bench.cli.ranking_view import show_ranking
from tests.leaderboard.reading import markup, paragraphs, variant, words
from tests.support import cohort

PLUGINS = [
    ThresholdRule("top", lambda y, risk, share: np.quantile(risk, 1 - share), about="Wards fill."),
    Calibrator("squash", lambda y, s: {}, lambda _, s: 0.5 + np.arctan(s) / 4, about="An arc"),
    Blender("equal", lambda y, risks, usual: np.ones(len(risks)), about="All alike."),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return penux_bench.run(
        cohort(),
        outcome="severe",
        plugins=PLUGINS,
        models="logistic,lightgbm",
        imbalance="none",
        threshold="top:0.25",
        calibrator="squash",
        blender="equal",
        rank_by="brier",
        tune_by="f1",
        folds=2,
        inner_folds=2,
        trials=2,
        explain=False,
        jobs=1,
        out=tmp_path_factory.mktemp("decisions") / "run",
    )


def test_each_plugin_is_named_in_its_own_words(run):
    page = words(markup(run))
    for text in page, (run.path / "manuscript/methods.txt").read_text("utf-8"):
        for said in (
            "by the top method at 0.25 (wards fill)",
            "by the squash method (an arc)",
            "by the equal method (all alike)",
            "tuned on the inner folds, for F1",
        ):
            assert said in text
        for unsaid in ("Youden", "Platt", "chiefly for AUC", "clearly ahead."):
            assert unsaid not in text
    assert "the best inner Brier score" in text
    assert "risk = squash(s)" in page


def test_the_metric_that_ranks_comes_first_and_ties_are_said_to_be_of_auc(run, capsys):
    headings = re.findall(r"<th .*?<button>(.*?)</button>", markup(run))
    assert headings[:4] == ["Rank", "Pipeline", "Brier score", "AUC"]
    assert run.leaderboard["brier"].is_monotonic_increasing
    assert "AUC against logistic regression" in headings
    assert "chosen by Brier score without seeing" in paragraphs(run, "lead")
    show_ranking(run)
    printed = capsys.readouterr().out
    assert re.search(r"Pipeline +Brier score \(95% CI\) +AUC", printed)
    assert "Ranked by Brier score (nearer 0 is better)" in printed


def test_a_lower_row_with_a_higher_auc_is_not_called_behind(run):
    ahead = variant(run, comparisons=run.tables["comparisons"].assign(verdict="better"))
    said = paragraphs(ahead, "plain")
    assert "is clearly below that of" in said and "clearly higher AUC than" not in said
