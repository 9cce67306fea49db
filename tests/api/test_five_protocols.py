"""Each protocol runs, and writes what its study reported."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import penux_bench
from penux_bench.apply.locked.models import Locked
from penux_bench.cli.group import main
from penux_bench.errors import InputError
from penux_bench.plugin_api.registry import discover
from penux_bench.results.description.subtypes import subtype_errors
from penux_plugins.datasets.pancreatitis import simulate

ROOT = Path(__file__).parents[2]
GUILIN = ROOT.parent / "shared/cohorts/guilin/multiml.csv"
EXPECTED = {
    "penux-sap": (1, {"gain", "target_sensitivity"}),
    "pseudocyst": (9, {"validation", "selector_lasso_path", "correlations", "excluded"}),
    "necrosis": (5, {"learning_curve", "predictor_curve", "risk_ratios", "odds_ratios"}),
    "cyst-radiomics": (10, {"validation", "selector_lasso_resamples", "subtypes"}),
    "post-ercp": (2, {"validation", "confusion", "classes", "shap_importance"}),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_it_runs_on_a_small_simulated_cohort(name, protocol_run):
    run, (pipelines, tables) = protocol_run(name), EXPECTED[name]
    board = run.leaderboard[run.leaderboard["kind"] == "model"]
    assert list(board["status"]) == ["ok"] * pipelines
    assert board["auc"].max() > 0.7
    assert tables <= set(run.tables)
    assert "problems" not in run.tables


def test_model_weights_and_equations_are_those_of_the_locked_model(protocol_run):
    run = protocol_run("penux-sap")
    weights = json.loads((run.path / "model-weights.json").read_text("utf-8"))
    prevalence, features = weights["development_prevalence"], weights["features"]
    assert (weights["total_records"], weights["trees"]) == (400, 350)
    assert weights["scale_pos_weight"] == pytest.approx((1 - prevalence) / prevalence)
    assert set(features[0]) == {"feature", "gain", "gain_weight", "split_count"}
    assert [f["gain"] for f in features] == sorted((f["gain"] for f in features), reverse=True)
    assert "late" not in {f["feature"] for f in features}
    booster = Locked(run.path).fitted(weights["pipeline"]).estimator.get_booster()
    assert sum(f["split_count"] for f in features) == sum(booster.get_score().values())
    rows = run.predictions[run.predictions["pipeline"] == weights["pipeline"]]
    p, pad = rows["raw_risk"], weights["smoothing"]
    score = weights["calibration_slope"] * np.log((p + pad) / (1 - p + pad))
    assert list(expit(score + weights["calibration_intercept"])) == pytest.approx(
        list(rows["risk"])
    )
    assert list(rows["threshold"]) == pytest.approx([weights["threshold"]] * len(rows))


def test_penux_sap_inherits_no_setting_that_it_does_not_state(protocol_run):
    run = protocol_run("penux-sap")
    used = json.loads(run.tables["hyperparameters"]["params"].iloc[0])
    assert used == run.manifest["settings"]["spaces"]["xgboost"]


def test_a_common_subtype_keeps_its_name_when_a_rare_one_joins_it():
    subtype = pd.Series(["serous"] * 30 + ["IPMN"] * 20 + ["very rare"] * 2)
    rows = {"row": subtype.index, "pipeline": "auto", "risk": 0.2, "threshold": 0.5, "outcome": 0}
    found = subtype_errors(pd.DataFrame(rows), subtype, subtype.index.to_series()).set_index(
        "subtype"
    )["n"]
    assert found.to_dict() == {"IPMN + (smaller groups)": 22, "serous": 30}


def test_errors_by_subtype_add_up_to_the_confusion_matrix(protocol_run):
    tables = protocol_run("cyst-radiomics").tables
    totals = tables["subtypes"].groupby("pipeline")[["missed", "false_alerts"]].sum()
    confusion = tables["confusion"].set_index("pipeline").loc[totals.index, ["fn", "fp"]]
    assert totals.to_numpy() == pytest.approx(confusion.to_numpy())


def test_no_penalty_survives_the_manifest(protocol_run):
    text = (protocol_run("pseudocyst").path / "manifest.json").read_text("utf-8")
    strict = json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))
    assert float(strict["settings"]["spaces"]["logistic"]["C"]) == np.inf


@pytest.mark.skipif(not GUILIN.exists(), reason="needs the Guilin cohort")
def test_penux_sap_on_guilin_ranks_the_published_labs_near_the_top(tables_of):
    file = ROOT / "benchmarks/protocols/penux-sap.toml"
    tables, _ = tables_of(file, data=GUILIN, models="xgboost", imbalance="scale_pos_weight")
    assert {"Ca", "α-HBDH", "CRP"} <= set(tables["gain"]["feature"][:6])
    assert penux_bench.check(file, data=GUILIN).cohort.audit["group"] == "Patient"
    assert tables["leaderboard"]["sensitivity"].iloc[0] > 0.9


@pytest.mark.parametrize("name", EXPECTED)
def test_init_writes_a_valid_experiment_and_overwrites_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, invoke = tmp_path / f"{name}.toml", CliRunner().invoke
    assert name in invoke(main, ["init"]).output
    assert invoke(main, ["init", name]).exit_code == 0
    assert penux_bench.Experiment(**tomllib.loads(file.read_text("utf-8"))).models
    file.write_text("mine")
    assert invoke(main, ["init", name]).exit_code == 2
    assert file.read_text() == "mine"


def test_a_protocol_with_no_cohort_asks_for_one_and_takes_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke = CliRunner().invoke
    assert "you must pass --data" in invoke(main, ["init", "penux-sap"]).output
    alone = invoke(main, ["check", "penux-sap.toml"])
    assert (alone.exit_code, "Give one with --data" in alone.output) == (2, True)
    simulate(200).rename(columns={"event": "severe"}).to_csv("mine.csv", index=False)
    own = ["--data", "mine.csv", "--outcome", "severe", "--positive", "1"]
    assert "'severe' = 1, in 25 of 200" in invoke(main, ["check", "penux-sap.toml", *own]).output


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("benchmarks/protocols/*.toml")), ids=lambda f: f.stem
)
def test_a_protocol_in_a_clone_names_a_dataset_or_asks_for_a_cohort(file):
    if "data" in (settings := tomllib.loads(file.read_text("utf-8"))):
        assert discover().get(penux_bench.Dataset, settings["data"]).name == settings["data"]
    else:
        with pytest.raises(InputError, match="Give one with --data"):
            penux_bench.check(file)


def test_init_suggests_the_nearest_name():
    result = CliRunner().invoke(main, ["init", "necrosys"])
    assert (result.exit_code, "Did you mean 'necrosis'" in result.output) == (2, True)


def test_another_outcome_does_not_inherit_the_files_event_value():
    file, table = ROOT / "benchmarks/protocols/penux-sap.toml", simulate(200)
    audit = penux_bench.check(file, data=table, outcome="event", drop=["death"]).cohort.audit
    assert (audit["event"], audit["events"]) == ("1", 25)
