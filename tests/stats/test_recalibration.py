import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit, ndtr
from sklearn.linear_model import LogisticRegression

from penux_bench import auc
from penux_bench.model.calibration import Calibration
from penux_plugins.decisions import register_calibrators


def fit_calibrator(y, score):
    return Calibration.learn(register_calibrators()[0], y, score)


def cohort(seed, strength, rows=200):
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) < rows // 8).astype(int)
    return y, rng.normal(size=rows) + strength * y


def test_it_is_platts_fit():
    y, score = cohort(0, 1.5)
    target = np.where(y, 26 / 27, 1 / 177)
    platt = LogisticRegression(C=1e12, tol=1e-12).fit(
        np.tile(score, 2)[:, None], np.repeat([1, 0], 200), np.append(target, 1 - target)
    )
    found = fit_calibrator(y, score)
    assert found.values == approx(
        {"slope": platt.coef_.item(), "intercept": platt.intercept_.item()}
    )


@pytest.mark.parametrize("strength", [-2, 0, 1, 50], ids=["inverse", "noise", "signal", "apart"])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-200, 0), (1e200, 0), (1e-3, 1e4)])
def test_the_order_never_changes(strength, scale, shift):
    for seed in range(5):
        y, score = cohort(seed, strength)
        calibrator = fit_calibrator(y, score * scale + shift)
        risk = calibrator(score * scale + shift)
        assert auc(y, risk) == auc(y, score)
        assert risk.mean() == approx(y.mean(), abs=0.01)
        far = calibrator(np.array([-1e6, -1e3, -999, 0, 999, 1e3, 1e6]) * scale + shift)
        assert (np.diff(far, prepend=0, append=1) > 0).all()


@pytest.mark.parametrize("constant", [0.0, 0.1, -3e7])
def test_a_constant_score_gives_the_prevalence(constant):
    y, _ = cohort(0, 0)
    calibrator = fit_calibrator(y, np.full(len(y), constant))
    low, high = calibrator(np.array([constant, constant + 0.5]))
    assert low == approx(y.mean(), abs=0.005)
    assert low < high


def test_true_log_odds_are_left_alone():
    rng = np.random.default_rng(1)
    log_odds = rng.normal(-2, 1.5, 20_000)
    found = fit_calibrator((rng.random(20_000) < expit(log_odds)).astype(int), log_odds)
    assert found.values == approx({"slope": 1, "intercept": 0}, abs=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_thresholds_are_the_best_of_all_cuts(seed, choose_threshold):
    y, score = cohort(seed, 1)
    risk = expit(score).round(1)
    rates = {cut: ((risk[y == 1] >= cut).mean(), (risk[y == 0] >= cut).mean()) for cut in risk}
    true, false = rates[choose_threshold(y, risk, "youden")]
    assert true - false == approx(max(t - f for t, f in rates.values()))
    for target in (0.28, 0.56, 0.8, 1):
        highest = max(cut for cut, (true, _) in rates.items() if true >= target)
        assert choose_threshold(y, risk, f"empirical_sensitivity:{target}") == highest
        assert 0 <= choose_threshold(y, risk, f"sensitivity:{target}") <= highest


@pytest.mark.parametrize(("events", "assurance"), [(25, 0.8), (60, 0.8), (60, 0.95)])
def test_a_target_is_reached_as_often_as_assured(events, assurance, choose_threshold):
    samples, y = np.random.default_rng(events).normal(size=(500, events)), np.ones(events, int)
    jumpy, smooth, assured = (
        ndtr(-logit([choose_threshold(y, expit(score), rule) for score in samples]))
        for rule in ("empirical_sensitivity:0.9", "sensitivity:0.9", f"sensitivity:0.9:{assurance}")
    )
    assert smooth.std() < 0.95 * jumpy.std()
    assert smooth.mean() == approx(0.91, abs=0.015)
    assert assurance - 0.02 < (assured >= 0.9).mean() < assurance + 0.12


@pytest.mark.parametrize(
    "rule", ["best", "sensitivity:98", "sensitivity:", "sensitivity:1:0.8", "1.5", "nan", ""]
)
def test_an_unknown_rule_is_refused(rule, choose_threshold):
    with pytest.raises(ValueError, match=r"youden|such as"):
        choose_threshold(*cohort(0, 1), rule)
