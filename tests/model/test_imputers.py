"""Several imputers in one run, and the iterative one."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench import Imputer, Model
from penux_bench.plugin_api.registry import discover
from penux_bench.results.inline import run_inline
from support import cohort

QUICK = {"outcome": "severe", "imbalance": "none", "trials": 1, "explain": False, "folds": 4}


def risks(table, **settings):
    combined = run_inline(penux_bench.check(table, **QUICK | settings))[1]
    return combined.predictions.pivot(index="row", columns="pipeline", values="risk"), combined


def test_each_imputer_gives_what_it_gives_alone():
    table, settings = cohort(), {"models": "logistic", "imbalance": "smote"}
    together, combined = risks(table, imputer="median,iterative", **settings)
    for imputer, name in {"median": "", "iterative": "~iterative"}.items():
        alone = risks(table, imputer=imputer, **settings)[0]
        np.testing.assert_array_equal(together[f"logistic+smote{name}"], alone["logistic+smote"])
    assert not together["logistic+smote"].equals(together["logistic+smote~iterative"])
    assert list(combined.pipelines.imputer) == ["median", "iterative", "", ""]


@pytest.mark.parametrize("imputers", ["median,complete_cases", "complete_cases,median"])
def test_complete_cases_beside_others_thin_the_training_rows_alone(imputers):
    table = cohort().drop(columns="patient").assign(fold=np.arange(200) % 4)
    plain = Model("plain", lambda params, seed: LogisticRegression())
    settings = {"models": [plain], "folds_from": "fold", "calibrate": False}
    together, combined = risks(table, imputer=imputers, **settings)
    assert len(together) == len(table) and together.notna().all().all()
    name = combined.pipelines.query("imputer == 'complete_cases'").pipeline.item()
    alone = risks(table, imputer="complete_cases", **settings)[0]["plain+none"]
    assert len(alone) == len(table.dropna())
    np.testing.assert_allclose(together[name][alone.index], alone)


def test_an_imputer_that_cannot_matter_or_cannot_run_adds_no_ranked_row():
    table = cohort().assign(odd=lambda t: t.noise.where(t.index % 2 == 1) ** 3)
    table["even"] = table.noise.where(table.index % 2 == 0) ** 2
    own = Model("own", lambda params, seed: LogisticRegression(), takes_table=True)
    imputers = ["median", SimpleImputer(), "complete_cases"]
    plan = penux_bench.check(table, models=["logistic", own], imputer=imputers, **QUICK)
    names = [pipeline.name for pipeline in plan.runnable]
    assert names == ["logistic+none", "logistic+none~simple_imputer", "own+none"]
    assert "too few rows with no gap" in plan.skipped["logistic+none~complete_cases"]


@pytest.mark.parametrize(("rows", "columns"), [(400, 30), (120, 700), (12, 3), (50, 1)])
def test_iterative_imputation_is_plain_numbers_that_fill_each_row_on_its_own(rows, columns):
    rng = np.random.default_rng(columns)
    truth = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    truth = (truth + rng.normal(20, 0.5, truth.shape)) * rng.lognormal(0, 2, columns)
    X = np.where(rng.random(truth.shape) < 0.2, np.nan, truth)
    imputer, gaps = discover().get(Imputer, "iterative"), np.isnan(X)
    fitted = imputer.build(0).fit(X)
    filled, filling = fitted.transform(X), imputer.filling(fitted)
    np.testing.assert_array_equal(filled[~gaps], X[~gaps])
    np.testing.assert_allclose(filling.transform(X[3:4]), filled[3:4], rtol=1e-12)
    assert np.isfinite(filling.transform(np.full((1, columns), np.nan))).all()
    assert filling.weights.size <= 12 * 500
    if columns >= 30:
        assert (filling.high < np.nanmax(X, axis=0)).all()
        error = ((filled - truth) / truth.std(axis=0))[gaps].std()
        assert error < 0.7
