"""Odds ratios, gain tables and the curves that explain a model."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.discrete_model import Logit

from penux_plugins.datasets.pancreatitis import simulate

UNPENALISED = {"logistic": {"C": float("inf"), "tol": 1e-8}}


def test_odds_ratios_agree_with_r(tables_of, r_table, r_values):
    glm = r_values["glm_all"]
    table = r_table[[*glm["features"], "y"]]
    tables, _ = tables_of(table, outcome="y", spaces=UNPENALISED, scaling="standard")
    odds = tables["odds_ratios"].set_index("feature").loc[glm["features"]]
    step = odds["step"].fillna(1)
    error = np.log(odds["ratio_high"] / odds["ratio"]) / 1.959963985
    for found, key in (
        (np.log(odds["ratio"]) / step, "coefficient"),
        (error / step, "se"),
        (odds["p"], "wald_p"),
    ):
        assert list(found) == pytest.approx([glm[key][name] for name in odds.index], abs=1e-6)
    assert list(odds["model_ratio"]) == pytest.approx(list(odds["ratio"]), rel=0.01)


def test_odds_ratios_with_levels_repeated_patients_and_a_redundant_column(tables_of, r_table):
    table = r_table[["norm_a", "cat_c", "y"]].assign(twice=2 * r_table["norm_a"] + 1)
    patient = np.arange(300) // 3
    tables, _ = tables_of(table.assign(who=patient), outcome="y", group="who", keep=["twice"])
    odds = tables["odds_ratios"].set_index("feature")
    design = pd.get_dummies(table[["norm_a", "cat_c"]], drop_first=True, dtype=float).assign(one=1)
    clusters = {"groups": patient, "use_correction": False}
    fit = Logit(table["y"], design).fit(disp=0, cov_type="cluster", cov_kwds=clusters)
    level = odds[odds["contrast"] == "b against a"].iloc[0]
    margin = 1.959963985 * fit.bse["cat_c_b"] * np.sqrt(100 / 99)
    assert np.log(level["ratio_high"]) == pytest.approx(fit.params["cat_c_b"] + margin, abs=1e-6)
    assert np.isnan(odds.loc["twice", "ratio"])


def test_too_few_events_get_no_intervals(tables_of):
    tables, _ = tables_of("simulated-pancreatitis", dataset_options={"rows": 200})
    assert tables["odds_ratios"]["ratio"].isna().all()
    assert tables["odds_ratios"]["model_ratio"].notna().all()


def test_each_library_gives_a_gain_table(tables_of):
    table = simulate(400)[["cause", "sex", "height", "calcium", "event"]]
    stumps = {"n_estimators": 20}
    spaces = {
        "xgboost": stumps | {"max_depth": 1, "colsample_bytree": 1.0},
        "lightgbm": stumps | {"num_leaves": 2, "colsample_bytree": 1.0},
        "catboost": stumps | {"depth": 1, "rsm": 1.0},
    }
    settings = {"models": list(spaces), "spaces": spaces, "imbalance": "scale_pos_weight"}
    tables, _ = tables_of(table, outcome="event", splitter="holdout", **settings)
    assert list(tables["gain_models"]["scale_pos_weight"]) == pytest.approx([7, 7, 7])
    for _, gain in tables["gain"].groupby("pipeline"):
        assert gain["feature"].iloc[0] == "calcium"
        assert gain["split_count"].sum() == 20
        assert gain["gain_weight"].sum() == pytest.approx(1)


def test_top_predictors_of_noise_score_at_chance(tables_of):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 500))).add_prefix("x")
    tables, _ = tables_of(table.assign(y=np.arange(200) < 60), outcome="y", explain=True)
    curve = tables["predictor_curve"]
    assert list(curve["predictors"]) == [1, 2, 3, 5, 10, 20, 40, 500]
    assert curve["auc"].max() < 0.63


def test_explanations_find_the_strong_predictor_and_its_direction(tables_of):
    tables, _ = tables_of("simulated-pancreatitis", explain=True, drop=["d_dimer"])
    bins = tables["shap_dependence"].query("pipeline == 'logistic+none'")
    assert bins["rows"].min() >= 10
    calcium = bins[bins["feature"] == "calcium"]
    assert calcium["value"].is_monotonic_increasing
    assert calcium["shap"].is_monotonic_decreasing
    assert tables["shap_ranks"].iloc[0][["feature", "rank"]].tolist() == ["calcium", 1]
    assert tables["predictor_curve"]["auc"].iloc[0] > 0.75
