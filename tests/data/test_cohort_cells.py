"""Cells that are more than a number or a label: units, pairs, durations, codes and long keys."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from cohort_samples import assert_same, clinic, levels, names, notes, read, refusal, values

from penux_bench import InputError
from penux_bench.data.cells.table import Table
from penux_bench.data.cells.variables import read_variable
from penux_bench.data.encoding import encode_table
from penux_bench.data.files.reading import read_table
from penux_bench.settings.cohort import CohortSettings

TABLE = clinic()
ROWS = len(TABLE)
PLAIN = ["age", "CRP", "amylase", "base excess", "cause"]


def drawn(options, rows=ROWS):
    return np.random.default_rng(1).choice(options, rows)


def saved(folder, table):
    table.to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


def encoded(source, cohort):
    table = read_table(source, CohortSettings(), expected=names(cohort), every_row=True)
    return encode_table(table, cohort.columns).X


def assert_read_alike_later(table, cohort, folder):
    """As a whole, row by row, and under the predictors' own names, as the calculator does."""
    for rows in (slice(None), slice(0, 1), slice(1, 2), slice(2, 3)):
        for source in (table[rows], saved(folder, table[rows])):
            np.testing.assert_array_equal(encoded(source, cohort), cohort.X[rows])
    entered = {
        column.name: column.levels[int(value)] if column.levels else value
        for column, value in zip(cohort.columns, cohort.X[5], strict=True)
    }
    np.testing.assert_array_equal(encoded(pd.DataFrame([entered]), cohort), cohort.X[5:6])


def reason(cohort, name):
    return next(each["reason"] for each in cohort.audit["columns"] if each["name"] == name)


def test_advice_on_zeros_names_each_suspect_and_spares_true_zeros():
    random = np.random.default_rng(4)
    suspects = {name: random.normal(80, 10, ROWS).round() for name in ("a", "b", "c", "mum's BMI")}
    suspects["insulin"] = (25 + random.lognormal(4.5, 1.3, ROWS)).round()
    table = TABLE.assign(
        **{name: column * (random.random(ROWS) > 0.3) for name, column in suspects.items()},
        births=drawn(6),
        pack_years=random.exponential(15, ROWS).round() * drawn(2),
    )
    advised = shlex.split(notes(read(table)).rpartition(" use ")[2].removesuffix("."))[1::2]
    assert set(advised) == {f"{name}=0" for name in suspects}
    gaps = np.isnan(read(table, missing=advised).X).any(axis=0)
    assert list(gaps) == [False] * 5 + [True] * 5 + [False] * 2


def written(usual, other, every=4):
    numbers = drawn(range(2, 40))
    return [(usual if row % every else other)(number) for row, number in enumerate(numbers)]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("fluids", written("{}00 mL".format, lambda n: f"{n / 10} L")),
        ("fluids", written("{}00ml".format, lambda n: f"{n / 10}L")),
        ("fluids", written("{}00".format, lambda n: f"{n / 10} L")),
        ("age", written(str, "{} months".format)),
        ("Age (years)", written(str, "{}m".format, every=60)),
        ("stay", written(str, "{} weeks".format)),
        ("weight", written(lambda n: 50 + n, lambda n: f"{110 + 2 * n} lb")),
    ],
)
def test_mixed_units_stop_a_run_and_a_new_table(name, cells):
    table = TABLE.assign(**{name: cells})
    assert re.search(rf"{re.escape(repr(name))} mixes (the units|values in) '", refusal(table))
    main_only = read(table, numeric=name)
    assert list(np.flatnonzero(np.isnan(values(main_only, name)))[:1]) == [0]
    assert not np.isnan(values(main_only, name)[1:4]).any()
    with pytest.raises(InputError, match=r"mixes (the units|values in)"):
        encoded(table, main_only)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("age", "{}", "{} yrs"),
        ("age", "{} years", "{}y"),
        ("age_months", "{}", "{} months"),
        ("length of stay", "{}", "{} days"),
        ("weight", "{}", "{} kg"),
        ("APTT", "{}", "{} sec"),
        ("gestationalAge", "{}", "{} wks"),
        ("ferritin", "{} ug/L", "{} µg/l"),
        ("urea", "{} mmol/L", "{} L"),
        ("urea", "{}", "{} L"),
    ],
)
def test_one_unit_in_several_spellings_is_one_unit(name, usual, other):
    cohort = read(TABLE.assign(**{name: written(usual.format, other.format)}))
    np.testing.assert_array_equal(values(cohort, name), drawn(range(2, 40)))


