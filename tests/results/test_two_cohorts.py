import numpy as np
import pandas as pd
import pytest

from penux_bench.data.cohort import Cohort, Column
from penux_bench.results.description.two_cohorts import Side, compare_cohorts

CAUSE = Column("cause", tuple("ABCDE"))


def side(counts, visits=1, **tables):
    codes = np.repeat(np.repeat(np.arange(len(counts)), counts), visits)[:, None].astype(float)
    patient = np.arange(len(codes)) // visits
    return Side(Cohort(codes, (CAUSE,), 0 * patient, patient, np.arange(len(codes))), tables)


def counted(totals):
    return pd.DataFrame({"variable": "cause", "level": list(totals), "all": list(totals.values())})


def shown(development, new):
    table = compare_cohorts(development, new, [0]).shared.dropna(subset="level")
    return {level: (a, b) for level, a, b in table[["level", "first", "second"]].to_numpy()}


@pytest.mark.parametrize("visits", [1, 6])
def test_a_few_patients_on_either_side_are_merged(visits):
    many, few = side([50, 40, 30], visits), side([50, 20, 2], visits)
    assert list(shown(many, few)) == list(shown(few, many)) == ["A", "(other)"]
    assert len(compare_cohorts(many, few, [0]).full) == 3


def test_what_another_table_merged_stays_merged():
    counts = [50, 40, 30, 20]
    baseline = counted({"A": 50, "C": 30, "(other)": 60})
    assert list(shown(side(counts, baseline=baseline), side(counts))) == ["A", "C", "(other)"]
    subgroups = counted({"A": 50, "B": 40, "C + D": 50})
    assert list(shown(side(counts), side(counts, subgroups=subgroups))) == ["A", "B", "(other)"]


def test_two_cohorts_cannot_be_subtracted_to_count_development():
    development = side([60, 3, 30, 40])
    one, other = (shown(development, side(new)) for new in ([90, 9, 5, 80], [90, 9, 80, 5]))
    assert not {"B", "C"} & {*one, *other}


def test_the_test_split_cannot_be_counted_from_the_runs_baseline():
    baseline = counted({"A": 80, "B": 60, "C": 32})
    assert "C" not in shown(side([50, 40, 30], baseline=baseline), side([50, 40, 30]))


def test_a_label_that_development_never_saw_is_unknown():
    table = compare_cohorts(side([50, 40]), side([50, 40, 0, 0, 0, 12]), [0]).shared
    assert list(table["level"]) == ["A", "B"] and set(table["second_missing"]) == {12}
