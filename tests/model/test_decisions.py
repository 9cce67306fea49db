"""Threshold rules, calibrators and blenders: the built-in ones, and a stranger's."""

import json
import pickle
from dataclasses import replace

import cloudpickle
import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

import penux_bench
from penux_bench import Blender, Calibrator, InputError, Metric, ThresholdRule
from penux_bench.execute.stages import Stages
from penux_bench.execute.task import Worker
from penux_bench.results.decision_facts import decision_facts
from penux_bench.results.predictions import combine
from penux_bench.testing import BrokenContract, check_plugin
from penux_plugins.decisions import register_blenders, register_calibrators, register_thresholds
from support import cohort, predictions

SMALL = {"outcome": "severe", "group": "patient", "models": "logistic,naive_bayes,linear_svm"}
SMALL |= {"imbalance": "none", "trials": 1, "folds": 2, "inner_folds": 2, "explain": False}


def fit_steps(y, score):
    steps = IsotonicRegression(y_min=0.01, y_max=0.99).fit(score, y)
    return {"scores": steps.X_thresholds_, "risks": steps.y_thresholds_}


STEPS = Calibrator("steps", fit_steps, lambda at, x: np.interp(x, at["scores"], at["risks"]))
TOP = ThresholdRule(
    "Top", lambda y, risk, share: np.quantile(risk, 1 - share), accepts=lambda share: 0 < share < 1
)
EQUAL = Blender("equal", lambda y, risks, usual: np.ones(len(risks)), scale="log-odds")
STRANGERS = {"calibrator": STEPS, "blender": EQUAL, "threshold": "Top:0.2", "plugins": [TOP]}


@pytest.fixture(scope="module")
def decided():
    """Runs that share their stored fits, as those of one folder do, with the stages fitted anew."""
    stored = {}

    def run(**settings):
        plan, fresh = penux_bench.check(cohort(), **SMALL | settings), set()
        worker = Worker(plan.job)

        def perform(tasks):
            for task in (task for task in tasks if task.key not in stored):
                stored[task.key] = worker.perform(task)
                fresh.add(task.function.__name__)
            return [stored[task.key] for task in tasks]

        fitted = Stages(plan, perform).run()
        return combine(plan, fitted), fresh

    return run


def risks(table, fold=0):
    return table[table.fold == fold].pivot(index="row", columns="pipeline", values="risk")


def test_the_ensemble_is_the_recalibrated_mean_that_its_shares_state(decided):
    combined, _ = decided(blender="votes")
    for fold, decisions in enumerate(combined.decisions):
        blend, given = decisions["ensemble"], risks(combined.predictions, fold)
        # A vote for each of the three models, and three more.
        votes = 6 * np.array(blend.shares)
        np.testing.assert_allclose(votes, votes.round())
        assert (len(votes), votes.round().sum()) == (3, 6)
        mean = given[list(blend.members)].to_numpy() @ blend.shares
        np.testing.assert_allclose(given["ensemble"], blend.blend(mean))


def test_the_added_votes_go_to_the_model_that_helps():
    y = np.arange(400) % 2
    noise = np.random.default_rng(0).uniform(0.3, 0.7, (5, 400))
    votes = register_blenders()[1].share(y, np.vstack([noise, 0.1 + 0.8 * y]), None)
    assert list(votes) == [1, 1, 1, 1, 0, 3]


def test_without_calibration_probabilities_are_kept_and_scores_still_become_risks(decided):
    table = decided(calibrate=False)[0].predictions
    own = table[table.pipeline == "logistic+none"]
    assert (own.risk == own.raw_risk).all()
    svm = table[table.pipeline == "linear_svm+none"]
    assert svm.risk.mean() == pytest.approx(svm.outcome.mean(), abs=0.06)
    assert not np.allclose(decided()[0].predictions.loc[own.index, "risk"], own.risk)


