"""A risk's range, and the page's stability table, against the spread over real samples."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtri
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench.apply.locked.models import Locked
from penux_bench.model.halves import half
from penux_bench.stats.bands import risk_bands
from penux_bench.stats.stability import ENDS, Stability, ends, flips

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
SLOPES = np.array([1.0, -0.7, 0.5, 0, 0])


def sample(count, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(count, len(SLOPES)))).add_prefix("lab")
    return table.assign(y=(rng.logistic(size=count) < table @ SLOPES - 1.5).astype(int))


def true_spread(table, count):
    """Of logistic regression's log-odds over samples of this size, by its information."""
    many, X = (np.c_[np.ones(len(t)), t.filter(like="lab")] for t in (sample(50_000, 9), table))
    risk = expit(many @ np.r_[-1.5, SLOPES])
    information = many.T * risk * (1 - risk) @ many * count / len(many)
    return np.sqrt((X @ np.linalg.inv(information) * X).sum(axis=1))


def spread(table):
    return (logit(table["risk_p90"]) - logit(table["risk_p10"])) / (2 * ndtri(0.9))


@pytest.mark.parametrize("calibrate", [True, False])
def test_the_range_and_the_page_give_the_true_spread(calibrate, tmp_path):
    # A second admission that copies the first tells nothing new.
    once, new = sample(700, 0).rename_axis("Patient").reset_index(), sample(3000, 1)
    twice = pd.concat([once, once.assign(lab4=once["lab4"] + 0.01)], ignore_index=True)
    settings = {"models": "logistic", "preset": "quick", "folds": 3, "jobs": 1, "out": tmp_path}
    run = penux_bench.run(twice, "y", group="Patient", calibrate=calibrate, **settings)
    found, truth = (
        penux_bench.predict(run, new, interval=True, contributions=0),
        true_spread(new, len(once)),
    )
    # The formula allows nothing for the choice of the penalty, so ours is a little wider.
    assert 0.9 < np.median(spread(found) / truth) < 1.35
    assert np.corrcoef(spread(found), truth)[0, 1] > 0.75

    table = run.tables["stability"]
    assert 0.9 < spread(table).mean() / truth.mean() < 1.35
    expected = flips(found["risk"].to_numpy(), truth, found["threshold"][0]).mean()
    assert 0.7 < table["share"] @ table["alert_flips"] / expected < 1.8
    nearest = (table["risk"] - table["threshold"]).abs().idxmin()
    assert table["alert_flips"][nearest] > 0.2
    assert table["alert_flips"].iloc[[0, -1]].max() < 0.001


def test_a_blends_range_surrounds_its_risk_and_is_cached(copied_run, later, monkeypatch):
    first = penux_bench.predict(copied_run, later.dropna(), interval=True, contributions=0)
    assert (np.diff(first[[*ENDS[:2], "risk", *ENDS[2:]]]) > 0).all()
    monkeypatch.delattr(Locked, "refitted")
    alone = penux_bench.predict(copied_run, later.dropna()[:1], interval=True, contributions=0)
    assert list(alone[ENDS].iloc[0]) == pytest.approx(list(first[ENDS].iloc[0]), abs=1e-6)


def test_a_range_refits_with_the_settings_that_tuning_tried(tmp_path):
    built = []

    def build(params, seed):
        built.append(params["max_iter"])
        return LogisticRegression(**params)

    slower = {"defaults": {"max_iter": 50}, "refit": lambda params: {"max_iter": 150}}
    model, table = penux_bench.Model("own", build, cost=200, **slower), sample(200, 0)
    settings = {"preset": "quick", "explain": False, "folds": 2, "jobs": 1, "out": tmp_path}
    run = penux_bench.run(table, "y", models=[model], **settings)
    built.clear()
    penux_bench.predict(run, table[:1], interval=True, contributions=0, plugins=[model])
    assert built == [50] * 6


def test_the_page_says_what_was_resampled_for_the_recommended_model(locked_run):
    table, page = locked_run.tables["stability"], locked_run.page.read_text("utf-8")
    assert set(table["pipeline"]) == {locked_run.recommended}
    assert table["share"].sum() == pytest.approx(1)
    assert "Had the model been developed on other patients" in page
    assert "6 random halves of the development patients" in page


def test_a_half_takes_whole_patients(locked_run):
    cohort = Locked.of(locked_run).development
    for number in range(5):
        fit = half(cohort, np.arange(len(cohort)), 0, number)
        assert not set(cohort.patient[fit.train]) & set(cohort.patient[fit.scored])
        assert len(set(cohort.patient[fit.train])) == len(set(cohort.patient[fit.scored]))


@pytest.mark.parametrize("seed", range(20))
def test_a_band_holds_ten_patients_however_many_rows_they_have(seed):
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(count := rng.integers(10, 80)), rng.geometric(0.2, count))
    risk = rng.random(count).round(rng.integers(1, 4))[person]
    assert pd.Series(person).groupby(risk_bands(risk, person, 10)).nunique().min() >= 10


@pytest.mark.parametrize("calibrated", [True, False])
@pytest.mark.parametrize("kind", ["constant", "separating", "one refit constant"])
def test_odd_refits_give_an_ordered_range(kind, calibrated):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    risks = np.tile(y.astype(float) if kind == "separating" else np.full(60, 0.3), (8, 1))
    if kind == "one refit constant":
        risks[1:] = expit(y + rng.normal(size=(7, 60)))
    left_out = np.where(rng.random(risks.shape) < 0.5, risks, np.nan)
    found = Stability.of(left_out, y, np.arange(60), calibrated).spread(risks)
    assert (found < 3).all()
    assert (np.diff(ends(risks[-1], found)) >= 0).all()
