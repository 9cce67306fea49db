"""The event, the patients and the leaks: what would otherwise flatter a result."""

import numpy as np
import pandas as pd
import pytest
from cohort_samples import clinic, names, notes, read, refusal
from sklearn.datasets import load_breast_cancer

TABLE = clinic(200)
EVENT = TABLE.severe.to_numpy() == 1


def labelled(event, other):
    return TABLE.assign(severe=np.where(EVENT, event, other))


def coarse(rows, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(0, 2, (rows, 4))).add_prefix("flag")
    return table.assign(age=random.integers(30, 80, rows), severe=random.random(rows) < 0.2)


@pytest.mark.parametrize(
    ("event", "other"),
    [("Cardiac", "NonCardiac"), ("Yes", "no"), ("1_yes", "0_no"), (True, False), ("Dead", "Alive")],
)
def test_an_obvious_event_is_found(event, other):
    cohort = read(labelled(event, other))
    np.testing.assert_array_equal(cohort.y, EVENT)
    assert (cohort.audit["event"], cohort.audit["events"]) == (str(event), 60)


@pytest.mark.parametrize(
    ("event", "other"), [(0, 1), (2, 1), ("A", "B"), ("Survivor", "Non-survivor")]
)
def test_a_doubtful_event_is_asked_about(event, other):
    assert "--positive" in refusal(labelled(event, other))
    np.testing.assert_array_equal(read(labelled(event, other), positive=event).y, EVENT)


def test_an_outcome_with_one_value_or_three_is_named_with_them():
    assert "only '1' (200 rows)" in refusal(TABLE.assign(severe=1))
    message = refusal(TABLE, outcome="cause")
    assert all(label in message for label in ("Alcohol", "Biliary", "None", "--positive"))
    cohort = read(TABLE, outcome="cause", positive=["alcohol", "BILIARY"])
    np.testing.assert_array_equal(cohort.y, TABLE.cause != "None")
    assert "no value 'stones'" in refusal(TABLE, outcome="cause", positive="stones")


def test_a_misspelt_outcome_gets_a_suggestion():
    assert "Did you mean 'severe'" in refusal(TABLE, outcome="sever")


