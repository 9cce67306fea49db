"""Settings and splits, through `check`."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import penux_bench
from penux_bench import Experiment, InputError
from support import cli, cohort


def plan(table=None, **given):
    return penux_bench.check(cohort() if table is None else table, outcome="severe", **given)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    rows=st.integers(30, 250),
    seed=st.integers(0, 1000),
    folds=st.integers(2, 12),
    inner_folds=st.none() | st.integers(2, 5),
    splitter=st.sampled_from(["stratified", "holdout", "temporal", "site"]),
)
def test_a_patient_is_on_one_side_of_every_split(rows, seed, folds, inner_folds, splitter):
    table = cohort(rows, seed)
    table["centre"] = np.random.default_rng(seed).integers(0, folds, rows)
    column = {"temporal": {"time": "centre"}, "site": {"site": "centre"}}.get(splitter, {})
    try:
        made = plan(
            table,
            group="patient",
            splitter=splitter,
            folds=folds,
            inner_folds=inner_folds,
            **column,
        )
    except InputError as error:
        assert "event" in str(error)
        return
    patient = table.patient.to_numpy()
    for split in made.splits.all:
        tested = set(patient[split.outer.scored])
        assert not tested & set(patient[split.outer.train])
        assert not tested & set(patient[split.inner_rows])
        for fit in split.inner:
            assert not (tested | set(patient[fit.scored])) & set(patient[fit.train])


def test_stratified_folds_are_even_and_differ_between_repeats():
    made = plan(cohort(600), repeats=2)
    events = [made.cohort.y[split.outer.scored].sum() for split in made.splits.outer]
    sizes = [len(split.outer.scored) for split in made.splits.outer]
    assert len(events) == 10 and np.ptp(events) <= 1 and np.ptp(sizes) <= 2
    assert set(made.splits.outer[0].outer.scored) != set(made.splits.outer[5].outer.scored)


def test_a_holdout_has_its_share_of_rows_and_events():
    made = plan(cohort(600), splitter="holdout", test_fraction=0.3)
    tested = made.splits.outer[0].outer.scored
    assert len(tested) == pytest.approx(180, abs=2)
    assert made.cohort.y[tested].mean() == pytest.approx(made.cohort.y.mean(), abs=0.01)
    assert not set(tested) & set(made.splits.final.outer.train)


def test_a_temporal_split_trains_on_the_past():
    table = cohort(400).assign(year=2015 + np.arange(400) % 5)
    fit = plan(table, splitter="temporal", time="year").splits.outer[0].outer
    assert set(table.year[fit.scored]) == {2019} and table.year[fit.train].max() == 2018


def test_given_folds_keep_their_numbers_and_may_not_split_a_patient():
    table = cohort().assign(fold=np.arange(200) % 4 + 1)
    made = plan(table.drop(columns="patient"), folds_from="fold")
    assert [(s.fold, *set(table.fold[s.outer.scored])) for s in made.splits.outer] == [
        (k, k) for k in (1, 2, 3, 4)
    ]
    with pytest.raises(InputError, match="one patient"):
        plan(table, folds_from="fold", group="patient")


@pytest.mark.parametrize("labels", [("Train", "test"), (-1, 0), ("derivation", "validation")])
def test_a_column_that_marks_training_rows_is_a_holdout(labels):
    table = cohort().drop(columns="patient").assign(part=np.repeat(labels, [150, 50]))
    (split,) = plan(table, folds_from="part").splits.outer
    assert list(split.outer.scored) == list(range(150, 200))


def test_quick_searches_a_space_that_the_user_states():
    layers = {"mlp": {"hidden_layer_sizes": [[8, 4], [16]]}}
    assert plan(preset="quick", models="mlp", spaces=layers).search.trials == 20
    assert plan(preset="quick", spaces={"xgboost": {"max_depth": 2}}).search.trials == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"spaces": {"lightgbm": {"num_iterations": 500}}}, "no parameter .* n_estimators"),
        ({"spaces": {"svm": {"C": {"from": 1}}}}, "^spaces.svm.C must be a value[^\n]*$"),
        ({"folds": 60}, r"Too few events for the folds: \d+ patients .* 60 folds"),
        ({"trails": 3}, "no setting called 'trails'. Did you mean 'trials'"),
        ({"models": "xgbost"}, "Did you mean 'xgboost'"),
        ({"threshold": "sensitivity:98"}, "such as sensitivity:0.98"),
        ({"trials": 0}, "trials cannot be 0"),
        ({"splitter": "temporal"}, "--time"),
        ({"splitter": "holdout", "repeats": 3}, "cannot be repeated"),
        ({"models": "knn", "imbalance": "scale_pos_weight"}, "No pipeline can run"),
        ({"spaces": {"svm": {"C": {"low": 5.0, "high": 1.0}}}}, "spaces.svm.C"),
        ({"feature_sets": {"labs": ["crpp"]}}, "Did you mean 'crp'"),
    ],
)
def test_bad_settings_name_the_cause(given, message):
    with pytest.raises(InputError, match=message):
        plan(**given)


def test_toml_flags_and_python_give_one_experiment(tmp_path):
    cohort().to_csv(tmp_path / "cohort.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'data = "cohort.csv"\noutcome = "severe"\nmodels = ["logistic", "svm"]\ntrials = 9\n'
    )
    flags = ["--outcome", "severe", "--models", "logistic,svm"]
    by_file = cli("check", tmp_path / "study.toml", "--trials", 3, "--json")
    by_flags = cli("check", tmp_path / "cohort.csv", *flags, "--trials", 3, "--json")
    assert json.loads(by_file.stdout) == json.loads(by_flags.stdout)
    assert json.loads(by_file.stdout)["plan"]["trials"] == 3
    experiment = Experiment(
        data=str(tmp_path / "cohort.csv"), outcome="severe", models="logistic,svm", trials=9
    )
    assert (
        penux_bench.check(experiment).experiment
        == penux_bench.check(tmp_path / "study.toml").experiment
    )


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_only_the_permitted_cores_are_used():
    core = min(os.sched_getaffinity(0))
    done = cli("check", "post-ercp", preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert "with 1 worker." in done.stdout


def loaded_by(code):
    listing = subprocess.check_output(
        [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"], text=True
    )
    return set(listing.splitlines()[-1].split())


def test_help_and_planning_import_no_heavy_library():
    assert not {"numpy", "pandas", "pydantic"} & loaded_by(
        "from penux_bench.cli import main; main(['--help'], standalone_mode=False)"
    )
    assert not {"sklearn", "xgboost", "catboost", "shap", "torch", "scipy.stats"} & loaded_by(
        "import penux_bench; penux_bench.check('post-ercp')"
    )
