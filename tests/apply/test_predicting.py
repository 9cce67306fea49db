import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.base import clone, is_classifier
from sklearn.metrics import get_scorer, roc_auc_score

import penux_bench
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk import prediction
from penux_bench.notes import Notice
from tests.apply.locked_samples import command, patients, saved

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
MODELS = ["logistic", "decision_tree", "naive_bayes", "ensemble"]


def risks(run, table, *pipeline, **settings):
    return penux_bench.load(run, *pipeline, **settings).predict_proba(table)[:, 1]


def test_command_and_estimator_agree_in_the_files_order(locked_run, later, tmp_path):
    out, model = tmp_path / "risks.csv", penux_bench.load(locked_run)
    file = saved(later.drop(columns="Severe"), tmp_path / "new.csv")
    assert command("predict", locked_run.path, file, "--id", "Patient", "--out", out).exit_code == 0
    written = pd.read_csv(out)
    assert list(written["Patient"]) == list(later["Patient"])
    assert written["risk"].to_numpy() == pytest.approx(model.predict_proba(later)[:, 1], abs=1e-12)
    assert list(written["alert"]) == list(model.predict(later))
    assert list(written["missing_predictors"]) == list(later["CRP"].isna())
    assert written["feature_1"].mode().item() == "Calcium"
    assert roc_auc_score(later["Severe"] == "yes", written["risk"]) > 0.75


@pytest.mark.parametrize("name", MODELS)
def test_a_risk_depends_on_neither_column_order_nor_other_rows(locked_run, later, name):
    whole = risks(locked_run, later, name)
    for seed in range(3):
        assert (
            risks(locked_run, later.sample(frac=1, axis=1, random_state=seed), name) == whole
        ).all()
        assert risks(locked_run, later.iloc[[seed]], name)[0] == pytest.approx(
            whole[seed], abs=1e-6
        )


def test_it_is_a_scikit_learn_classifier_that_learns_nothing(locked_run, later):
    model, y = penux_bench.load(locked_run), later["Severe"] == "yes"
    before = model.predict_proba(later)
    assert is_classifier(model)
    assert get_scorer("roc_auc")(model, later, y.astype(int)) == roc_auc_score(y, before[:, 1])
    assert (clone(model).fit(later, ~y).predict_proba(later) == before).all()
    with pytest.raises(penux_bench.InputError, match="DataFrame"):
        model.predict(later.to_numpy())


@pytest.mark.parametrize("name", MODELS)
def test_contributions_add_up_for_whole_and_partial_rows(locked_run, later, name):
    model, table = penux_bench.load(locked_run, name), later[:16].copy()
    table.loc[8:, ["Calcium", "Age", "Cause"]] = None
    found = model.contributions(table)
    log_odds = logit(model.predict_proba(table)[:, 1])
    assert found.sum(axis=1).to_numpy() == pytest.approx(log_odds, abs=1e-4)
    assert np.corrcoef(found["Calcium"][:8], table["Calcium"][:8])[0, 1] < -0.6
    assert not found.loc[8:, ["Calcium", "Age", "Cause"]].to_numpy().any()
    listed = penux_bench.predict(locked_run, table, pipeline=name)[8:]
    assert not {"Calcium", "Age", "Cause"} & set(listed.filter(like="feature_").to_numpy().ravel())
    assert set(listed["shap_method"]) == {"sampled"}


def test_slow_contributions_are_left_out_unless_asked_for(locked_run, later, monkeypatch):
    monkeypatch.setattr(prediction, "within_budget", lambda locked, name, rows: rows < 5)
    with pytest.warns(Notice, match="use --contributions 3"):
        plain = penux_bench.predict(locked_run, later[:5])
    assert "feature_1" not in plain
    for asking in ({"contributions": 3}, {"exact_shap": True}):
        asked = penux_bench.predict(locked_run, later[:5], **asking)
        assert "feature_3" in asked
        pd.testing.assert_frame_equal(asked[plain.columns], plain)


def test_a_linear_models_contribution_is_its_slope_times_the_distance_from_the_mean(locked_run):
    model, mean = penux_bench.load(locked_run, "logistic+none"), patients(400, 1)["Calcium"].mean()
    pair = patients(1, seed=4).iloc[[0, 0]].assign(Calcium=[mean - 0.1, mean])
    change = -np.diff(logit(model.predict_proba(pair)[:, 1]))[0]
    assert model.contributions(pair)["Calcium"].to_numpy() == pytest.approx([change, 0], abs=0.02)


def test_a_mapping_translates_names_labels_units_and_gaps(locked_run, later, tmp_path):
    theirs = later.assign(Calcium=later["Calcium"] * 4, Sex=later["Sex"].map({1: "M", 2: "F"}))
    theirs = theirs.fillna({"CRP": 999}).rename(
        columns={"Calcium": "钙", "Age": "BMI", "BMI": "Age"}
    )
    (mapping := tmp_path / "mapping.toml").write_text(
        'columns = {Calcium = "钙", Age = "BMI", BMI = "Age"}\nlabels.Sex = {M = 1, F = 2}\n'
        "convert.Calcium = 0.25\nmissing.CRP = 999",
        "utf-8",
    )
    assert risks(locked_run, theirs, mapping=mapping) == pytest.approx(risks(locked_run, later))
    with pytest.raises(penux_bench.InputError, match="Did you mean 'Calcium'"):
        penux_bench.load(locked_run, mapping={"convert": {"Calcum": 2}})


def test_bad_input_is_refused_and_nothing_is_lost(locked_run, later, tmp_path):
    file, notes = saved(later, tmp_path / "new.csv"), tmp_path / "notes.csv"
    notes.write_text("mine")
    short = saved(later.drop(columns=["CRP", "Age"]), tmp_path / "short.csv")
    one = saved(later[:1].assign(Calcium=9.2), tmp_path / "one.csv")
    before = file.read_bytes()
    for words, message in (
        ((file, "--out", file), "is the input"),
        ((file, "--out", notes), "holds something else"),
        ((file, "--pipeline", "logistc"), "Did you mean 'logistic'"),
        ((short,), "'Age', 'CRP'"),
        ((one,), "unit or coding"),
    ):
        result = command("predict", locked_run.path, *words)
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert (file.read_bytes(), notes.read_text()) == (before, "mine")


def upgraded(folder):
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    manifest["versions"]["scikit-learn"] = "0.1"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_an_upgrade_changes_no_risk_that_comes_from_a_formula(locked_run, copied_run, later):
    locked = Locked.of(penux_bench.Run(upgraded(copied_run)))
    assert locked.names and not locked.notes
    assert (risks(copied_run, later) == risks(locked_run, later)).all()


@pytest.mark.parametrize("harm", ["upgrade", "damage"])
def test_with_no_formula_models_are_rebuilt_from_the_recipe(locked_run, copied_run, later, harm):
    stored = "[0-9a-f]" * 64 + (".json" if harm == "upgrade" else ".*")
    for file in (copied_run / "private/locked").glob(stored):
        file.write_bytes(file.read_bytes()[:-9])
    folder = upgraded(copied_run) if harm == "upgrade" else copied_run
    said = "scikit-learn was 0.1" if harm == "upgrade" else "damaged"
    for name in Locked.of(locked_run).names:
        with pytest.warns(Notice, match=f"Rebuilt .*{said}.* at most 0.0000"):
            rebuilt = risks(folder, later, name)
        assert rebuilt == pytest.approx(risks(locked_run, later, name), abs=1e-6)
