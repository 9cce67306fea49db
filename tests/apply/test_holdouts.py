import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import penux_bench
from penux_bench.cli.ranking_view import show_ranking
from tests.apply.locked_samples import patients
from tests.leaderboard.chromium import legend, opened, show_everything

COHORT = patients(600, seed=8).assign(Admitted=pd.date_range("2020-01-01", "2023-12-31", 600))
COHORT["Year"] = COHORT["Admitted"].dt.year
# One patient of the first year comes back in the last.
COHORT.loc[599, "Patient"] = COHORT.loc[5, "Patient"]
SETTINGS = {"outcome": "Severe", "models": "logistic", "preset": "quick"}
PARTS = {"test": {"fraction": 0.3}, "validation": {"column": "Year", "last": 1}}


def held(rule, table=COHORT, **more):
    plan = penux_bench.check(table, holdouts={"late": rule}, **SETTINGS | more)
    return list(plan.holdouts["late"].rows)


@pytest.mark.parametrize(
    "rule",
    [
        {"column": "Year", "values": [2023]},
        {"column": "Year", "from": 2023},
        {"column": "Admitted", "last": 1},
        {"column": "Admitted", "values": [2023]},
        {"column": "Admitted", "from": "2023-01-01", "until": "2023-12-31"},
        {"column": "Admitted", "fraction": 0.25},
    ],
)
def test_each_rule_finds_the_last_year(rule):
    assert held(rule) == list(COHORT.index[COHORT["Year"] == 2023])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"column": "Year", "values": [1999]}, "no row has '1999'"),
        ({"column": "Year", "from": 2030}, "has 0 rows"),
        ({"column": "Year", "last": 9}, "leave for training 0 rows"),
        ({"column": "Severe", "values": ["yes"]}, "is the outcome"),
        ({"last": 1}, "needs a column"),
        ({"fraction": 0.2, "last": 1}, "give one of"),
    ],
)
def test_a_bad_rule_is_explained(rule, message):
    with pytest.raises(penux_bench.InputError, match=message):
        held(rule)


@pytest.mark.parametrize("seed", range(3))
def test_a_patient_is_in_one_part_only(seed):
    plan = penux_bench.check(COHORT, holdouts=PARTS, seed=seed, **SETTINGS)
    parts = [set(COHORT["Patient"][part.rows]) for part in (plan.cohort, *plan.holdouts.values())]
    assert sum(map(len, parts)) == len(set.union(*parts)) == COHORT["Patient"].nunique()
    test, training = len(plan.holdouts["test"].y), len(plan.cohort.y)
    assert test / (test + training) == pytest.approx(0.3, abs=0.01)
    assert "Year" not in [column.name for column in plan.cohort.columns]


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_one_run_gives_training_test_and_validation(tmp_path, capsys):
    steps = {"selectors": "lasso", "imputer": "knn", "imbalance": "smote", "explain": False}
    run = penux_bench.run(COHORT, holdouts=PARTS, jobs=1, out=tmp_path, **SETTINGS | steps)
    table = run.tables["validation"].query("pipeline == 'auto'").set_index("cohort")
    assert list(table.index) == ["training", "test", "validation"]
    scored = run.read("private/holdout_predictions.parquet")
    assert not set(scored["row"]) & set(run.predictions["row"])
    # Rebuilt from its recipe, the model needs only the predictors that its selector kept.
    for file in (tmp_path).rglob("private/locked/" + "[0-9a-f]" * 64 + ".*"):
        file.unlink()
    model, last = penux_bench.load(run), COHORT[COHORT["Year"] == 2023]
    assert len(model.feature_names_in_) < 7
    risk = model.predict_proba(last)[:, 1]
    assert table.loc["validation", "auc"] == pytest.approx(roc_auc_score(last["Severe"], risk))
    whole = last["CRP"].notna().to_numpy()
    few = last.loc[whole, model.feature_names_in_]
    assert model.predict_proba(few)[:, 1] == pytest.approx(risk[whole], abs=1e-6)
    with opened(run.page) as page:
        show_everything(page)
        assert all(f"{auc:.3f}" in page.inner_text("main") for auc in np.array(table["auc"]))
        for name in ("AUC by cohort", "ROC curves by cohort", "Calibration by cohort"):
            figure = page.locator(f'figure[data-name="{name}"]').first
            assert legend(figure)[:3] == list(table.index)
        leads = page.locator("p.lead", has_text="of the hold-out").all_inner_texts()
    capsys.readouterr()
    show_ranking(run)
    printed = capsys.readouterr().out
    for lead, name in zip(leads, PARTS, strict=True):
        assert f"“{name}”" in lead and lead in printed
