"""Which lines of a file are patients."""

import numpy as np
import pytest
from cohort_samples import assert_same, clinic, notes, read, refusal

from penux_bench.data.encoding import encode_table
from penux_bench.data.files.reading import read_table
from penux_bench.settings.cohort import CohortSettings

TABLE = clinic()
HEADER, *LINES = TABLE.to_csv(index=False).splitlines()


def saved(folder, lines):
    path = folder / "cohort.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def ages_in_place(path):
    table = read_table(path, CohortSettings(), expected=["age"], every_row=True)
    return encode_table(table, read(TABLE).columns[:1]).X[:, 0]


@pytest.mark.parametrize("position", [0, 2])
@pytest.mark.parametrize(
    "line",
    ["", ",,,,,", "-,-,-,-,-,-", "# checked", HEADER, "years,mg/L,U/L,,,", ",haemolysed,,,Other,"],
)
def test_every_row_of_a_new_table_keeps_its_place(tmp_path, line, position):
    lines = ["A title", HEADER, *LINES[:position], line, *LINES[position:4], "", " "]
    expected = np.insert(TABLE.age[:4].to_numpy(float), position, np.nan)
    np.testing.assert_array_equal(ages_in_place(saved(tmp_path, lines)), expected)


@pytest.mark.parametrize("line", [",,,,,", "Total,1,2,3,,36", "Printed on Monday"])
def test_a_last_row_that_is_no_patient_is_empty(tmp_path, line):
    ages = ages_in_place(saved(tmp_path, [HEADER, *LINES[:4], line]))
    np.testing.assert_array_equal(ages, [*TABLE.age[:4], np.nan])


@pytest.mark.parametrize(
    "cells",
    [",haemolysed,,", "refused,clotted,clotted,clotted", "refused,clotted,lost,insufficient"],
)
def test_a_first_patient_with_words_for_results_is_kept(tmp_path, cells):
    table = TABLE.sort_values("severe").replace({"severe": {0: "no", 1: "yes"}})
    lines = table.to_csv(index=False).splitlines()
    cohort = read(saved(tmp_path, [HEADER, f"{cells},Drugs,yes", *lines[1:]]))
    assert (len(cohort.y), cohort.y[0]) == (121, 1)


@pytest.mark.parametrize(
    "line", ["(yrs),,10^9/L,,,0/1", "Age at entry,C-reactive protein,Amylase,BE,Cause,Outcome"]
)
def test_units_and_second_names_are_no_patient(tmp_path, line):
    cohort = read(saved(tmp_path, [HEADER, line, *LINES]))
    assert_same(cohort, read(TABLE))
    assert "Row 2 holds units" in notes(cohort)


def test_a_last_patient_with_a_total_gastrectomy_is_kept(tmp_path):
    table = TABLE.assign(surgery=["Partial", "Wedge"] * 59 + ["Partial", "Total"]).iloc[:, ::-1]
    assert_same(read(saved(tmp_path, table.to_csv(index=False).splitlines())), read(table))


@pytest.mark.parametrize("separator", [",", "\t"])
def test_the_header_that_r_writes_is_one_cell_short(tmp_path, separator):
    lines = TABLE.set_axis(range(1, 121)).to_csv(sep=separator, index_label=False).splitlines()
    assert_same(read(saved(tmp_path, lines)), read(TABLE))
    np.testing.assert_array_equal(ages_in_place(saved(tmp_path, lines[:2])), TABLE.age[:1])


def test_a_header_that_lost_a_name_is_still_refused(tmp_path):
    assert "the header has 5" in refusal(saved(tmp_path, [HEADER.replace("CRP,", ""), *LINES]))
