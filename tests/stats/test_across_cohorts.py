import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from penux_bench.stats.across_cohorts import directions, mean_ranks, pooled, verdicts


def equal_methods(rng, cohorts, methods, gaps=0.0):
    """Cohorts of 150 to 20,000 rows. Methods differ in noise, and suit some cohorts better."""
    events = 10 ** rng.uniform(2.2, 4.3, (cohorts, 1)) * rng.uniform(0.02, 0.4, (cohorts, 1))
    noise = rng.normal(size=(cohorts, methods)) * rng.uniform(0.3, 1, methods) * 0.2 / events**0.5
    suited = rng.standard_t(4, (cohorts, methods)) * rng.choice([0, 0.01])
    aucs = rng.uniform(0.6, 0.85, (cohorts, 1)) + noise + suited
    return pd.DataFrame(np.where(rng.random(aucs.shape) < gaps, np.nan, aucs))


@pytest.mark.parametrize("cohorts", [2, 3, 6, 27])
def test_two_equal_methods_are_rarely_called_different(cohorts):
    rng = np.random.default_rng(cohorts)
    suites = [equal_methods(rng, cohorts, 2).to_numpy() for _ in range(2000)]
    differences = [aucs[:, :1] - aucs[:, 1:] for aucs in suites]
    called = [directions(each).any() for each in differences]
    missed = [not found.low <= 0 <= found.high for found in map(pooled, differences)]
    assert all(miss for call, miss in zip(called, missed, strict=True) if call)
    assert np.mean(called) > 0.8 * np.mean(missed)
    assert 0.02 < np.mean(called) <= 0.06


@pytest.mark.parametrize(("cohorts", "methods", "gaps"), [(3, 6, 0), (8, 6, 0.3), (27, 15, 0.1)])
def test_the_error_holds_over_all_the_methods(cohorts, methods, gaps):
    rng = np.random.default_rng(cohorts)
    suites = (equal_methods(rng, cohorts, methods, gaps) for _ in range(400))
    assert np.mean([verdicts(aucs).to_numpy().any() for aucs in suites]) <= 0.06


def test_a_better_method_is_found():
    rng = np.random.default_rng(0)
    found = [verdicts(equal_methods(rng, 27, 6) + np.eye(6)[0] * 0.03) for _ in range(50)]
    assert np.mean([each.loc[0, 1:].mean() for each in found]) > 0.85
    assert all(each.equals(-each.T) for each in found)


def test_a_method_that_loses_everywhere_is_behind_however_unevenly():
    losses = np.r_[np.full(25, 0.002), 0.2, 0.3]
    assert ttest_1samp(losses, 0).pvalue > 0.05
    aucs = equal_methods(np.random.default_rng(0), 27, 17)
    assert verdicts(aucs.assign(poor=aucs[0] - losses)).loc["poor", 0] == -1


def test_intervals_and_calls_match_scipy_and_statsmodels():
    differences = np.random.default_rng(1).normal(np.linspace(-1.2, 1.2, 12), 1, (14, 12))
    test = ttest_1samp(differences, 0)
    clear = multipletests(test.pvalue, method="holm")[0]
    assert 0 < clear.sum() < 12
    assert (directions(differences) == clear * np.sign(test.statistic)).all()
    assert pooled(differences[:, 0])[1:] == pytest.approx(
        [e[0] for e in test.confidence_interval()]
    )


def test_one_cohort_or_a_repeated_difference_proves_nothing():
    assert np.isnan(pooled(np.array([0.1, np.nan])).low)
    assert not directions(np.array([[0.1, 0.1], [np.nan, 0.1]])).any()


def test_with_no_gaps_it_is_the_usual_mean_rank():
    aucs = pd.DataFrame(np.random.default_rng(0).random((9, 5)).round(1))
    usual = aucs.rank(axis=1, ascending=False).mean()
    assert mean_ranks(aucs)["mean_rank"].to_numpy() == pytest.approx(usual)
    assert mean_ranks(aucs)["win_rate"].to_numpy() == pytest.approx((5 - usual) / 4)


def test_where_a_method_ran_does_not_move_its_rank():
    rng = np.random.default_rng(0)
    for _ in range(50):
        aucs = pd.DataFrame(rng.uniform(0.6, 0.9, (12, 1)) - np.arange(5) / 100)
        aucs = aucs.mask(rng.random(aucs.shape) < 0.25)
        assert mean_ranks(aucs)["mean_rank"].tolist() == [1, 2, 3, 4, 5]
    never_met = pd.DataFrame({"a": [0.7, np.nan], "b": [0.6, 0.9], "c": [np.nan, 0.8]})
    assert mean_ranks(never_met)["mean_rank"].tolist() == [1, 2, 3]
