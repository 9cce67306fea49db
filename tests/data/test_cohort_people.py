"""Who counts as one patient for disclosure, where no column is named as a key."""

import numpy as np
import pytest

from tests.data.cohort_samples import clinic, notes, read
from tests.results.planted import admissions

ONE_RETURNS = np.repeat(np.arange(300), [12, *[1] * 299])


def test_one_returning_patient_stays_in_one_fold_but_a_common_remark_does_not():
    table = admissions(ONE_RETURNS)
    cohort = read(table)
    assert cohort.audit["patients"] == 300 and "12 rows share their 'Nombre'" in notes(cohort)
    remarked = read(table.assign(age=clinic(len(table))["age"]))
    assert remarked.audit["patients"] == 311 and len(set(remarked.person)) == 300


@pytest.mark.parametrize("seed", range(3))
def test_a_numeric_key_of_any_name_counts(seed):
    key = np.random.default_rng(seed).choice(900_000, 300, replace=False)[ONE_RETURNS]
    assert len(set(read(clinic(311, seed).assign(q=key), drop="q").person)) == 300


@pytest.mark.parametrize("seed", range(5))
def test_measurements_dates_wards_and_diagnoses_join_nobody(seed):
    rng = np.random.default_rng(seed)
    table = clinic(400, seed).assign(
        platelets=rng.integers(50, 600, 400),
        troponin=rng.integers(-2000, 40_000, 400).clip(3),
        admitted=(np.datetime64("2021-01-01") + rng.integers(0, 200, 400)).astype(str),
        ward=[f"ward {each}" for each in rng.integers(0, 25, 400)],
        diagnosis=[f"kind {each}" for each in rng.zipf(1.6, 400).clip(max=60)],
    )
    assert len(set(read(table).person)) == 400


def test_columns_that_cut_across_each_other_do_not_chain_everyone():
    rng = np.random.default_rng(0)
    staff = {role: [f"Dr {each}" for each in rng.integers(0, 90, 400)] for role in "abc"}
    assert len(set(read(clinic(400).assign(**staff), drop=list(staff)).person)) > 80
