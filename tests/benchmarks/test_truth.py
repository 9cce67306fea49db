from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import penux_bench
from cohorts import for_peers, simulated
from truth_draws import draw
from truth_ours import Ours, claims_and_risks
from truth_records import records, true_auc
from truth_report import report
from truth_store import kept
from truth_summary import Z, judged, mean, percent


def dataset(table, rows=100, **settings):
    roles = {"outcome": "y", "positive": "1", **settings}
    return penux_bench.Dataset("made", lambda: table, settings=roles, development_rows=rows)


@pytest.mark.parametrize("number", range(5))
def test_a_draw_and_its_leftover_share_no_patient(number):
    table = simulated(600, 8, seed=0).assign(who=np.random.default_rng(0).integers(250, size=600))
    drawn = draw(dataset(table, group="who"), number)
    assert not set(drawn.development.who) & set(drawn.leftover.who)
    assert sorted([*drawn.development.index, *drawn.leftover.index]) == list(range(600))
    assert 90 < len(drawn.development) <= 100


def test_a_peer_gets_codes_as_categories_and_no_other_outcome():
    table = pd.DataFrame({"died": ["no", "yes"], "ward": [3, np.nan], "later": 1, "who": [7, 8]})
    roles = {"categorical": ["ward"], "other_outcomes": ["later"], "group": "who"}
    given = for_peers(dataset(table, outcome="died", positive="yes", **roles), table)
    assert list(given) == ["ward", "Patient", "y"]
    assert list(given.y) == [0, 1]
    assert isinstance(given.ward[0], str) and pd.isna(given.ward[1])


@dataclass
class Counting:
    depends_on: object
    fitted: list = field(default_factory=list)

    def __call__(self, drawn):
        self.fitted.append(drawn.number)
        return {"rows": drawn.development.index.tolist()}


def test_a_result_is_reused_only_while_all_that_it_depends_on_is_the_same(tmp_path):
    table, method = simulated(300, 8, seed=0), Counting("first")
    cohort = dataset(table)
    assert kept(tmp_path, draw(cohort, 0), method, fit=False) is None
    first = kept(tmp_path, draw(cohort, 0), method)
    assert kept(tmp_path, draw(cohort, 0), method) == first
    assert method.fitted == [0]

    edited = table.copy()
    edited.loc[draw(cohort, 0).leftover.index[0], "lab_0"] = 99
    others = dataset(edited), dataset(table, categorical=["lab_0"])
    for drawn in (draw(cohort, 1), draw(cohort, 0, seed=1), *(draw(one, 0) for one in others)):
        assert kept(tmp_path, drawn, method, fit=False) is None
    assert kept(tmp_path, draw(cohort, 0), replace(method, depends_on="new"), fit=False) is None
    assert Ours(None, ("--preset", "quick")).depends_on != Ours(None, ()).depends_on


def test_an_undefined_interval_is_a_miss_and_an_undefined_truth_is_not_counted():
    truth = [0.75, 0.69, 0.5, 0.95, 0.75, np.nan]
    table = pd.DataFrame({"truth": truth, "value": 0.75, "low": 0.7, "high": 0.8, "error": 0.03})
    table.loc[4, ["value", "low", "high"]] = np.nan
    found = judged(table)
    assert list(found.held) == [True, False, False, False, False]
    assert list(found.allowed) == [True, True, False, False, False]
    assert list(found.flattered) == [False, False, True, False, False]


def test_an_exact_interval_scores_95_once_the_leftover_is_allowed_for():
    value, truth = np.random.default_rng(0).normal(scale=[1, 0.7], size=(20_000, 2)).T
    claims = {"value": value, "low": value - Z, "high": value + Z}
    found = judged(pd.DataFrame(claims | {"truth": truth, "error": 0.7}))
    assert found.held.mean() == pytest.approx(0.89, abs=0.01)
    assert found.allowed.mean() == pytest.approx(0.95, abs=0.005)


def test_the_true_auc_has_the_standard_error_of_repeated_samples():
    rng, event = np.random.default_rng(0), np.arange(300) < 60
    risks = (rng.normal(size=(400, 300)) + event).round(1)
    found = [true_auc(event, risk) for risk in risks]
    assert found[0].value == pytest.approx(roc_auc_score(event, risks[0]))
    stated = np.mean([each.standard_error(np.arange(300)) for each in found])
    assert stated == pytest.approx(np.std([each.value for each in found]), rel=0.1)


def test_more_draws_of_the_same_cohorts_do_not_hide_that_cohorts_differ():
    def estimates(draws):
        table = pd.DataFrame({"cohort": np.repeat(range(6), draws), "draw": [*range(draws)] * 6})
        return [*mean(table, table.cohort * 0.01), *percent(table, table.cohort < 4)]

    assert estimates(50) == pytest.approx(estimates(2))
    assert estimates(50)[4] < 30


def test_a_run_is_scored_on_the_leftover_at_its_own_threshold(tmp_path, capsys):
    drawn = draw(dataset(simulated(1500, 8, seed=0), rows=300), 0)
    small = {"models": "logistic,naive_bayes", "imbalance": "none", "trials": 1, "folds": 3}
    run = penux_bench.run(drawn.development, "y", explain=False, jobs=1, out=tmp_path, **small)
    ours = claims_and_risks(run, drawn.leftover, ()) | {"cpu_seconds": 1}
    worse = {"risks": drawn.leftover.lab_7.tolist()}
    models, intervals = (pd.DataFrame(found) for found in records(drawn, ours, worse))

    own = intervals.query("model == 'ensemble'").set_index("metric")
    model, y = penux_bench.load(run, "ensemble"), drawn.leftover.y
    auc = roc_auc_score(y, model.predict_proba(drawn.leftover)[:, 1])
    assert own.truth["auc"] == pytest.approx(auc)
    assert own.truth["difference"] == pytest.approx(auc - models.auc[0])
    assert own.truth["sensitivity"] == pytest.approx(model.predict(drawn.leftover)[y == 1].mean())
    assert own.low["ppv"] == run.leaderboard.set_index("pipeline").ppv_low["ensemble"]

    report(models.assign(preset="small"), intervals.assign(preset="small"))
    printed = capsys.readouterr().out
    assert printed.count("| 1 of 1 |") == len(models)
