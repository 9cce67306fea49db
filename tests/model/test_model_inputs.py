"""Models that ask for the user's own table, or for the patients behind its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import penux_bench
from penux_bench import Imbalance, Model
from penux_bench.results.inline import run_inline
from penux_bench.testing import BrokenContract, check_plugin
from support import cohort, leaderboard, predictions

SMALL = {"outcome": "severe", "group": "patient", "folds": 2, "inner_folds": 2, "trials": 1}
SMALL |= {"repeats": 1, "imbalance": "none", "explain": False}


def on_table(name, make, **more):
    return Model(name, lambda params, seed: make(), takes_table=True, **more)


def by_name():
    labels = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    parts = (SimpleImputer(), ["urea"]), ("passthrough", ["crp", "calcium"]), (labels, ["cause"])
    return make_pipeline(make_column_transformer(*parts), LogisticRegression())


def by_kind():
    parts = [
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(), make_column_selector(dtype_include="category")),
    ]
    return make_pipeline(make_column_transformer(*parts), LogisticRegression())


def fits_of(table, plugins=(), settings=(), **fields):
    """What each fit of a model with these fields was given."""
    seen = []

    class Spy:
        def fit(self, X, y, groups=None):
            seen.append((X, y, groups))

        def predict_proba(self, X):
            return np.full((len(X), 2), 0.5)

    model = Model("spy", lambda params, seed: Spy(), **fields)
    plan = penux_bench.check(table, **SMALL | dict(settings), models=[model], plugins=plugins)
    assert not run_inline(plan)[0].failures
    return seen


def test_the_table_arrives_as_it_was_recorded():
    table = cohort()[["crp", "cause", "urea", "calcium", "severe", "patient"]]
    X, y, _ = fits_of(table, settings={"scaling": "standard"}, takes_table=True)[-1]
    assert isinstance(X.cause.dtype, pd.CategoricalDtype)
    pd.testing.assert_frame_equal(X.astype({"cause": table.cause.dtype}), table.iloc[:, :4])
    assert y.tolist() == table.severe.tolist()


@pytest.mark.parametrize("handler", ["none", "downsample", "smote", "copies"])
def test_each_resampled_row_keeps_its_patient_its_labels_and_its_gaps(handler):
    table = cohort()
    copies = Imbalance(
        "copies",
        resample=lambda X, y, _, seed: RandomOverSampler(random_state=0).fit_resample(X, y),
    )
    given = table, [copies], {"imbalance": handler}
    X, y, groups = fits_of(*given, takes_table=True, takes_groups=True)[-1]
    assert handler == "none" or y.mean() == 0.5
    rows = X.assign(severe=y, group=groups, cause=X.cause.astype(object), gap=X.urea.isna())
    real = rows.merge(table[["crp", "calcium", "noise", "patient"]])
    assert (len(real) < len(rows)) == (handler == "smote")
    assert len(real[["group", "patient"]].drop_duplicates()) == real.group.nunique()
    assert real.group.nunique() == real.patient.nunique()
    traits = ["group", "severe", "cause", "gap"]
    assert len(rows.merge(real[traits].drop_duplicates())) == len(rows)
    matrix, _, same = fits_of(*given, takes_groups=True, scaling="none")[-1]
    assert np.isfinite(matrix).all() and same.tolist() == groups.tolist()


def test_selectors_and_feature_sets_withhold_columns():
    settings = {"feature_sets": {"few": ["noise", "crp"]}, "selectors": ["none", "lasso"]}
    seen = {tuple(X) for X, *_ in fits_of(cohort(), settings=settings, takes_table=True)}
    assert seen == {("crp", "noise"), ("crp",)}


def test_a_gap_is_not_let_through_to_a_model_that_cannot_take_it():
    models = [on_table("bare", LogisticRegression), "logistic"]
    fitted, _ = run_inline(
        penux_bench.check(cohort().drop(columns="cause"), **SMALL, models=models)
    )
    assert "contains NaN" in fitted.failures["bare+none", "evaluate"]


def test_pipelines_that_pick_columns_run_explain_and_predict(tmp_path):
    table, new = cohort(), cohort(30, seed=1).dropna().reset_index(drop=True)
    table.loc[0, "cause"] = "scorpion"
    models = [
        on_table("named", by_name, takes_weights=True),
        on_table("kinds", by_kind),
        on_table("boosted", lambda: HistGradientBoostingClassifier(max_iter=5)),
    ]
    settings = SMALL | {"explain": True, "calibrate": False, "selectors": ["none", "lasso"]}
    run = penux_bench.run(table, **settings, models=models, out=tmp_path, jobs=1)
    assert set(leaderboard(tmp_path).status) == {"ok"}
    importance = pd.read_parquet(tmp_path / "tables" / "shap_importance.parquet")
    leading = importance.groupby("pipeline").head(2).feature
    assert sorted(leading) == ["calcium"] * 4 + ["crp"] * 4
    new.loc[0, "crp"] = np.nan
    found = penux_bench.predict(run, new, pipeline="named", plugins=models)
    assert found.risk.notna().all() and "crp" in set(found.feature_1)
    for file in tmp_path.rglob("*.pickle"):
        file.unlink()
    rebuilt = penux_bench.predict(run, new, pipeline="named", plugins=models, contributions=0)
    np.testing.assert_allclose(rebuilt.risk, found.risk)


def test_a_table_and_a_matrix_model_validate_side_by_side(tmp_path):
    models, new = [on_table("kinds", by_kind), "logistic"], cohort(80, seed=1)
    run = penux_bench.run(cohort(), **SMALL, models=models, out=tmp_path / "run", jobs=1)
    penux_bench.validate(run, new, unrelated_keys=True, out=tmp_path / "new")
    for name in ("kinds+none", "logistic+none"):
        together = predictions(tmp_path / "new").query("pipeline == @name").sort_values("row")
        alone = penux_bench.predict(run, new, pipeline=name, contributions=0)
        np.testing.assert_allclose(together.risk, alone.risk, atol=1e-6)


def test_the_kit_holds_a_model_to_what_it_asks_for():
    check_plugin(on_table("kinds", by_kind, takes_weights=True))
    bare = Model("bare", lambda params, seed: LogisticRegression())
    for field in ("takes_table", "takes_groups"):
        with pytest.raises(BrokenContract, match=field):
            check_plugin(replace(bare, **{field: True}))


def test_a_model_can_wait_to_be_named():
    shy = Model("shy", lambda params, seed: LogisticRegression(), only_when_named=True)
    for settings, expected in ({"preset": "standard"}, False), ({"models": "shy"}, True):
        plan = penux_bench.check(cohort(), **SMALL, **settings, plugins=[shy])
        assert ("shy+none" in plan.pipelines) == expected
