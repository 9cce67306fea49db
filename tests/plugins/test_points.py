"""The points model: what makes it a scorecard, whatever the cohort."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import penux_bench
from penux_bench.stats.auc import auc
from penux_plugins.models.points import points


def scorecard(X, y, **given):
    return points({}, 0).fit(np.asarray(X, np.float32), y, **given)


def outcomes(log_odds, rng):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


@pytest.mark.parametrize("unit", [1e-6, 0.01, 1, 1000, 1e12])
def test_a_scorecard_is_small_round_and_nearly_as_good_as_the_truth(unit):
    rng = np.random.default_rng(0)
    labs = rng.normal(size=(6000, 30))
    truth = labs[:, :10] @ (0.9 * (-0.75) ** np.arange(10)) + 0.4 * labs[:, 1] ** 2 - 2
    X, y = unit * np.exp(labs), outcomes(truth, rng)
    fitted = scorecard(X[:1500], y[:1500])
    formula = fitted.formula()
    assert len(formula.curves) <= 8
    for curve in formula.curves:
        whole = curve.coefficients[:, 0] / formula.point
        assert np.allclose(whole, whole.round()) and np.ptp(whole.round()) <= 10
        assert len(curve.breaks) <= 4
        assert all(np.float32(f"{cut:.2g}") == cut for cut in curve.breaks)
    risk = fitted.predict_proba(X[1500:])[:, 1]
    assert auc(y[1500:], risk) > auc(y[1500:], truth[1500:]) - 0.035
    assert risk.mean() == pytest.approx(y.mean(), abs=0.02)


def test_a_value_at_a_cut_is_in_the_band_above():
    rng = np.random.default_rng(1)
    X = rng.choice([1.9, 2.0, 2.1, 2.2], (600, 1))
    fitted = scorecard(X, outcomes(4 * (X[:, 0] > 2.05) - 2, rng))
    assert np.float32(2.1) in fitted.formula().curves[0].breaks
    below, at, above = fitted.predict_proba(np.array([[2.0999], [2.1], [2.1001]]))[:, 1]
    assert below < at == above


def test_filled_gaps_get_no_narrow_band_of_their_own():
    rng = np.random.default_rng(4)
    urine = rng.uniform(0, 4000, 2000)
    urine[::2] = 1853.5
    [curve] = scorecard(urine[:, None], outcomes(1 - urine / 1000, rng)).formula().curves
    assert np.diff(curve.breaks).min() >= 400 and not (curve.breaks % 100).any()


def test_a_rare_finding_that_foretells_a_rare_event_gets_its_risk():
    rng = np.random.default_rng(2)
    X = np.column_stack([rng.random(30_000) < 0.003, rng.normal(size=30_000)])
    fitted = scorecard(X, outcomes(7.5 * X[:, 0] - 6, rng))
    assert logit(fitted.predict_proba([[0, 0], [1, 0]] * np.ones(2))[:, 1]) == pytest.approx(
        [-6, 1.5], abs=0.6
    )


@pytest.mark.parametrize("X", [np.ones((50, 2)), np.eye(50), np.arange(50.0)[:, None] < 3])
def test_with_nothing_to_cut_everyone_gets_the_event_rate(X):
    fitted = scorecard(X, (np.arange(50) < 10).astype(int))
    assert not fitted.formula().curves
    assert fitted.predict_proba(X)[:, 1] == pytest.approx(0.2)


def test_predictors_are_the_users_columns_in_the_users_units(tmp_path):
    """Six levels and a gap count as two predictors, and no scaling moves the cuts."""
    rng = np.random.default_rng(3)
    ward, crp, age = rng.integers(0, 6, 900), rng.uniform(0, 200, 900), rng.uniform(20, 90, 900)
    gap = rng.random(900) < 0.2
    y = outcomes(0.8 * ward + np.where(gap, 4, crp / 50) + age / 70 - 6, rng)
    table = pd.DataFrame({"ward": [*"ABCDEF"], "crp": 100.0, "age": 50.0})
    development = table.iloc[ward].assign(crp=np.where(gap, np.nan, crp), age=age, severe=y)
    run = penux_bench.run(
        development.reset_index(drop=True),
        outcome="severe",
        models="points",
        spaces={"points": {"most_predictors": 2}},
        imbalance="none",
        scaling="standard",
        folds=2,
        explain=False,
        out=tmp_path,
    )
    model = penux_bench.load(run, accept_shift="*")

    def risks(**values):
        return model.predict_proba(table.assign(**values))[:, 1]

    assert len(set(risks())) > 3
    assert (risks(age=25) == risks(age=85)).all()
    # Between multiples of 5 there is no cut.
    fives = pd.DataFrame({"ward": "C", "crp": np.arange(0.0, 200, 5), "age": 50})
    at, past = (model.predict_proba(fives.assign(crp=fives.crp + by))[:, 1] for by in (0, 4.99))
    assert (at == past).all() and len(set(at)) > 2
