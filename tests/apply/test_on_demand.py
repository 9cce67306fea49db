"""Which model a run locks, and locking any other of its pipelines later."""

import json
import pickle
import shutil

import numpy as np
import pytest

import penux_bench
from penux_bench import InputError
from penux_bench.results.inline import run_inline
from penux_bench.results.recipe import RESERVE
from penux_bench.stats.auc import auc
from support import cohort, contents

SETTINGS = {
    "outcome": "severe",
    "group": "patient",
    "models": "decision_tree,naive_bayes",
    "imbalance": "smote",
    "selectors": "none,univariate",
    "imputer": "median,iterative,complete_cases",
    "max_predictors": 4,
    "trials": 2,
    "folds": 4,
    "explain": False,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    table = cohort(240).assign(crp=lambda t: t.crp.mask(t.index % 9 == 0))
    return penux_bench.run(table, out=tmp_path_factory.mktemp("run"), **SETTINGS), table


def reserved(run):
    return list(json.loads((run.path / RESERVE).read_text())["pipelines"])


def test_a_pipeline_locked_on_demand_is_the_one_that_the_run_would_have_locked(run, tmp_path):
    run, table = run
    before, new = contents(run.path), cohort(40, 5).drop(columns="severe")
    for imputer in ("iterative", "complete_cases"):
        name = next(n for n in reserved(run) if n.startswith("decision") and n.endswith(imputer))
        # The reference is always locked, and naming another reuses the stored fits.
        shutil.copytree(run.path, tmp_path / imputer)
        other = penux_bench.run(table, reference=name, out=tmp_path / imputer, **SETTINGS)
        assert name not in reserved(other)
        late, early = (penux_bench.load(each, name) for each in (run, other))
        assert late.threshold_ == early.threshold_
        np.testing.assert_array_equal(late.predict_proba(new), early.predict_proba(new))
    assert contents(run.path) == before


def test_validate_adds_only_the_pipeline_that_is_named(run, tmp_path):
    run, _ = run
    names, new = reserved(run), cohort(150, 7).assign(patient=lambda t: "N" + t.patient)
    checked = penux_bench.validate(run, new, pipeline=names[-1], out=tmp_path)
    assert set(checked.leaderboard.pipeline) & set(names) == {names[-1]}
    # Members with other imputers are scored side by side here.
    for name, rows in checked.predictions.groupby("pipeline"):
        alone = penux_bench.predict(run, new, pipeline=name, contributions=0).risk
        np.testing.assert_allclose(rows.risk, alone[rows.row], rtol=1e-9)


def test_a_model_locked_on_demand_can_be_pickled_and_outlive_its_run(run, tmp_path):
    copy = shutil.copytree(run[0].path, tmp_path / "run")
    model, new = penux_bench.load(copy, reserved(run[0])[0]), cohort(30, 3).dropna()
    expected, packed = model.predict_proba(new), pickle.dumps(model)
    shutil.rmtree(copy)
    np.testing.assert_array_equal(pickle.loads(packed).predict_proba(new), expected)


def test_a_name_that_cannot_be_locked_gets_the_reason(run, tmp_path):
    copy, name = shutil.copytree(run[0].path, tmp_path / "run"), reserved(run[0])[0]
    with pytest.raises(InputError, match=r"No pipeline that finished .* Did you mean"):
        penux_bench.load(copy, f"{name}x")
    (copy / RESERVE).write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        penux_bench.load(copy, name)
    (copy / RESERVE).unlink()
    with pytest.raises(InputError, match="earlier versions did not store"):
        penux_bench.load(copy, name)


def test_the_locked_auto_is_what_an_outer_fold_chooses_from_the_same_inner_folds():
    table = cohort(250).drop(columns="patient").assign(fold=np.arange(250) % 5)
    settings = {"outcome": "severe", "folds_from": "fold", "trials": 4, "explain": False}
    settings |= {"models": "logistic,knn,svm", "imbalance": "none"}
    # The other four folds are the inner folds of the first, and of a run without its rows.
    whole, without = (penux_bench.check(t, **settings) for t in (table, table[table.fold != 0]))
    (outer, as_fold), (final, as_locked) = run_inline(whole), run_inline(without)
    fold, locked = as_fold.decisions[0]["auto"], as_locked.locked["auto"]
    assert list(fold.members) == list(locked.members)
    assert fold.threshold == pytest.approx(locked.threshold)
    for name, kept in final.locked.items():
        assert kept.params == outer.evaluations[name][0].params


def test_the_locked_auto_owes_nothing_to_outer_auc():
    table = cohort(250).drop(columns="patient")
    table["part"] = np.where(table.index < 170, "train", "test")
    settings = {"outcome": "severe", "folds_from": "part", "trials": 2, "explain": False}
    settings |= {"models": "logistic,decision_tree", "imbalance": "none"}
    # With the test rows' outcomes turned over, the outer AUCs rank the pipelines the other way.
    turned = table.assign(severe=table.severe.where(table.part == "train", 1 - table.severe))
    found = [run_inline(penux_bench.check(each, **settings)) for each in (table, turned)]
    leaders = [
        predicted[predicted.pipeline.isin(list(fitted.final))]
        .groupby("pipeline")
        .apply(lambda rows: auc(rows.outcome.to_numpy(), rows.risk.to_numpy()))
        .idxmax()
        for fitted, combined in found
        for predicted in [combined.predictions]
    ]
    assert leaders[0] != leaders[1]
    (one, first), (other, second) = found
    assert list(first.locked["auto"].members) == list(second.locked["auto"].members)
    assert first.locked["auto"].threshold == second.locked["auto"].threshold
    assert [k.params for k in one.locked.values()] == [k.params for k in other.locked.values()]