def test_a_strangers_rule_and_blender_decide(decided):
    combined, _ = decided(blender=EQUAL, threshold="top:0.2", plugins=[TOP], calibrate=False)
    inner, outer = risks(combined.inner_predictions), risks(combined.predictions)
    for name, decision in combined.decisions[0].items():
        assert decision.threshold == pytest.approx(inner[name].quantile(0.8))
    members = outer.drop(columns=["auto", "ensemble"]).clip(1e-6, 1 - 1e-6)
    np.testing.assert_allclose(outer["ensemble"], expit(logit(members).mean(axis=1)))


def test_a_rule_can_take_several_values(decided):
    rule = ThresholdRule("costs", lambda y, risk, alarm, miss=9: alarm / (alarm + miss))
    for written, cut in (("costs:1", 0.1), (" Costs:1:4", 0.2)):
        assert set(decided(threshold=written, plugins=[rule])[0].predictions.threshold) == {cut}


def test_fits_are_reused_unless_tuning_depends_on_the_change(decided):
    decided()
    assert decided(**STRANGERS, rank_by="brier")[1] == set()
    assert "evaluate" in decided(tune_by="brier")[1]
    assert decided(tune_by="brier", threshold=0.3, blender=EQUAL)[1] == set()
    assert "evaluate" in decided(tune_by="brier", calibrator=STEPS)[1]
    decided(tune_by="f1")
    assert "evaluate" in decided(tune_by="f1", threshold=0.3)[1]
    for sign in (1, -1):
        own = Metric("own", lambda y, risk, alert, sign=sign: sign * risk.std())
        assert "evaluate" in decided(tune_by=own)[1]


def calibrator(apply, fit=lambda y, score: {}):
    return Calibrator("bad", fit, lambda fitted, score: apply(score))


BAD = [
    ("threshold", ThresholdRule("bad", lambda y, risk: np.nan), "NaN"),
    ("threshold", ThresholdRule("bad", lambda y, risk: 20), "outside 0 to 1"),
    ("threshold", ThresholdRule("bad", lambda y, risk: risk), "shape"),
    ("threshold", ThresholdRule("bad", lambda y, risk: 1 / 0), "ZeroDivisionError"),
    ("calibrator", calibrator(lambda score: score), "outside 0 to 1"),
    ("calibrator", calibrator(np.sqrt), "NaN"),
    ("calibrator", calibrator(lambda score: 0.5), "shape"),
    ("calibrator", calibrator(expit, lambda y, score: {"model": object()}), "JSON"),
    ("calibrator", calibrator(expit, lambda y, score: {"slope": np.nan}), "JSON"),
    ("blender", Blender("bad", lambda y, risks, usual: np.arange(len(risks)) - 0.5), "0 or more"),
    ("blender", Blender("bad", lambda y, risks, usual: np.zeros(len(risks))), "not all 0"),
    ("blender", Blender("bad", lambda y, risks, usual: risks[0]), "shape"),
]


@pytest.mark.parametrize(("setting", "plugin", "why"), BAD)
def test_a_bad_answer_stops_the_run_and_fails_the_kit(decided, setting, plugin, why):
    with pytest.raises(InputError, match=f"'bad' failed.*{why}"):
        decided(**{setting: plugin})
    with pytest.raises(BrokenContract, match=why):
        check_plugin(plugin)


@pytest.mark.parametrize(
    ("plugin", "why"),
    [
        (ThresholdRule("bad", lambda y, risk: np.random.default_rng().random()), "deterministic"),
        (ThresholdRule("bad", lambda y, risk: risk.mean(), learned=False), "follows the data"),
        (calibrator(lambda score: expit(-score)), "higher risk"),
        (calibrator(lambda score: expit(score - score.mean())), "other rows"),
        (replace(STEPS, line=lambda fitted: (1, 0)), "slope and intercept"),
        (replace(EQUAL, scale="odds"), "scale"),
    ],
)
def test_the_kit_finds_a_broken_promise(plugin, why):
    with pytest.raises(BrokenContract, match=why):
        check_plugin(plugin)


