"""The page and the methods text speak of a stranger's plugins in their own words."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import penux_bench
from penux_bench import Model, Selection, Selector
from tests.leaderboard.reading import markup, variant, words
from tests.support import cohort


def spread(X, y, patient, seed):
    columns = np.arange(X.shape[1])
    tables = {
        "spreads": {"column": columns, "spread": X.std(axis=0)},
        "lasso_resamples": {"remark": ["not <b>the</b> LASSO's"]},
    }
    return Selection(np.ones(len(columns), bool), tables)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    lda = Model(
        "lda",
        lambda params, seed: LinearDiscriminantAnalysis(),
        reference=True,
        about="Linear discriminant analysis",
    )
    return penux_bench.run(
        cohort(),
        outcome="severe",
        models=[lda, "naive_bayes"],
        selectors=["none", Selector("spread", spread)],
        imbalance="none",
        folds=3,
        trials=1,
        explain=False,
        jobs=1,
        out=tmp_path_factory.mktemp("strangers") / "run",
    )


def test_any_selectors_tables_are_listed_and_can_be_downloaded(run):
    html = markup(run)
    assert 'data-name="spreads" data-table=' in html
    assert "step feature spread spread crp" in words(html.replace("><", "> <"))
    assert "not <b>the</b> LASSO's" in words(html)


def test_the_reference_is_called_by_its_own_name(run):
    page, methods = words(markup(run)), (run.path / "manuscript/methods.txt").read_text("utf-8")
    assert "linear discriminant analysis, whose AUC was" in page
    assert "Against linear discriminant analysis" in page
    assert "The reference was linear discriminant analysis." in methods
    assert "logistic regression" not in page + methods


def test_a_run_with_no_reference_says_so(run):
    other = variant(run)
    other.manifest["plan"]["reference"] = None
    assert "This run has no reference pipeline" in words(markup(other))
