"""Leaks that show only in a table's structure, and honest tables that resemble them."""

import numpy as np
import pandas as pd
import pytest
from cohort_samples import clinic, names, notes, read, refusal
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE
from sklearn.datasets import load_breast_cancer

import penux_bench
from support import SHARED


def visits(patients, each, spread, seed=0):
    """Laboratory values within `spread` of a patient's own, and each row's patient."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.repeat(np.arange(patients), each))
    labs = random.normal(size=(patients, 4))[who] + random.normal(0, spread, (len(who), 4))
    table = pd.DataFrame(labs.round(2)).add_prefix("lab")
    return table.assign(severe=(random.random(len(who)) < 0.3) * 1), who


KEYS = {
    "number": lambda who: who * 7919 % 9001,
    "small number": lambda who: who + 3,
    "decimal": lambda who: who * 7919 % 9001 / 100,
    "word": lambda who: ["".join(chr(97 + int(digit)) for digit in f"{at:03}") for at in who],
}


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize(("patients", "each"), [(100, 2), (60, 5), (25, 16)])
def test_a_key_is_told_by_the_likeness_of_its_rows(key, patients, each):
    table, who = visits(patients, each, 0.4)
    table.insert(2, "q", KEYS[key](who))
    assert "--group 'q'" in refusal(table)
    assert read(table, group="q").audit["patients"] == patients


def test_a_key_is_told_by_the_outcome_alone():
    table, who = visits(90, 3, 100)
    assert "--group 'q'" in refusal(table.assign(q=KEYS["number"](who), severe=who % 7 < 2))


def test_the_key_is_named_and_not_a_measurement_that_repeats_with_it():
    table, who = visits(80, 4, 0.4)
    weight = np.random.default_rng(1).normal(75, 12, 80).round(1)
    assert "--group 'q'" in refusal(table.assign(weight=weight[who], q=KEYS["number"](who)))


def test_a_key_found_by_score_has_its_own_way_out():
    table, who = visits(80, 4, 0.4)
    with pytest.raises(penux_bench.InputError, match=r"--group 'q'\. If each .* --independent\.$"):
        penux_bench.score(
            table.assign(q=KEYS["number"](who)), outcome="severe", score="lab0", threshold=0
        )


@pytest.mark.parametrize("seed", range(5))
def test_surgeons_and_derived_measurements_are_no_keys(seed):
    table, surgeon = visits(40, 12, 1.5, seed)
    random = np.random.default_rng(seed)
    height, weight = random.integers(160, 180, 480), random.integers(60, 90, 480)
    table = table.assign(
        surgeon=surgeon,
        hospital=random.choice(list("ABCD"), 40)[surgeon],
        beds=random.integers(100, 900, 40)[surgeon],
        height=height,
        weight=weight,
        pounds=(weight * 2.2).round(),
        bmi=weight / height**2 * 1e4,
    )
    assert len(read(table).columns) == 11


def followed(rows=400, seed=0):
    """A cohort in which follow-up ends at the event or when the study closes, and that time."""
    random = np.random.default_rng(seed)
    event, closing = random.exponential(2500, rows), random.uniform(700, 1500, rows)
    table = clinic(rows, seed).assign(severe=(event < closing) * 1)
    return table, np.ceil(np.minimum(event, closing))


@pytest.mark.parametrize("seed", range(3))
def test_follow_up_time_is_told_by_its_shape(seed):
    table, days = followed(seed=seed)
    assert "'q': it looks like follow-up time" in refusal(table.assign(q=days))
    assert "follow-up time" in notes(read(table.assign(q=days), keep="q"))


TABLE = clinic(300)
SHORTER = np.random.default_rng(2).lognormal(4 - 0.8 * TABLE.severe, 1).round()


@pytest.mark.parametrize(
    "name",
    [
        *("time", "futime", "Follow-up (months)", "OS.time", "Overall Survival (Months)", "dtime"),
        *("days_to_last_followup", "Length of follow-up", "survTime", "PFS", "time_in_study"),
        *("TimeToRecurrence", "随访时间(月)", "tiempo de seguimiento", "cv_followup_days"),
    ],
)
def test_follow_up_time_is_told_by_its_name(name):
    table = TABLE.assign(**{name: SHORTER})
    assert all(word in refusal(table) for word in ("follow-up time", "--drop", "--keep"))
    assert len(read(table, drop=name).columns) == 5


def test_honest_times_and_low_counts_are_no_follow_up():
    honest = ["T3", "CD4", "prothrombin time", "symptom duration", "length", "TTR"]
    assert len(read(TABLE.assign(**dict.fromkeys(honest, SHORTER))).columns) == 11
    assert "time" in names(read(TABLE.assign(time=SHORTER.max() / SHORTER)))
    evenly = np.random.default_rng(3).uniform(0, 100, 300)
    severe = np.random.default_rng(4).random(300) < 1 / (1 + np.exp(evenly / 15 - 2))
    assert "score" in names(read(TABLE.assign(score=evenly, severe=severe)))


@pytest.mark.parametrize("name", ["time_to_antibiotics", "days_to_surgery", "duration"])
def test_a_wait_stops_only_with_the_shape_of_follow_up(name):
    for seed in range(4):
        wait = np.random.default_rng(seed).gamma(4, 10, 300) * (1 - 0.35 * TABLE.severe)
        assert name in names(read(TABLE.assign(**{name: wait.round()})))
    table, days = followed()
    message = refusal(table.assign(**{name: days}))
    assert message.startswith("This column may be known only after the outcome:")


def test_the_time_to_the_outcome_itself_is_follow_up():
    table = TABLE.assign(days_to_stroke=SHORTER)
    assert "days_to_stroke" in names(read(table))
    table = table.rename(columns={"severe": "stroke_1y"})
    assert "follow-up time" in refusal(table, outcome="stroke_1y")


def composites(seed, rows=300):
    """The columns that an outcome was made from, and that outcome."""
    random = np.random.default_rng(seed)
    rare, common = (random.random((4, rows)) < 0.09) * 1, (random.random((3, rows)) < 0.4) * 1
    signs, points = random.normal(size=(3, rows)), random.integers(0, 5, (3, rows))
    admitted, stay = random.integers(0, 400, rows), random.integers(1, 20, rows)
    before, rise = random.lognormal(0, 0.5, rows), random.lognormal(0.15, 0.35, rows)
    place = random.choice(["home", "rehab", "ICU", "ward"], rows, p=[0.5, 0.2, 0.1, 0.2])
    return {
        "either": (rare[:2], rare[:2].any(axis=0)),
        "any of four": (rare, rare.any(axis=0)),
        "a part is absent": (rare[:3], rare[:3].any(axis=0) | (random.random(rows) < 0.03)),
        "both": (common[:2], common[:2].all(axis=0)),
        "two of three signs": (signs, (signs > 0.4).sum(axis=0) >= 2),
        "points": (points, points.sum(axis=0) >= 8),
        "difference": ([admitted, admitted + stay], stay > 14),
        "ratio": ([before, before * rise], rise > 1.5),
        "label or limit": ([place, signs[0]], (place == "ICU") | (signs[0] > 1.1)),
    }


@pytest.mark.parametrize("rule", composites(0))
def test_the_parts_of_an_outcome_are_named_together(rule):
    for seed in range(3):
        columns, severe = composites(seed + 10)[rule]
        parts = {f"part{at}": column for at, column in enumerate(columns)}
        table = TABLE.assign(**parts, severe=severe)
        message = refusal(table)
        assert [name for name in table if repr(name) in message] == list(parts)
    assert len(read(table, drop="part*").columns) == 5
    assert "gives the outcome away" in notes(read(table, keep="part*"))


@pytest.mark.parametrize("unmarked", [None, "no", 0])
def test_a_mark_that_only_events_have_is_a_leak(unmarked):
    marked = (TABLE.severe == 1) & (TABLE.index % 3 > 0)
    marks = TABLE.age if unmarked == 0 else pd.Series("x", TABLE.index)
    message = refusal(TABLE.assign(ventilated=marks.where(marked, unmarked)))
    assert f"'ventilated': it is marked in {marked.sum()} of 90 events and 0 of 210" in message


@pytest.mark.parametrize("rows", [60, 120, 569])
def test_honest_columns_that_are_strong_together_pass(rows):
    cytology = load_breast_cancer(as_frame=True).frame
    for seed in range(4):
        draw = cytology.sample(rows, random_state=seed)
        assert len(read(draw, outcome="target", positive=seed % 2).columns) == 30
        random = np.random.default_rng(seed)
        X = random.normal(size=(rows, 8))
        severe = X[:, :3] @ [3, -2, 2] + random.logistic(size=rows) > 1.5
        assert len(read(pd.DataFrame(X).assign(severe=severe)).columns) == 8


def test_few_patients_with_many_rows_are_not_told_apart_by_luck():
    for seed in range(10):
        random = np.random.default_rng(seed)
        who = np.repeat(np.arange(30), 12)
        labs = random.normal(size=(30, 30))[who] + random.normal(0, 0.05, (360, 30))
        table = pd.DataFrame(labs).assign(patient=who, severe=who % 3 == 0)
        assert read(table).audit["patients"] == 30


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("sampler", [SMOTE(), ADASYN(), BorderlineSMOTE(), SMOTENC([4])], ids=str)
def test_a_table_that_was_oversampled_stops(sampler, rounded):
    table = TABLE.assign(cause=pd.factorize(TABLE.cause)[0]).astype(float)
    X, y = sampler.set_params(random_state=0).fit_resample(table, table.pop("severe"))
    X = X.round({"age": 0, "CRP": 2, "amylase": 0, "base excess": 1, "cause": 0}) if rounded else X
    table = X.assign(severe=y).sample(frac=1, random_state=0)
    assert all(word in refusal(table) for word in ("oversampled", "'CRP'", "--keep 'severe'"))
    assert "oversampled" in notes(read(table, keep="severe"))


@pytest.mark.parametrize("columns", [2, 3, 6])
def test_a_crowded_class_is_not_oversampled(columns):
    random = np.random.default_rng(columns)
    severe = np.arange(2000) % 2
    X = random.normal(100, 30 - 20 * severe[:, None], (2000, columns)).round()
    table = pd.DataFrame(X).assign(doubled=2 * X[:, 0], severe=severe)
    assert read(table).audit["rows"] == 2000


@pytest.mark.skipif(not (SHARED / "cases").is_dir(), reason="needs the shared cases")
@pytest.mark.parametrize(
    ("case", "outcome", "named"),
    [
        ("odd_key", "severe", ["--group 'ref'"]),
        ("leak_tick", "severe", ["'ventilated'"]),
        ("leak_two_columns", "severe", ["'icu_death'", "'organ_failure'"]),
        ("leak_followup", "severe", ["'followup_days'"]),
        ("follow_up_time", "death_event", ["'time'"]),
        ("already_oversampled", "died", ["between two others"]),
    ],
)
def test_the_shared_cases_stop(case, outcome, named):
    message = refusal(SHARED / "cases" / f"{case}.csv", outcome=outcome)
    assert all(words in message for words in named)


@pytest.mark.parametrize(("name", "settings"), [("patient_id", {}), ("q", {"group": "q"})])
def test_consecutive_keys_of_18_digits_are_patients(tmp_path, name, settings):
    table, who = visits(80, 4, 0.1)
    table.assign(**{name: 202401010000000000 + who}).to_csv(tmp_path / "long.csv", index=False)
    assert read(tmp_path / "long.csv", **settings).audit["patients"] == 80
    if settings:
        assert "--group 'q'" in refusal(tmp_path / "long.csv")
