"""A second table is read as the development table was."""

import numpy as np
import pytest
from cohort_samples import clinic, read

from penux_bench import InputError
from penux_bench.data.encoding import encode_table
from penux_bench.data.files.reading import read_table
from penux_bench.data.outcome import code_outcome
from penux_bench.settings.cohort import CohortSettings

TABLE = clinic()
TABLE.loc[3, "age"] = 999


@pytest.fixture(scope="module")
def cohort():
    return read(TABLE, missing="age=999")


def table_of(source):
    return read_table(source, CohortSettings())


def test_order_case_and_file_style_do_not_matter(cohort, tmp_path):
    path = tmp_path / "new.csv"
    new = TABLE.iloc[:, ::-1].assign(cause=TABLE.cause.str.upper()).rename(columns=str.upper)
    new.to_csv(path, sep=";", decimal=",", index=False)
    np.testing.assert_array_equal(encode_table(table_of(path), cohort.columns).X, cohort.X)


def test_one_row_is_enough(cohort):
    encoded = encode_table(table_of(TABLE.iloc[[3]]), cohort.columns)
    np.testing.assert_array_equal(encoded.X, cohort.X[[3]])


def test_an_unseen_level_is_a_counted_gap(cohort):
    encoded = encode_table(table_of(TABLE.head(3).assign(cause="Drugs")), cohort.columns)
    assert np.isnan(encoded.X[:, 4]).all()
    assert encoded.unseen == {"cause": 3}


def test_absent_columns_are_named_and_can_be_mapped(cohort):
    table = table_of(TABLE.rename(columns={"CRP": "protein", "age": "years"}))
    with pytest.raises(InputError, match="'age', 'CRP'"):
        encode_table(table, cohort.columns)
    encoded = encode_table(table, cohort.columns, {"CRP": "protein", "age": "years"})
    np.testing.assert_array_equal(encoded.X, cohort.X)


def test_the_development_coding_of_the_outcome_is_applied():
    outcome = code_outcome(
        table_of(TABLE.astype({"severe": bool})), "severe", ["0"], other_values=["1"]
    )
    np.testing.assert_array_equal(outcome.y, 1 - TABLE.severe)
    with pytest.raises(InputError, match="holds '2'"):
        code_outcome(table_of(TABLE.assign(severe=2)), "severe", ["0"], other_values=["1"])


def test_settings_for_another_file_forget_how_the_first_was_saved():
    settings = CohortSettings(outcome="severe", missing="age=999", sheet=2, decimal=",")
    expected = CohortSettings(outcome="severe", missing={"age": 999}, encoding="cp1252")
    assert settings.for_another_file(encoding="cp1252") == expected
