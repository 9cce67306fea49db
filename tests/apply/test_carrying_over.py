"""Copies that were changed on the way, clinical scores, subgroups and empty rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import penux_bench
from penux_bench import InputError
from penux_bench.apply.validation.overlap import find_overlap
from penux_bench.data.cohort import Cohort
from penux_bench.notes import Notice
from tests.apply.locked_samples import PREDICTORS, command, patients, saved
from tests.leaderboard.chromium import opened, show_everything

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")


@pytest.mark.parametrize(
    "change",
    [
        {"CRP": np.nan},
        {"CRP": lambda t: t["CRP"].fillna(33)},
        {"Calcium": lambda t: t["Calcium"].round(2), "Age": lambda t: t["Age"] + 1},
    ],
)
def test_development_exported_again_with_changes_is_left_out(locked_run, later, tmp_path, change):
    table = pd.concat([later, patients(400, seed=1)]).drop(columns="Patient").assign(**change)
    result = penux_bench.validate(locked_run, table, out=tmp_path)
    assert set(result.predictions["row"]) == set(range(300))


@pytest.mark.parametrize("seed", range(5))
def test_strangers_who_share_a_filled_in_panel_are_no_near_copies(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(900, 20)).round(3)
    X[rng.random(900) < 0.1, 2:] = 0.5
    rows = replace(Cohort.unlabelled(X, ()), y=rng.integers(2, size=900))
    old, new = rows.take(np.arange(600)), rows.take(np.arange(600, 900))
    assert not find_overlap(old, new, list(range(20)), keys_match=True).by_values.any()


def scored(count, seed):
    """A lower score is worse, and 99 stands for a gap."""
    table = patients(count, seed)
    points = (table["Calcium"] * 10).round()
    return table.assign(Points=points.mask(table.index % 50 == 0, 99))


def test_scores_and_subgroups_reach_hold_outs_and_validations(tmp_path):
    first, new = scored(400, 11), scored(300, 12).assign(Age=lambda t: t["Age"] + 5)
    run = penux_bench.run(
        first,
        **{"outcome": "Severe", "models": "logistic", "preset": "quick", "explain": False},
        **{"scores": "Points", "subgroups": ["Sex", "Age"], "missing": {"Points": 99}},
        holdouts={"test": {"fraction": 0.3}},
        jobs=1,
        out=tmp_path / "run",
    )
    theirs, mapping = new.rename(columns={"Points": "P"}), {"columns": {"Points": "P"}}
    result = penux_bench.validate(run, theirs, mapping=mapping, out=tmp_path / "validation")
    held = first.loc[run.read("private/holdout_predictions.parquet")["row"].unique()]
    median = first["Points"].drop(held.index).replace(99, np.nan).median()
    for folder, table in ((run, held), (result, new)):
        event = table["Severe"] == "yes"
        score = folder.tables["validation"].query("pipeline == 'score:Points'").iloc[-1]
        expected = roc_auc_score(event, -table["Points"].replace(99, median))
        assert score["auc"] == pytest.approx(expected)
        groups = folder.tables["validation_subgroups"].query("pipeline == 'auto'")
        assert (groups.groupby(["variable", "level"]).size() == 2).all()
        oldest = groups[groups["level"].str.startswith("over")].iloc[-1]
        inside = table["Age"] > float(oldest["level"].split()[1])
        risk = penux_bench.load(run).predict_proba(table[inside])[:, 1]
        assert oldest["auc"] == pytest.approx(roc_auc_score(event[inside], risk))
        with opened(folder.page) as page:
            show_everything(page)
            assert f"Age: {oldest['level']}" in page.locator("main").text_content()
    with pytest.warns(Notice, match="The score 'Points' is left out"):
        without = penux_bench.validate(run, theirs, out=tmp_path / "without")
    assert "score:Points" not in set(without.tables["validation"]["pipeline"])


def test_files_that_share_patients_say_so(locked_run, later, tmp_path):
    with pytest.warns(Notice, match="The files share 90 patients"):
        penux_bench.validate(locked_run, later, later[:100], out=tmp_path)


def test_a_row_with_no_predictor_gets_no_risk(locked_run, later, tmp_path):
    table = later[:3].astype(object)
    table.loc[1, PREDICTORS] = None
    file, out = saved(table, tmp_path / "new.csv"), tmp_path / "risks.csv"
    assert "No risk is given" in command("predict", locked_run.path, file, "--out", out).stderr
    gaps = pd.read_csv(out)[["risk", "alert", "feature_1", "shap_1"]].isna()
    assert list(gaps.sum(axis=1)) == [0, 4, 0]
    model = penux_bench.load(locked_run)
    assert list(np.isnan(model.predict_proba(table)[:, 1])) == [False, True, False]
    with pytest.raises(InputError, match="Row 1 has no class"):
        model.predict(table)
