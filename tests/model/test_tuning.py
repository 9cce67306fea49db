"""Racing, the default's lead, `tune_by` and the scalings."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from optuna.distributions import CategoricalDistribution
from scipy.special import expit

import penux_bench
from penux_bench import Metric, Model, Path
from penux_bench.model.tuning import LEAD
from penux_bench.results.inline import run_inline

SMALL = {"outcome": "event", "imbalance": "none", "folds": 2, "inner_folds": 3, "explain": False}


def table(rows=600):
    """`sharp` orders patients best, but only `alarm` finds the events among the very top."""
    rng = np.random.default_rng(0)
    event = (np.arange(rows) % 4 == 0).astype(int)
    columns = {"sharp": 1.3 * event, "noise": 0 * event}
    columns["alarm"] = 5.0 * event * (rng.random(rows) < 0.5)
    noisy = {name: shift + rng.normal(size=rows) for name, shift in columns.items()}
    return pd.DataFrame(noisy | {"event": event})


class Reader:
    """Learns nothing: its risk follows one column, blurred by the noise."""

    def __init__(self, fits, column=0, blur=0.0):
        self.fits, self.column, self.blur = fits, column, blur

    def fit(self, X, y):
        self.fits.append((self.column, self.blur, X))
        return self

    def predict_proba(self, X):
        risk = expit(X[:, self.column] + self.blur * X[:, 1])
        return np.column_stack([1 - risk, risk])


def reader(fits, **choices):
    """The first choice is the default."""
    return Model(
        "reader",
        lambda params, seed: Reader(fits, **params),
        space={name: CategoricalDistribution(values) for name, values in choices.items()},
        defaults={name: values[0] for name, values in choices.items()},
    )


def tuned(model, data=None, **settings):
    data = table() if data is None else data
    fitted, _ = run_inline(penux_bench.check(data, models=model, **SMALL | settings))
    return fitted.evaluations["reader+none"]


@pytest.mark.parametrize("tune_by", ["auc", "brier"])
def test_racing_drops_a_poor_trial_after_one_fold_and_changes_no_choice(tune_by):
    counts, choices = {}, {}
    for prune in (True, False):
        fits = []
        search = {"search": "random", "trials": 8, "prune": prune, "tune_by": tune_by}
        choices[prune] = [fold.params for fold in tuned(reader(fits, column=(0, 1)), **search)]
        counts[prune] = sum(column == 1 for column, *_ in fits)
    # Two outer folds of three inner ones, then the two folds of the locked model.
    assert counts == {True: 3, False: 2 * 3 + 2}
    assert choices[True] == choices[False] == [{"column": 0}] * 2


@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize(("blur", "displaced"), [(0.1, False), (1.5, True)])
def test_a_trial_displaces_the_defaults_only_with_a_clear_lead(blur, displaced, prune):
    data = table()
    # Now any blur costs a little AUC in every fold.
    data["noise"] -= 0.5 * data["event"]
    alone = [tuned(reader([], blur=(value,)), data) for value in (blur, 0.0)]
    folds = tuned(reader([], blur=(blur, 0.0)), data, search="random", trials=8, prune=prune)
    for default, rival, fold in zip(*alone, folds, strict=True):
        gain = rival.inner_auc - default.inner_auc
        assert gain > 0
        assert (gain > LEAD / np.sqrt(75)) == displaced
        assert fold.params == {"blur": 0.0 if displaced else blur}


@pytest.mark.parametrize(("columns", "whole_fits"), [((0, 1), 0), ((1, 0), 2 * 3 + 2)])
def test_only_a_trial_that_leads_at_a_glimpse_is_fitted_whole(columns, whole_fits):
    asked = []

    def along(training, params, seed, values, X):
        asked.append((params["column"], len(values)))
        return np.array([expit(X[:, params["column"]] + blur * X[:, 1]) for blur in values])

    model = replace(reader([], column=columns), path=Path("blur", (0.5, 0.2, 0.0), along))
    model = replace(model, glimpse={"blur": 0.5})
    assert [fold.params["column"] for fold in tuned(model)] == [0, 0]
    assert (asked.count((columns[1], 1)), asked.count((columns[1], 3))) == (3, whole_fits)


def top_events(y, risk, alert):
    return y[risk >= np.quantile(risk, 0.88)].mean()


TOP = Metric("top", top_events, reads="ranks")
MISSED = Metric("missed", lambda *arrays: 1 - top_events(*arrays), ideal=0)


@pytest.mark.parametrize(("tune_by", "column"), [("auc", 0), (TOP, 2), (MISSED, 2), ("ppv", 2)])
def test_tune_by_chooses_the_settings(tune_by, column):
    folds = tuned(reader([], column=(1, 0, 2)), search="grid", tune_by=tune_by, threshold=0.6)
    assert [fold.params["column"] for fold in folds] == [column] * 2


def test_tune_by_chooses_the_value_on_a_path():
    def along(training, params, seed, values, X):
        return np.array([expit(X[:, column]) for column in values])

    model = Model(
        "reader", lambda params, seed: Reader([], **params), path=Path("column", (1, 0), along)
    )
    worst = Metric("coin", lambda y, risk, alert: penux_bench.auc(y, risk), ideal=0.5)
    assert [fold.params["column"] for fold in tuned(model)] == [0, 0]
    assert [fold.params["column"] for fold in tuned(model, tune_by=worst)] == [1, 1]


def test_a_metric_that_is_never_defined_fails_the_row():
    with pytest.raises(RuntimeError, match="tune_by: never is not defined"):
        tuned(reader([], column=(0, 1)), tune_by=Metric("never", lambda *_: np.nan), trials=3)


def test_workers_tune_by_a_metric_passed_in_python(tmp_path):
    metric = Metric("top", lambda y, risk, alert: y[risk >= np.quantile(risk, 0.88)].mean())
    settings = SMALL | {"models": "logistic", "trials": 1, "tune_by": metric}
    run = penux_bench.run(table(), **settings, jobs=1, out=tmp_path)
    chosen = [json.loads(params) for params in run.tables["hyperparameters"]["params"]]
    inline, _ = run_inline(penux_bench.check(table(), **settings))
    assert chosen[:2] == [fold.params for fold in inline.evaluations["logistic+none"]]


def scaled(scaling):
    """A skewed lab value on the locked model's training rows, as it was and as the model got it."""
    fits, data = [], table(200)
    data["sharp"] = np.exp(data["sharp"])
    tuned(reader(fits), data, scaling=scaling)
    return data["sharp"].to_numpy(), fits[-1][-1][:, 0]


@pytest.mark.parametrize(
    ("scaling", "formula"),
    [
        ("none", lambda x: x),
        ("standard", lambda x: (x - x.mean()) / x.std()),
        ("zero-one", lambda x: (x - x.min()) / np.ptp(x)),
        ("symmetric", lambda x: 2 * (x - x.min()) / np.ptp(x) - 1),
    ],
)
def test_a_linear_scaling_is_its_formula(scaling, formula):
    given, got = scaled(scaling)
    np.testing.assert_allclose(got, formula(given), atol=1e-5, rtol=1e-5)


def test_robust_scaling_draws_in_the_tail():
    given, got = scaled("robust")
    first, median, third = np.quantile(given, [0.25, 0.5, 0.75], method="higher")
    squashed = np.arcsinh((given - median) / ((third - first) / 1.349))
    np.testing.assert_allclose(got, (squashed - squashed.mean()) / squashed.std(), atol=1e-5)
    assert got.max() < (given.max() - given.mean()) / given.std() / 1.5
