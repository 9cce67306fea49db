"""Generated tables end in a cohort, a result or a clear error."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
from cohort_samples import assert_same, clinic, read
from hypothesis import given, settings
from hypothesis import strategies as st

from penux_bench import InputError, check
from penux_bench.results.inline import run_inline

ROWS = 60
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
AWKWARD = ["", "NA", "None", "<0.5", "1,5", "1.234", "1e999", "-", "01/02/2024", "5 mg", "4b", '"']
cells = st.one_of(
    st.sampled_from(AWKWARD), st.text(max_size=6), st.floats(), st.integers(), st.none(), st.dates()
)
headers = st.one_of(st.sampled_from(["id", "patient", "date", "a", "A ", ""]), st.text(max_size=5))


@st.composite
def tables(draw, header=headers, cell=cells):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    pools = draw(st.dictionaries(header, st.lists(cell, min_size=1, max_size=15), max_size=4))
    columns = {
        name: [pool[at] for at in random.integers(len(pool), size=ROWS)]
        for name, pool in pools.items()
    }
    return pd.DataFrame(
        columns | {"severe": np.arange(ROWS) % 3 == 0, "marker": random.random(ROWS)}
    )


def assert_sound_or_refused(source, **options):
    try:
        cohort = read(source, **options)
    except InputError as error:
        # The catch-all for damaged files must not hide a fault in the reader.
        assert "could not be read" not in str(error)
        return
    assert cohort.X.shape == (len(cohort.y), len(cohort.columns))
    assert not np.isinf(cohort.X).any()
    assert set(cohort.y) == {0, 1}
    assert json.loads(json.dumps(cohort.audit, allow_nan=False)) == cohort.audit


@seeded
@given(
    tables(), st.sampled_from(["group", "site", "time", "scores", "subgroups", "keep", "numeric"])
)
def test_any_frame_with_any_role(table, role):
    assert_sound_or_refused(table)
    assert_sound_or_refused(table, **{role: table.columns[0]})


@seeded
@given(tables(), st.sampled_from(",;\t"), st.text(max_size=12), st.integers(0, 400))
def test_any_damaged_file(tmp_path_factory, table, separator, damage, position):
    text = table.to_csv(index=False, sep=separator)
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes((text[:position] + damage + text[position:]).encode())
    assert_sound_or_refused(path)


@seeded
@given(
    tables(st.sampled_from("abcd"), st.none() | st.floats(-1e4, 1e4)),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
)
def test_numbers_survive_saving(tmp_path_factory, table, style):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    table.to_csv(path, index=False, sep=style[0], decimal=style[1])
    assert_same(read(path), read(table))


def assert_each_row_is_predicted_once(table, **options):
    plan = check(table, outcome="severe", preset="quick", trials=1, **options)
    fitted, combined = run_inline(plan)
    assert not fitted.failures
    assert combined.predictions.risk.between(0, 1).all()
    rows = combined.predictions.groupby("pipeline", observed=True).row.agg(sorted)
    assert set(plan.pipelines) <= set(rows.index)
    assert all(each == list(range(len(table))) for each in rows)


@settings(seeded, max_examples=30)
@given(
    tables(),
    st.sampled_from([1, 6, 10, 20]),
    st.sampled_from(["logistic", "naive_bayes", "knn", "decision_tree", "lightgbm"]),
    st.sampled_from(["none", "smote", "downsample"]),
)
def test_any_frame_through_a_whole_run(table, events, model, imbalance):
    table["severe"] &= table.severe.cumsum() <= events
    with suppress(InputError):
        assert_each_row_is_predicted_once(table, models=model, imbalance=imbalance)


def test_120_rows_with_17_events_yield_120_predictions():
    table = clinic(120).assign(severe=np.arange(120) < 17)
    assert_each_row_is_predicted_once(table, models="logistic", imbalance="smote,downsample")
