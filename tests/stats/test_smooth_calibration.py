"""The flexible calibration curve, against statsmodels and known miscalibration."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from patsy import cr
from pytest import approx
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

FIGURES = ["risk", "observed", "low", "high"]


@pytest.fixture(scope="module")
def curves(tables_of):
    def build(table, columns=("p",), **settings):
        return tables_of(table, list(columns), metrics=[], **settings)["smooth_calibration"]

    return build


def bent(risk):
    return expit(-0.8 + 0.6 * logit(risk) + 0.4 * np.tanh(logit(risk) + 1.5))


def simulated(rows, seed=0):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1.5, 1, rows))
    return pd.DataFrame({"p": risk, "y": (rng.random(rows) < bent(risk)).astype(int)})


def test_the_curve_and_its_band_match_statsmodels(curves):
    table = simulated(2000).assign(patient=np.arange(2000) // 2)
    table["y"] = table.groupby("patient")["y"].transform("first")
    curve = curves(table, group="patient")
    x, y = logit(table["p"].to_numpy()), table["y"].to_numpy()
    first, *inner, last = np.quantile(x, [0.05, 0.35, 0.65, 0.95], method="inverted_cdf")
    terms, at = (
        cr(values, knots=inner, lower_bound=first, upper_bound=last)
        for values in (x, logit(curve["risk"].to_numpy()))
    )
    target = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / (2000 - y.sum() + 2))
    model = sm.GLM(target, terms, sm.families.Binomial())
    fits = model.fit(), model.fit(cov_type="cluster", cov_kwds={"groups": table["patient"]})
    observed = fits[0].predict(at)
    error = np.max([fit.get_prediction(at).se_mean for fit in fits], axis=0)
    size = observed * (1 - observed) / error**2
    low, high = proportion_confint(observed * size, size, method="wilson")
    assert list(curve["observed"]) == approx(observed, abs=1e-6)
    assert curve[["low", "high"]].to_numpy() == approx(np.c_[low, high], abs=5e-4)


def test_a_large_cohort_shows_its_true_miscalibration(curves):
    curve = curves(simulated(100_000)).query("risk < 0.7")
    assert list(curve["observed"]) == approx(list(bent(curve["risk"])), abs=0.015)
    assert (curve["high"] - curve["low"]).max() < 0.04


def test_the_band_covers_the_truth(curves):
    found = pd.concat([curves(simulated(400, seed)) for seed in range(40)])
    assert 0.9 < bent(found["risk"]).between(found["low"], found["high"]).mean() < 0.99


def test_repeats_and_copied_rows_add_no_certainty(curves):
    table = simulated(600).assign(patient=range(600), fold=np.arange(600) % 5)
    once = curves(table, folds=["fold"])[FIGURES].to_numpy()
    assert curves(table, folds=["fold"] * 3)[FIGURES].to_numpy() == approx(once)
    copied = curves(pd.concat([table] * 3), group="patient")[FIGURES].to_numpy()
    assert copied == approx(once, abs=0.015)


def test_the_curve_stops_short_of_the_extreme_patients(curves):
    table = simulated(300).assign(patient=range(300))
    frequent = pd.DataFrame({"p": np.linspace(0.95, 0.99, 30), "y": 1, "patient": 300})
    risk = curves(pd.concat([table, frequent]), group="patient")["risk"]
    assert len(risk) == 25
    assert (table["p"] < risk.min()).sum() >= 10
    assert (table["p"] > risk.max()).sum() >= 9


def test_awkward_risks_get_a_sound_curve_or_none(curves):
    rng, y = np.random.default_rng(1), simulated(200)["y"].to_numpy()
    points = expit(rng.integers(0, 3, 200) + y - 3.0)
    risks = {
        "separated": 0.5 * y + rng.uniform(0.1, 0.4, 200),
        "certain": y * 1.0,
        "points": points,
        "clumped": points + rng.normal(0, 1e-9, 200),
        "flag": np.where(np.arange(200) < 12, 0.4, 0.1),
        "constant": 0.2,
        "score": 10 * points,
    }
    found = curves(pd.DataFrame(risks | {"y": y}), risks)
    assert set(found["pipeline"]) == set(risks) - {"constant", "score"}
    assert found.eval("0 <= low < observed < high <= 1").all()
    flag = found.query("pipeline == 'flag'")["observed"].iloc[[0, -1]]
    assert list(flag) == approx([y[12:].mean(), y[:12].mean()], abs=0.01)
    assert curves(simulated(200).assign(y=(np.arange(200) < 4) * 1)).empty
