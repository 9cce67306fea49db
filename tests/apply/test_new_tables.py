"""Other labels, units and patient numbers, and a locked model inside scikit-learn."""

import io
import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import penux_bench
from penux_bench import InputError
from penux_bench.notes import Notice
from tests.apply.locked_samples import command, saved

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
QUICK = {"models": "logistic", "preset": "quick", "explain": False, "jobs": 1}


def hospital(count, seed):
    """It numbers its patients from 1, and writes 2 for a death."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient_id": np.arange(1, count + 1),
            "age": rng.normal(45, 7, count).round(),
            "sex": rng.choice(["Male", "Female"], count, p=[0.6, 0.4]),
            "hb": rng.normal(13.5, 1.7, count).round(1),
            "crp": rng.lognormal(3, 1, count).round(2),
            "statin": rng.choice(["yes", None], count),
        }
    )
    log_odds = -1.5 - 0.6 * (table["hb"] - 13.5) + (table["statin"] == "yes")
    return table.assign(died=1 + (rng.logistic(size=count) < log_odds))


def readmitted(table, seed):
    return hospital(len(table), seed).assign(
        patient_id=table["patient_id"].array, age=table["age"].array + 1, sex=table["sex"].array
    )


FIRST, NEW = hospital(300, 0), hospital(150, 1)


def developed(table, out):
    return penux_bench.run(table, outcome="died", positive=2, out=out, **QUICK)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return developed(FIRST, tmp_path_factory.mktemp("hospital") / "run")


def test_no_in_a_tick_box_is_a_blank(run):
    answers = [None, "no", "0", "FALSE", "yes", "x", "perhaps"]
    risk = penux_bench.predict(run, NEW.iloc[[0] * 7].assign(statin=answers))["risk"].to_numpy()
    assert risk[:6] == pytest.approx([risk[0]] * 4 + [risk[4]] * 2)
    assert risk[0] < risk[6] < risk[4]


@pytest.mark.parametrize("rows", [1, 3, 150])
def test_other_labels_stop_until_they_are_mapped(run, rows):
    theirs = NEW[:rows].assign(sex=NEW["sex"].str[0])
    with pytest.raises(InputError, match=r"(?s)'sex' holds '[MF]'.*--mapping"):
        penux_bench.predict(run, theirs)
    mapping = {"labels": {"sex": {"M": "Male", "F": "Female"}}}
    pd.testing.assert_frame_equal(
        penux_bench.predict(run, theirs, mapping=mapping), penux_bench.predict(run, NEW[:rows])
    )


def test_one_reworded_label_stops_and_a_rare_new_one_does_not(run):
    with pytest.raises(InputError, match="'sex' holds 'Woman'"):
        penux_bench.validate(run, NEW.replace("Female", "Woman"))
    rare = NEW.assign(sex=NEW["sex"].mask(NEW.index < 4, "Other"))
    assert penux_bench.predict(run, rare)["missing_predictors"].sum() == 4


@pytest.mark.parametrize("seed", range(5))
def test_a_small_change_of_unit_is_told_from_sicker_or_older_patients(run, seed):
    new, model = hospital(100, seed + 10), penux_bench.load(run)
    with pytest.raises(InputError, match="'hb' is typically"):
        model.predict(new.assign(hb=new["hb"] * 0.6206))
    with pytest.raises(InputError, match="'age' is typically"):
        model.predict(new.assign(age=new["age"] * 12))
    worse = new.assign(hb=new["hb"] - 3, age=new["age"] + 40, crp=new["crp"] * 4)
    for rows in (1, 3, 7, 100):
        assert model.predict(worse[:rows]).mean() > 0.5
        with pytest.raises(InputError, match="'hb' is typically"):
            model.predict(new[:rows].assign(hb=new["hb"] * 10))


def test_each_row_in_gives_a_row_out(run, tmp_path):
    file = tmp_path / "new.csv"
    file.write_text(
        "age,sex,hb,crp,statin\n,Female,,haemolysed,\n50,Male,12,30,yes\n,,,,\n41,Male,14,9,\n"
    )
    printed = pd.read_csv(io.StringIO(command("predict", run.path, file).stdout))
    assert list(printed["risk"].notna()) == [True, True, False, True]


def test_keys_that_only_coincide_stop_validation_until_the_user_says(run, tmp_path):
    file = saved(NEW, tmp_path / "new.csv")
    assert "use --unrelated-keys" in command("validate", run.path, file).stderr
    assert "All 150 patients" in command("validate", run.path, file, "--same-keys").stderr
    apart = NEW.assign(patient_id=NEW["patient_id"] + 1000)
    other = hospital(150, 2).assign(patient_id=apart["patient_id"])
    with pytest.raises(InputError, match="new cohort 2 shares 150 patient keys with new cohort 1"):
        penux_bench.validate(run, apart, other)
    with pytest.warns(Notice, match="The files share 150 patients"):
        penux_bench.validate(run, apart, readmitted(apart, 3), out=tmp_path / "both")
    mixed = pd.concat([apart, readmitted(FIRST[:40], 4)])
    counts = penux_bench.validate(run, mixed, out=tmp_path / "mixed").tables["left_out"]
    assert counts["known_by_key"].item() == 40


def test_developments_readmissions_show_that_keys_only_coincide(tmp_path):
    run = developed(pd.concat([FIRST, readmitted(FIRST[:50], 5)]), tmp_path / "run")
    with pytest.warns(Notice, match="so they are other patients"):
        result = penux_bench.validate(run, NEW, out=tmp_path / "validation")
    assert result.tables["overview"]["n"].item() == 150


def test_score_reads_developments_labels(run):
    model, event = penux_bench.load(run), NEW["died"] == 2
    expected = (model.predict(NEW) == event).mean()
    assert [model.score(NEW, y) for y in (NEW["died"], event, event * 1)] == [expected] * 3
    for unclear in (NEW["died"] + 1, np.ones(150)):
        with pytest.raises(InputError, match="not clear which rows"):
            model.score(NEW, unclear)


def test_cross_validation_refuses_the_models_own_rows(run):
    model = penux_bench.load(run)
    with pytest.raises(ValueError, match="it was trained on 200 rows"):
        cross_val_score(model, FIRST, FIRST["died"] - 1, cv=3)
    assert cross_val_score(model, NEW, NEW["died"] - 1, cv=3, scoring="roc_auc").min() > 0.6


def test_a_dumped_model_works_without_its_run_and_holds_no_patient(run, tmp_path):
    folder, new, partial = shutil.copytree(run.path, tmp_path / "run"), NEW, NEW.assign(crp=np.nan)
    joblib.dump(penux_bench.load(folder), tmp_path / "model.joblib")
    beside = joblib.load(tmp_path / "model.joblib").predict_proba(partial)
    np.testing.assert_array_equal(beside, penux_bench.load(run).predict_proba(partial))
    shutil.rmtree(folder)
    alone = joblib.load(tmp_path / "model.joblib")
    carried, real = (m.predictor_.locked.development.X for m in (alone, penux_bench.load(run)))
    # In so coarse a table, a shuffled row can equal a real one by chance.
    assert len({row.tobytes() for row in carried} & {row.tobytes() for row in real}) < 3
    with pytest.raises(penux_bench.InputError, match="needs the development patients"):
        alone.predict_proba(partial)
    expected = penux_bench.load(run).predict_proba(new)
    np.testing.assert_array_equal(
        joblib.load(tmp_path / "model.joblib").predict_proba(new), expected
    )
