"""Small made-up cohorts, and ways to look at what was read from them."""

import numpy as np
import pandas as pd
import pytest

import penux_bench


def clinic(rows=120, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(20, 90, rows),
            "CRP": random.lognormal(3, 1, rows).round(2),
            "amylase": random.integers(200, 5000, rows),
            "base excess": random.normal(0, 4, rows).round(1),
            "cause": random.choice(["Alcohol", "Biliary", "None"], rows),
            "severe": random.permutation(np.arange(rows) < 0.3 * rows).astype(int),
        }
    )


def read(source, **settings):
    settings = {"outcome": "severe", "models": "logistic", "imbalance": "none"} | settings
    return penux_bench.check(source, **settings).cohort


def refusal(source, **settings):
    with pytest.raises(penux_bench.InputError) as caught:
        read(source, **settings)
    return str(caught.value)


def names(cohort):
    return [column.name for column in cohort.columns]


def values(cohort, name):
    return cohort.X[:, names(cohort).index(name)]


def levels(cohort, name):
    return cohort.columns[names(cohort).index(name)].levels


def notes(cohort):
    return "\n".join(cohort.audit["notes"])


def assert_same(cohort, other):
    assert cohort.columns == other.columns
    for field in ("X", "y", "patient", "rows"):
        np.testing.assert_array_equal(getattr(cohort, field), getattr(other, field))