def test_the_kit_passes_sound_plugins():
    built_in = [*register_thresholds(), *register_calibrators(), *register_blenders()]
    for plugin in (*built_in, STEPS, TOP, EQUAL):
        check_plugin(plugin)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": "yuden"}, "Did you mean 'youden'"),
        ({"threshold": "youden:0.5"}, "use youden"),
        ({"threshold": "sensitivity"}, "such as sensitivity:0.98"),
        ({"threshold": "top:2", "plugins": [TOP]}, "use Top:SHARE"),
        ({"threshold": "sensitivity:0.9:80"}, "such as sensitivity:0.9:0.8"),
        ({"threshold": 20}, "such as 0.2"),
        ({"calibrator": "platt"}, "Registered: logistic"),
        ({"blender": "vote"}, "Did you mean 'votes'"),
        ({"rank_by": "briar"}, "Did you mean 'brier'"),
        ({"tune_by": "AUC"}, "Did you mean 'auc'"),
    ],
)
def test_a_wrong_name_or_value_is_refused_before_any_fit(settings, message):
    with pytest.raises(InputError, match=message):
        penux_bench.check(cohort(), **SMALL | settings)


def test_the_facts_say_what_decided():
    def facts(**settings):
        return json.loads(
            json.dumps(decision_facts(penux_bench.check(cohort(), **SMALL | settings)))
        )

    assert facts(threshold=0.2)["threshold"]["fixed"]
    assured = facts(threshold="sensitivity:0.9:0.8")["threshold"]
    assert (assured["target_sensitivity"], assured["assurance"]) == (0.9, 0.8)
    found = facts(**STRANGERS, rank_by="brier")
    assert (found["threshold"]["fixed"], found["calibrator"]["linear"]) == (False, False)
    assert found["rank_by"] == {"name": "brier", "label": "Brier score", "ideal": 0}


@pytest.fixture(scope="module")
def strangers_run(tmp_path_factory):
    settings = SMALL | STRANGERS | {"explain": True, "scores": "noise"}
    return penux_bench.run(cohort(), **settings, jobs=1, out=tmp_path_factory.mktemp("run"))


def test_a_locked_model_keeps_its_calibrator_and_blend(strangers_run, decided):
    locked = decided(**STRANGERS, scores="noise")[0].locked
    for name in ("linear_svm+none", "logistic+none", "ensemble"):
        found = penux_bench.predict(strangers_run, cohort()[:20], pipeline=name, plugins=[STEPS])
        assert found.threshold.iloc[0] == pytest.approx(locked[name].threshold)
        assert found.risk.between(0.01, 0.99).all()
    assert predictions(strangers_run.path).risk.between(0.01, 0.99).all()
    recipe = json.loads((strangers_run.path / "private/locked/recipe.json").read_bytes())
    stored = recipe["decisions"]["ensemble"]["blend"]["calibrator"]
    assert (stored["name"], stored["values"]) == (
        "steps",
        locked["ensemble"].blend.calibrator.values,
    )
    model = penux_bench.load(strangers_run, pipeline="ensemble", plugins=[STEPS])
    copy = pickle.loads(cloudpickle.dumps(model))
    np.testing.assert_allclose(copy.predict_proba(cohort()[:20])[:, 1], found.risk)


def test_a_missing_or_changed_calibrator_gives_no_risk(strangers_run):
    with pytest.raises(InputError, match=r"need their calibrator.*'steps'"):
        penux_bench.predict(strangers_run, cohort()[:5])
    changed = replace(STEPS, apply=lambda fitted, score: expit(score))
    with pytest.raises(InputError, match="no longer gives the risks"):
        penux_bench.predict(strangers_run, cohort()[:5], plugins=[changed])
