"""An export gives its run's risks, holds no patient, and takes nothing on trust."""

import json
import pickle
import shutil
import subprocess
import sys
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import penux_bench
from penux_bench import Calibrator, Formula, InputError, Model
from penux_bench.apply.export.opening import read_document
from penux_bench.apply.locked.models import Locked
from penux_bench.model.plain.trees import SWEPT_ROWS
from penux_bench.notes import Notice
from penux_bench.plugin_api.registry import discover
from penux_bench.testing.common import BrokenContract
from penux_bench.testing.models import check_model
from penux_leaderboard.validation.summary import terminal_lines
from tests.apply.in_chromium import at_cut_points, typed_risks
from tests.apply.locked_samples import command, patients, saved
from tests.leaderboard.chromium import opened

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
EXPORTABLE = [
    *("logistic", "elastic_net", "linear_svm", "additive", "points", "naive_bayes", "mlp"),
    *("decision_tree", "random_forest", "extra_trees", "xgboost", "lightgbm", "catboost"),
]
SMALL = {"imbalance": "none", "trials": 1, "folds": 2, "inner_folds": 2, "jobs": 1}
SMALL |= {"outcome": "Severe", "explain": False}
RARE, EXTREME = "Mr Quillfeather's fall", 7391.25


def cohort(count: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    table = patients(count, seed).round({"Calcium": 2})
    table.loc[rng.random(count) < 0.1, "Cause"] = None
    troponin = rng.choice([0.01, 0.02, 0.03, 0.05], count, p=[0.85, 0.05, 0.05, 0.05])
    return table.assign(Smoker=rng.choice(["x", None], count), Troponin=troponin)


def development() -> pd.DataFrame:
    table = cohort(240, 1)
    table.loc[50, "Cause"], table.loc[60, ["CRP", "Troponin"]] = RARE, EXTREME
    return table


def risks(source, table, pipeline=None):
    return penux_bench.predict(source, table, pipeline=pipeline, contributions=0)["risk"].to_numpy()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    (words := folder / "words.csv").write_text(
        "column,label,unit,levels,min,max\nSex,Sex,,1=Man; 2=Woman,,\nBMI,Body mass,kg/m2,,8,90"
    )
    settings = {"models": [*EXPORTABLE, "knn"], "threshold": "sensitivity:0.9:0.8"}
    return penux_bench.run(development(), dictionary=words, out=folder / "r", **SMALL, **settings)


@pytest.fixture(scope="module")
def export(run):
    out = run.path.with_name("sent")
    assert command("export", run.path, "--out", out).exit_code == 0
    return out


@pytest.fixture(scope="module")
def check_calculator(run, export):
    def check(folder, name=None):
        page.goto((folder / "calculator.html").as_uri())
        document, rows = read_document(folder / "model.json"), cohort(30, 2)
        assert rows[["CRP", "Cause"]].isna().any().all()
        rows = pd.concat([rows, at_cut_points(document, rows)], ignore_index=True).infer_objects()
        expected = penux_bench.predict(run, rows, pipeline=name, contributions=0, accept_shift="*")
        assert typed_risks(page, document, rows)[0] == pytest.approx(expected["risk"], abs=1e-6)

    with opened(export / "calculator.html") as page:
        yield check


def test_every_model_with_a_formula_is_tried():
    assert set(EXPORTABLE) == {model.name for model in discover().all(Model) if model.formula}


@pytest.mark.parametrize("name", EXPORTABLE)
def test_an_export_gives_the_fitted_models_risks_with_gaps_and_at_cut_points(
    run, check_calculator, name, tmp_path
):
    out, locked = penux_bench.export(run, tmp_path / "sent", pipeline=name), Locked.of(run)
    # XGBoost cuts at development's own values, and the other trees midway between two.
    seen = development().drop(50)
    midway = seen.assign(Age=seen["Age"] + 0.5, Calcium=seen["Calcium"] + 0.005)
    table = pd.concat([seen, midway, cohort(100, 2)], ignore_index=True)
    rows = penux_bench.load(run, name)._rows(table)
    member = locked.named(name)
    own = locked.recipe.decisions[member].risk({member: locked.fitted(member).output(rows)})
    assert locked.formula(member) is not None
    assert (found := risks(out, table)) == pytest.approx(own, abs=2e-6)
    assert found == pytest.approx(risks(run, table, name), abs=1e-6)
    check_calculator(out, name)


def test_the_default_blend_needs_nothing_but_its_file(run, export, check_calculator, tmp_path):
    check_calculator(export)
    new, alone = cohort(200, 2), shutil.copy(export / "model.json", tmp_path)
    expected = risks(alone, new)
    assert len(read_document(Path(alone)).members) > 5
    assert risks(run, new) == pytest.approx(expected, abs=1e-6)
    many = pd.concat([new] * (SWEPT_ROWS // len(new)))
    assert risks(alone, many)[-len(new) :] == pytest.approx(expected, abs=1e-12)
    model = pickle.loads(pickle.dumps(penux_bench.load(tmp_path)))
    assert model.predict_proba(new)[:, 1] == pytest.approx(expected, abs=1e-12)
    ours, theirs = (each.contributions(new[:3]) for each in (model, penux_bench.load(run)))
    assert ours.sum(axis=1).to_numpy() == pytest.approx(logit(expected[:3]))
    assert (ours - theirs).abs().max(axis=None) < 0.15
    with pytest.raises(InputError, match="an export does not hold"):
        model.interval(new[:1])
    with pytest.raises(InputError, match="holds only ensemble"):
        risks(alone, new, "xgboost")


def test_one_patient_is_scored_without_any_modelling_library(run, tmp_path):
    file = saved(cohort(5, 2)[:1], tmp_path / "one.csv")
    script = (
        "import sys; from penux_bench.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    words = [sys.executable, "-c", script, "predict", run.path, file]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "feature_3" in done.stdout
    heavy = {"sklearn", "optuna", "xgboost", "lightgbm", "catboost", "joblib", "penux_plugins"}
    assert not heavy & set(done.stderr.split())


def test_nothing_in_it_points_to_a_patient_or_a_machine(run, export):
    files = {file.name: file.read_text("utf-8") for file in export.iterdir()}
    assert set(files) == {"model.json", "model-card.html", "calculator.html", ".penux-written"}
    secrets = "Quillfeather", "KEY1x", str(EXTREME), run.manifest["data_hash"], str(run.path.parent)
    assert not [secret for secret in secrets for text in files.values() if secret in text]
    for described in read_document(export / "model.json").inputs:
        if described.usual:
            values = development()[described.name]
            assert (values >= 0.9 * described.usual[1]).sum() >= 5
    assert "kg/m2" in files["model-card.html"] and "2 = Woman" in files["model-card.html"]


def test_no_scaling_constant_tells_of_the_one_extreme_patient(export):
    document = read_document(export / "model.json")
    at = [each.name for each in document.inputs].index("Troponin")
    shifts = [s for m in document.members for c in m.columns if c.input == at for s in c.shifts]
    assert {round(s.spread, 9) for s in shifts if s.asinh} == {1000}
    assert {round(s.centre, 4) for s in shifts if not s.asinh} == {0}
    assert all(s.spread < 1e-4 or s.spread == pytest.approx(0.1) for s in shifts if not s.asinh)


@pytest.mark.usefixtures("no_pages")
def test_an_extreme_patients_mean_and_sd_are_folded_away_or_refused(tmp_path):
    steps = {"scaling": "standard", "models": "additive,random_forest"}
    run = penux_bench.run(table := development(), out=tmp_path / "run", **SMALL, **steps)
    out, new = penux_bench.export(run, tmp_path / "e", pipeline="additive"), cohort(99, 2)
    assert risks(out, new) == pytest.approx(risks(run, new, "additive"), abs=1e-6)
    [member] = read_document(out / "model.json").members
    spreads = [c.shifts[0].spread for c in member.columns if c.kind == "number"]
    assert max(spreads) < 0.7 * table["Troponin"].std() < table["CRP"].std()
    with pytest.raises(InputError, match=r"'Troponin' would give away.*--pipeline additive"):
        penux_bench.export(run, tmp_path / "other", pipeline="random_forest")


def test_unknown_values_are_flagged_and_too_many_give_no_risk(run, export):
    table = cohort(40, 3).assign(CRP=30.0)
    table.loc[0, "Age"], table.loc[1, "Cause"] = np.nan, RARE
    table.loc[2, ["Calcium", "CRP", "Cause", "BMI"]] = None
    with pytest.warns(Notice, match="No risk is given for 1 row with too many unknown"):
        found = penux_bench.predict(export, table, contributions=0)
    assert list(found["approximate"]) == [1, 1, *[0] * 38]
    assert list(found["risk"].isna()) == list(table.index == 2)
    assert found["risk"][:2].to_numpy() == pytest.approx(risks(run, table)[:2], abs=0.05)


def test_a_new_table_is_read_as_the_run_reads_it(run, export):
    new = cohort(60, 2)
    for source in (run, export):
        named = new.assign(Sex=new["Sex"].map({1: "man", 2: "Woman"}))
        assert (risks(source, named) == risks(source, new)).all()
        assert risks(source, new[:1].assign(Troponin=0.02)) > 0
        with pytest.raises(InputError, match="unit or coding"):
            risks(source, new.assign(Calcium=new["Calcium"] * 4))
        with pytest.raises(InputError, match="'BMI' has 1 value outside the possible 8 to 90"):
            risks(source, new[:1].assign(BMI=260))
        slip, gap = (new.assign(BMI=new["BMI"].mask(new.index == 0, v)) for v in (260, np.nan))
        with pytest.warns(Notice, match="'BMI': 1 value outside the possible"):
            assert (risks(source, slip) == risks(source, gap)).all()


def test_a_second_hospital_validates_it(run, export, tmp_path):
    new = cohort(200, 2)
    result = penux_bench.validate(export, new, out=tmp_path / "validation")
    before, now = result.tables["validation"]["auc"]
    assert before == run.leaderboard.set_index("pipeline").loc["ensemble", "auc"]
    assert now == pytest.approx(roc_auc_score(new["Severe"] == "yes", risks(run, new)))
    assert [note["code"] for note in result.manifest["validation"]["notes"]] == ["exported"]
    page = result.page.read_text("utf-8")
    assert "nobody could be recognised" in page and "could not be drawn" not in page
    assert f"(AUC {now:.3f}, 95% CI" in terminal_lines(result)[0]
    assert result.decisions["threshold"]["assurance"] == 0.8
    with pytest.raises(InputError, match="seems to be that cohort"):
        penux_bench.validate(export, development(), out=tmp_path / "again")


def test_it_replaces_only_an_unchanged_export(run, export, tmp_path):
    out = shutil.copytree(export, tmp_path / "sent")
    (words := tmp_path / "words.csv").write_text("column,label\nCalcium,Serum calcium")
    penux_bench.export(run, out, pipeline="logistic", dictionary=words)
    assert "Serum calcium" in (out / "model-card.html").read_text("utf-8")
    assert "Serum calcium" not in (run.path / "manifest.json").read_text("utf-8")
    (out / "model-card.html").write_text("edited")
    for taken in (out, tmp_path, run.path, words):
        with pytest.raises(InputError, match="--out"):
            penux_bench.export(run, taken)
    assert (out / "model-card.html").read_text() == "edited"


def test_a_model_made_of_patients_is_refused_with_one_that_would_do(run, tmp_path):
    result = command("export", run.path, "--out", tmp_path / "sent", "--pipeline", "knn")
    assert result.exit_code == 2 and not (tmp_path / "sent").exists()
    assert "keeps the patients" in result.stderr and "--pipeline " in result.stderr


@pytest.mark.usefixtures("no_pages")
def test_imputers_and_scalings_that_would_give_patients_away(tmp_path):
    steps = {"imputer": "iterative,knn", "scaling": "zero-one", "models": "mlp,decision_tree"}
    run = penux_bench.run(development(), out=tmp_path / "run", **SMALL, **steps)
    out, new = penux_bench.export(run, tmp_path / "e", pipeline="mlp+none"), cohort(99, 2)
    assert risks(out, new) == pytest.approx(risks(run, new, "mlp+none"), abs=1e-6)
    [member] = read_document(out / "model.json").members
    assert max(c.shifts[0].spread for c in member.columns if c.kind == "number") < EXTREME / 10
    for name, why in (("mlp+none~knn", "imputer"), ("decision_tree+none", "highest")):
        with pytest.raises(InputError, match=f"{why}.*--pipeline mlp"):
            penux_bench.export(run, tmp_path / "other", pipeline=name)


@pytest.mark.parametrize("most", [1, 0.9])
@pytest.mark.usefixtures("no_pages")
def test_another_calibrator_is_exported_only_if_its_line_is_exact(most, tmp_path):
    own = Calibrator(
        "own", lambda y, s: {}, lambda _, s: expit(s / 2).clip(0, most), line=lambda _: (0.5, 0)
    )
    settings = {"models": "logistic", "calibrator": "own", "plugins": [own]}
    run, new = (
        penux_bench.run(cohort(120, 1), out=tmp_path / "r", **SMALL, **settings),
        cohort(9, 2),
    )
    if most < 1:
        with pytest.raises(InputError, match="own, is not a straight line"):
            penux_bench.export(run, tmp_path / "sent", plugins=[own])
    else:
        assert (risks(penux_bench.export(run, tmp_path / "sent"), new) == risks(run, new)).all()


def test_the_test_kit_refuses_a_wrong_formula():
    logistic = discover().get(Model, "logistic")
    wrong = replace(logistic, formula=lambda fitted: Formula(weights=fitted.coef_[0]))
    with pytest.raises(BrokenContract, match="`formula` is wrong"):
        check_model(wrong)


def test_a_released_run_exports(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-run-1.zip"), tmp_path)
    expected = pd.read_csv(tmp_path / "expected.csv")
    kinds = ("auto", "xgboost", "random_forest", "mlp", "naive_bayes", "linear_svm")
    for name in (name for name in expected if name.startswith(kinds)):
        out = penux_bench.export(tmp_path / "run", tmp_path / "sent", pipeline=name)
        assert risks(out, tmp_path / "patients.csv") == pytest.approx(expected[name], abs=1e-6)


def _trees(*columns: int) -> dict[str, str]:
    arrays = {"columns": np.array(columns, "<i2"), "numbers": np.zeros(len(columns), "<f4")}
    return {key: b64encode(array.tobytes()).decode() for key, array in arrays.items()}


def test_a_damaged_or_newer_export_gets_a_clear_error(export, tmp_path):
    text, file = (export / "model.json").read_text("utf-8"), tmp_path / "model.json"
    cases = [
        (text[:-40], "damaged"),
        ("[" * 100_000, "damaged"),
        (text.replace('"slope":', '"slope":-', 1), "has changed since"),
        ("[1]", "not a penux-bench export"),
        (text.replace('"version":1', '"version":2'), "newer"),
        (text.replace('"rounds":0', '"rounds":1000000000'), "rounds"),
        (text.replace('"threshold":0.', '"threshold":NaN,"x":0.'), "threshold"),
    ]
    for trees in (_trees(0, -1), _trees(999, -1, -1), _trees(*[0] * 50_000, *[-1] * 50_001)):
        content = json.loads(text)
        content["members"][0]["formula"]["trees"] = trees
        cases.append((json.dumps(content), "a tree"))
    for content, message in cases:
        file.write_text(content, "utf-8")
        with pytest.raises(InputError, match=message):
            penux_bench.load(tmp_path)


def test_no_changed_value_gets_past_the_checks_to_a_crash(export, tmp_path):
    content = json.loads((export / "model.json").read_bytes())
    content["checksum"] = None
    content["members"] = [{**content["members"][0], "share": 1}]
    text, new, rng, refused = json.dumps(content), cohort(6, 2), np.random.default_rng(0), 0
    for _ in range(60):
        parent = content = json.loads(text)
        key = str(rng.choice(["inputs", "members", "members", "gaps", "blend", "performance"]))
        while isinstance(child := parent[key], dict | list) and child and rng.random() < 0.9:
            keys = list(child) if isinstance(child, dict) else range(len(child))
            parent, key = child, keys[rng.integers(len(keys))]
        parent[key] = [None, -1, 0, 10**9, 1e308, [], "", True][rng.integers(8)]
        (tmp_path / "model.json").write_text(json.dumps(content))
        try:
            found = risks(tmp_path, new)
        except InputError:
            refused += 1
        else:
            assert not ((found < 0) | (found > 1)).any()
    assert 20 < refused < 60
