"""What each column is taken to be."""

import json

import numpy as np
import pandas as pd
import pytest
from cohort_samples import clinic, levels, names, notes, read, refusal, values

ROWS = 120


def cycled(*labels):
    return [labels[row % len(labels)] for row in range(ROWS)]


def with_cells(name, cells):
    table = clinic().astype({name: object})
    table.loc[: len(cells) - 1, name] = cells
    return table


def test_a_lab_column_with_a_few_words_stays_numeric_and_says_so():
    cohort = read(with_cells("CRP", ["<0.5", "haemolysed", "12.5 H", "n/a", "inf"]))
    np.testing.assert_array_equal(values(cohort, "CRP")[:5], [0.5, np.nan, 12.5, np.nan, np.nan])
    assert "'CRP': 1 value with < or >" in notes(cohort)
    assert "with words read as missing" in notes(cohort)


def test_a_lab_column_with_many_words_must_be_declared():
    table = with_cells("CRP", ["haemolysed"] * 40)
    assert "--numeric 'CRP'" in refusal(table)
    assert np.isnan(values(read(table, numeric="crp"), "CRP")).sum() == 40
    assert "CRP" not in names(read(table, drop="CRP"))


def test_one_unit_is_removed_and_two_are_refused():
    assert values(read(with_cells("CRP", ["2.5 mg/L"])), "CRP")[0] == 2.5
    assert "mixes the units" in refusal(with_cells("CRP", ["2.5 mg/L", "0.3 mg/dL"]))


@pytest.mark.parametrize(
    "labels",
    [
        ("Mild", "None", "Severe"),
        ("1", "2", "None"),
        ("2", "3", "4a", "4b", "10"),
        ("<65", ">=65"),
        ("+", "++", "-"),
        ("AA", "Aa", "aa"),
    ],
)
def test_real_categories_survive(labels):
    cohort = read(clinic().assign(grade=cycled(*labels)))
    assert levels(cohort, "grade") == labels
    np.testing.assert_array_equal(values(cohort, "grade"), np.arange(ROWS) % len(labels))


def test_codes_can_be_declared_categorical_by_glob():
    cohort = read(clinic().assign(ward_a=cycled(3, 10, 1)), categorical="ward_*")
    assert levels(cohort, "ward_a") == ("1", "3", "10")


def test_a_blank_among_ticks_is_an_answer():
    cohort = read(clinic().assign(diabetes=cycled("x", None, None)))
    np.testing.assert_array_equal(values(cohort, "diabetes"), cycled(1, 0, 0))


def test_missing_codes_are_pointed_out_and_can_be_declared():
    calcium = np.random.default_rng(1).normal(2.2, 0.2, ROWS).round(2)
    table = with_cells("age", [999] * 3).assign(calcium=calcium, male=cycled(0, 1))
    table.loc[10:19, "calcium"] = 0
    assert "--missing 'calcium=0'" in notes(read(table))
    assert "--missing 'age=999'" in notes(read(table))
    for missing in (["0", "age=999"], {"*": 0, "a*": [999]}):
        cohort = read(table, missing=missing)
        gaps = [np.isnan(values(cohort, name)).sum() for name in ("age", "calcium", "male")]
        assert gaps == [3, 10, 0]
        assert len(cohort.y) == ROWS


def test_keys_text_and_dates_are_not_predictors_and_not_in_the_audit():
    random = np.random.default_rng(2)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 600, ROWS), "D")
    extra = {
        "StudyID": random.permutation(ROWS) * 13 + 5,
        "x": random.permutation(ROWS) + 1,
        "chart": random.integers(10**8, 10**9, ROWS),
        "Surname": [f"Smith{chr(97 + row % 26)}" for row in range(ROWS)],
        "mother_first_name": [f"Ann{chr(97 + row % 26)}" for row in range(ROWS)],
        "Folio": random.choice(10**5, ROWS, replace=False),
        "comment": [f"seen by Dr Who on day {row}" for row in range(ROWS)],
        "admitted": days,
        "born": days.strftime("%d.%m.%Y"),
        "seen": days.strftime("%Y%m%d").astype(int),
        "serial": (days - pd.Timestamp("1899-12-30")).days,
        "hospital": "A",
        "rare test": [1.5, 2.5] + [None] * (ROWS - 2),
    }
    cohort = read(clinic().assign(**extra))
    assert names(cohort) == names(read(clinic()))
    reasons = {column["name"]: column["reason"] for column in cohort.audit["columns"]}
    assert all(reasons[name] for name in extra)
    assert not any(word in json.dumps(cohort.audit) for word in ("Smith", "Dr Who", "2023"))