@pytest.mark.parametrize("name", ["Patient", "patient_id", "MRN", "SubjectID", "id", "姓名"])
def test_a_repeated_patient_key_groups_the_rows_even_if_dropped(name):
    cohort = read(TABLE.assign(**{name: np.arange(200) // 2 * 7}), drop=name)
    assert cohort.audit["group"] == name
    np.testing.assert_array_equal(cohort.patient, np.arange(200) // 2)


def test_keys_match_across_padding_and_a_gap_is_its_own_patient():
    keys = ["007", " 7", "7.0", None, None, *(f"K{row}" for row in range(195))]
    cohort = read(TABLE.assign(key=keys), group="key")
    assert list(cohort.patient[:6]) == [0, 0, 0, 1, 2, 3]


def test_long_keys_stay_apart():
    table = TABLE.assign(key=450_000_199_001_010_000 + np.arange(200))
    assert read(table, group="key").audit["patients"] == 200


def test_a_doubtful_key_is_asked_about():
    table = TABLE.assign(ref=[f"AB{row // 3:04}" for row in range(200)])
    assert "--group 'ref'" in refusal(table)
    assert read(table, drop="ref").audit["patients"] == 200
    two_keys = TABLE.assign(mrn=np.arange(200) // 2, patient=np.arange(200) // 3)
    assert "--group" in refusal(two_keys)
    assert "'patient' looks like a patient key" in notes(read(two_keys, group="mrn"))


def readmitted(patients, most_visits):
    """Rows in no order, and each row's patient."""
    random = np.random.default_rng(7)
    visits = random.integers(1, most_visits + 1, patients)
    who = random.permutation(np.repeat(np.arange(patients), visits))
    age = random.integers(20, 90, patients)[who] + random.integers(0, 2, len(who))
    return clinic(len(who)).assign(age=age, sex=random.choice(["F", "M"], patients)[who]), who


@pytest.mark.parametrize("absent", ["age", "sex"])
@pytest.mark.parametrize(("patients", "most_visits"), [(150, 2), (40, 30)])
def test_a_key_under_any_name_is_told_by_age_or_sex(patients, most_visits, absent):
    table, who = readmitted(patients, most_visits)
    table = table.drop(columns=absent).assign(HN=who * 7919 % 9001)
    assert "--group 'HN'" in refusal(table)
    assert "--group 'HN'" in refusal(table.assign(Patient=np.arange(len(table))))
    assert "--group 'HN'" in notes(read(table, drop="HN"))
    grouped = read(table, group="HN")
    assert grouped.audit["patients"] == patients
    assert "looks like" not in notes(grouped)


def test_measurements_that_go_with_age_or_with_a_patient_are_no_keys():
    table, who = readmitted(300, 4)
    table = table.assign(mrn=who, peak_pulse=220 - table.age, height=150 + who * 7919 % 45)
    table["first name"] = table.sex + (who % 15).astype(str)
    assert {"peak_pulse", "height"} < set(names(read(table)))
    psa = np.where(table.sex == "F", 999, table.amylase)
    assert "PSA" in names(read(table.assign(PSA=psa)))
    by_age = clinic(600).sort_values("age")
    assert "amylase" in names(read(pd.concat([by_age] * 2)))


def test_a_count_that_pauses_is_no_row_number():
    table = TABLE.drop(columns="age").assign(HN=np.arange(200) * 0.95 // 1)
    assert "--group 'HN'" in refusal(table)


@pytest.mark.parametrize("table", [TABLE, coarse(200)], ids=["measurements", "coarse"])
def test_copies_under_new_row_ids_stay_together(table):
    tripled = pd.concat([table] * 3).assign(patient_id=np.arange(600))
    first, second, third = read(tripled).patient.reshape(3, -1)
    assert (first == second).all()
    assert (first == third).all()
    assert len(set(first)) > 170


def test_one_copy_links_two_patients():
    table = pd.concat([TABLE, TABLE.head(1)]).assign(patient=[*np.arange(200) // 2, 50])
    cohort = read(table)
    assert len(set(cohort.patient[[0, 1, 100, 101, 200]])) == 1
    assert cohort.audit["patients"] == 99


@pytest.mark.parametrize("rows", [200, 3000])
def test_chance_twins_in_a_coarse_table_are_separate_patients(rows):
    assert coarse(rows).duplicated().any()
    assert read(coarse(rows)).audit["patients"] == rows


NOISE = np.random.default_rng(5).normal(size=200)
LEAKS = {
    "copy": EVENT * 1,
    "near copy": np.where(np.arange(200) % 50 == 0, ~EVENT, EVENT),
    "measurement": NOISE - 6 * EVENT,
    "category": np.where(EVENT, np.where(NOISE > 0, "ICU", "died"), "home"),
    "middle code": np.where(EVENT, 2, np.where(NOISE > 0, 1, 3)),
    "one of many codes": np.where(EVENT, 11, np.arange(200) % 15 * 2),
    "empty in events": np.where(EVENT, np.nan, NOISE),
    "filled in most events": np.where(EVENT & (NOISE > -0.5), NOISE, np.nan),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_stops_the_run_until_it_is_settled(leak):
    table = TABLE.assign(after=LEAKS[leak])
    assert all(word in refusal(table) for word in ("'after'", "--drop", "--keep"))
    assert "after" not in names(read(table, drop="after"))
    kept = read(table, keep="after")
    assert "after" in names(kept)
    assert "gives the outcome away" in notes(kept)


@pytest.mark.parametrize("rows", [569, 200, 100])
def test_strong_honest_predictors_pass_but_do_not_hide_a_leak(rows):
    table = load_breast_cancer(as_frame=True).frame.sample(rows, random_state=0)
    assert len(read(table, outcome="target", positive=0).columns) == 30
    leaky = table.assign(after=table.target + np.linspace(0, 0.5, rows))
    assert "'after'" in refusal(leaky, outcome="target", positive=0)


def test_wide_noise_in_a_small_cohort_is_no_leak():
    random = np.random.default_rng(6)
    noise = np.hstack([random.normal(size=(30, 4000)), random.integers(0, 2, (30, 1000))])
    table = pd.DataFrame(noise).assign(severe=np.arange(30) < 10)
    assert len(read(table, folds=2, inner_folds=2).columns) == 5000