@pytest.mark.parametrize(("style", "step"), [("{}/{}", 1), ("{}/{}", 20), ("{} / {} mmHg", 5)])
def test_a_blood_pressure_is_two_numbers(tmp_path, style, step):
    upper = drawn(range(100, 181, step))
    lower = upper - np.random.default_rng(2).choice(range(40, 61, step), ROWS)
    cells = ["not done", None, "80/palp", *map(style.format, upper[3:], lower[3:])]
    table = TABLE.assign(day2_BP=cells)
    cohort = read(table)
    assert names(cohort) == [*PLAIN, "day2_BP (systolic)", "day2_BP (diastolic)"]
    np.testing.assert_array_equal(cohort.X[:, 5], [np.nan, np.nan, 80, *upper[3:]])
    np.testing.assert_array_equal(cohort.X[:, 6], [np.nan] * 3 + [*lower[3:]])
    assert_read_alike_later(table, cohort, tmp_path)
    for settings in ({"drop": "day2 bp"}, {"known_at": {"*_BP": 48}, "predict_at": 0}):
        assert names(read(table, **settings)) == PLAIN
    as_labels = read(table, categorical="day2_BP", keep="day2_BP")
    assert names(as_labels) == [*PLAIN, "day2_BP"]
    np.testing.assert_array_equal(encoded(table, as_labels), as_labels.X)


@pytest.mark.parametrize("labels", [["0/0", "0/1", "1/1"], ["1/40", "1/80"], ["20/20", "20/40"]])
def test_other_cells_with_a_slash_stay_labels(labels):
    assert set(levels(read(TABLE.assign(test=drawn(labels))), "test")) == set(labels)


@pytest.mark.parametrize(
    "style",
    [
        str,
        lambda each: str(each.to_pytimedelta()),
        pd.Timedelta.isoformat,
        lambda each: "{}:{:02}:00".format(*divmod(int(each.total_seconds()) // 60, 60)),
    ],
    ids=["pandas", "Python", "ISO", "spreadsheet"],
)
def test_a_duration_is_the_same_days_however_it_is_written(tmp_path, style):
    minutes = np.array([281, 1440, 4000, *drawn(5000, ROWS - 3)])
    typed = TABLE.assign(wait=pd.to_timedelta(minutes, "min"))
    table = typed.assign(wait=typed.wait.map(style))
    cohort = read(saved(tmp_path, table))
    np.testing.assert_allclose(values(cohort, "wait"), minutes / 1440)
    assert_same(cohort, read(typed))
    assert_read_alike_later(table, cohort, tmp_path)


def test_a_time_of_day_is_no_duration():
    times = [f"{row % 25:02}:00" for row in range(ROWS)]
    assert names(read(TABLE.assign(seen=times))) == PLAIN


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("diag_1", ["038", "250.83", "414", "428", "V57"]),
        ("reason", ["038", "250.83", "414", "428"] * 5 + ["V57", "E888"]),
        ("PrimaryDiagnosis", [250.83, 414, 428, 786]),
        ("ICD-9", [4280, 41401, 5770]),
        ("admission_type_id", [1, 2, 3, 6]),
    ],
)
def test_codes_are_categories(tmp_path, name, codes):
    table = TABLE.assign(**{name: drawn(codes)})
    cohort = read(saved(tmp_path, table))
    assert len(levels(cohort, name)) == len(set(codes))
    assert not np.isnan(values(cohort, name)).any()
    assert_same(cohort, read(table))
    assert_read_alike_later(table, cohort, tmp_path)
    assert levels(read(table, numeric=name), name) is None