def test_measurements_that_resemble_keys_are_predictors():
    random = np.random.default_rng(3)
    extra = {
        "platelets": random.choice(np.arange(100, 500), ROWS, replace=False) * 1000,
        "lipase": np.sort(random.choice(5000, ROWS, replace=False)),
        "PT": random.integers(10, 40, ROWS),
        "PID": cycled(0, 1),
        "Charlson index": random.integers(0, 15, ROWS),
        "primary dx": [f"K{800 + code}" for code in random.integers(0, 30, ROWS)],
        "No. of stones": random.integers(0, 25, ROWS),
    }
    assert set(extra) <= set(names(read(clinic().assign(**extra))))


def test_too_many_categories_are_refused():
    table = clinic(6000).assign(town=[f"town {chr(0x4E00 + row % 501)}" for row in range(6000)])
    assert "501 categories" in refusal(table)


def test_any_name_is_kept_as_it_is():
    odd = ["a,b [c]", "</script>", "=1+1", "严重 {x}", 'K⁺ "serum"']
    table = clinic()
    table.columns = [*odd, " Severe "]
    assert names(read(table)) == odd
    assert names(read(table, drop="a,b [c]")) == odd[1:]


def test_columns_with_another_role_are_kept_aside():
    table = clinic().assign(
        centre=cycled("A", "B"), bisap=cycled(0, 1, 2), died=cycled("yes", "no", "no", None)
    )
    settings = {"site": "centre", "scores": "bisap", "other_outcomes": "died", "subtype": "cause"}
    cohort = read(table, subgroups=["age", "centre"], **settings)
    assert names(cohort) == ["age", "CRP", "amylase", "base excess"]
    assert list(cohort.roles["site"]) == cycled("A", "B")
    assert list(cohort.scores["bisap"]) == cycled(0.0, 1.0, 2.0)
    np.testing.assert_array_equal(cohort.other_outcomes["died"], cycled(1, 0, 0, np.nan))
    assert list(cohort.roles["subtype"]) == list(table.cause)
    assert cohort.subgroups["age"].value_counts().between(35, 45).tolist() == [True] * 3
    kept = read(table, keep=["centre", "bisap", "died"], **settings)
    assert names(kept)[4:] == ["centre", "bisap"]


def test_columns_known_too_late_are_left_out():
    cohort = read(clinic(), known_at=["CRP=48", "amy*=24"], predict_at=24)
    assert names(cohort) == ["age", "amylase", "base excess", "cause"]
    assert "--predict-at" in refusal(clinic(), known_at={"CRP": 48})


@pytest.mark.parametrize(
    "style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%Y-%m-%dT%H:%M:%SZ"]
)
def test_dates_are_read_in_usual_spellings(style):
    days = pd.date_range("2023-01-01", periods=ROWS, freq="5D")
    cohort = read(clinic().assign(seen=days.strftime(style)), time="seen")
    assert list(cohort.roles["time"]) == list(days)


def test_an_ambiguous_date_order_is_asked_about():
    table = clinic().assign(seen=cycled(*(f"01/{month:02}/2024" for month in range(1, 11))))
    assert "--date-order" in refusal(table, time="seen")
    assert read(table, time="seen", date_order="day-first").roles["time"][1].month == 2


def test_a_gap_in_a_splitting_column_is_refused():
    assert "first in data row 3" in refusal(clinic().assign(c=cycled("A", "B", None)), site="c")


def test_rows_left_out_are_counted_and_the_frame_is_untouched():
    table = clinic().set_axis(range(500, 500 + ROWS))
    table.loc[[500, 503], "severe"] = np.nan
    table.loc[505, "CRP"] = np.nan
    before = table.copy()
    cohort = read(table, imputer="complete_cases")
    assert [step["rows"] for step in cohort.audit["flow"]] == [120, 118, 117]
    assert list(cohort.rows[:4]) == [1, 2, 4, 6]
    assert list(cohort.study.excluded[:, 0]) == list(table.age[[500, 503, 505]])
    pd.testing.assert_frame_equal(table, before)