def test_counts_and_times_that_mention_a_diagnosis_stay_numbers():
    extra = ["number_diagnoses", "age at diagnosis", "num_procedures", "procedure time", "CPT"]
    cohort = read(TABLE.assign(**dict.fromkeys(extra, drawn(12)), fold_id=drawn(3)), time="fold_id")
    assert [levels(cohort, name) for name in extra] == [None] * 5


def test_a_registry_keeps_its_commonest_diagnoses():
    codes = np.random.default_rng(0).permutation([*range(100, 600)] * 6 + [*range(600, 700)])
    cohort = read(clinic(len(codes)).assign(diag_1=codes))
    assert levels(cohort, "diag_1") == tuple(map(str, range(100, 600)))
    np.testing.assert_array_equal(
        values(cohort, "diag_1"), np.where(codes < 600, codes - 100, np.nan)
    )


LONG_KEYS = [202_401_010_000_000_000 + row // 3 for row in range(ROWS)]


def test_long_keys_never_run_together(tmp_path):
    table = TABLE.assign(patient_id=pd.array([*LONG_KEYS[:-1], None], "Int64"))
    table.astype({"patient_id": object}).to_parquet(tmp_path / "cohort.parquet")
    texts = table.astype({"patient_id": "string"})
    for source in (table, texts, saved(tmp_path, table), tmp_path / "cohort.parquet"):
        cohort = read(source)
        assert (cohort.audit["patients"], names(cohort)) == (41, PLAIN)


def test_long_keys_that_have_already_run_together_are_refused(tmp_path):
    table = TABLE.assign(patient_id=np.array(LONG_KEYS, float))
    table.to_excel(tmp_path / "cohort.xlsx", index=False)
    for source in (table, saved(tmp_path, table), tmp_path / "cohort.xlsx"):
        assert "'patient_id' holds numbers so long" in refusal(source)


def test_pyradiomics_diagnostics_are_no_features():
    extra = {"CT_diagnostics_Mask-original_VoxelNum": drawn(900), "diagnostics_done": drawn(5)}
    cohort = read(TABLE.assign(**extra))
    assert names(cohort) == [*PLAIN, "diagnostics_done"]
    assert "PyRadiomics" in reason(cohort, "CT_diagnostics_Mask-original_VoxelNum")
    assert len(names(read(TABLE.assign(**extra), keep="CT_*"))) == 7


def test_a_redcap_export_with_a_repeating_form():
    once = TABLE.assign(
        record_id=range(ROWS), outcome_complete=drawn([0, 2]), course_complete=drawn(2)
    )
    labs = pd.DataFrame({"record_id": range(ROWS), "redcap_repeat_instrument": "labs"})
    cohort = read(pd.concat([once, labs.assign(redcap_repeat_instance=1, urea=drawn(20))]))
    assert names(cohort) == [*PLAIN, "course_complete"]
    assert "repeating form" in reason(cohort, "urea")
    assert "status" in reason(cohort, "outcome_complete")


def test_a_users_own_complete_column_is_no_form_status():
    assert "resection_complete" in names(read(TABLE.assign(resection_complete=drawn(3))))


def test_clock_times_are_lengths_only_under_such_a_name():
    minutes = drawn(range(20, 300))
    clocks = [f"{each // 60}:{each % 60:02}" for each in minutes]
    cohort = read(TABLE.assign(op_duration=clocks, arrival_time=clocks))
    assert names(cohort) == [*PLAIN, "op_duration"]
    assert values(cohort, "op_duration") * 24 * 60 == pytest.approx(minutes)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_signalling_nan_is_a_quiet_gap():
    cells = np.array([1.5, 0, 2.5])
    cells.view(np.uint64)[1] = 0x7FF00000000007A2
    assert read_variable(Table({"x": cells}, 3, "."), "x").gaps == 1
