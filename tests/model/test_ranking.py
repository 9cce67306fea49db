"""`rank_by` orders the leaderboard, and chooses `auto` and the locked models."""

from dataclasses import replace

import numpy as np
import pytest

import penux_bench
from penux_bench import InputError, Metric, auc
from penux_bench.results.inline import run_inline
from penux_bench.results.predictions import combine
from support import cohort

SMALL = {"outcome": "severe", "group": "patient", "models": "logistic,naive_bayes"}
SMALL |= {"imbalance": "none,scale_pos_weight", "trials": 1, "folds": 3, "inner_folds": 2}
SMALL |= {"feature_sets": {"good": ["crp", "calcium"], "poor": ["noise"]}, "explain": False}
COIN = Metric("coin", lambda y, risk, alert: auc(y, risk), ideal=0.5, reads="ranks")
ALERTS = Metric("alerts", lambda y, risk, alert: alert.mean())


def merits(metric, table):
    """By pipeline."""
    own = table[~table.pipeline.isin(["auto", "ensemble"])].groupby("pipeline", observed=True)
    values = own.apply(lambda p: metric.score(p.outcome.values, p.risk.values, p.alert.values))
    return values if metric.ideal is None else -(values - metric.ideal).abs()


@pytest.mark.parametrize("rank_by", ["brier", "ppv", COIN, ALERTS])
def test_auto_is_best_on_inner_rows(rank_by):
    plan = penux_bench.check(cohort(), **SMALL, rank_by=rank_by)
    metric, (_, combined) = plan.registry.get(Metric, plan.experiment.rank_by), run_inline(plan)
    for fold, decisions in enumerate(combined.decisions):
        inner = combined.inner_predictions[combined.inner_predictions.fold == fold]
        cuts = [decisions[name].threshold for name in inner.pipeline]
        found = merits(metric, inner.assign(alert=inner.risk >= cuts))
        assert found[next(iter(decisions["auto"].members))] == pytest.approx(found.max())


def test_test_rows_inform_neither_auto_nor_a_holdouts_locked_model():
    plan = penux_bench.check(cohort(), **SMALL | {"splitter": "holdout", "rank_by": "brier"})
    y, tested = plan.cohort.y.copy(), plan.splits.outer[0].outer.scored
    y[tested] = 1 - y[tested]
    flipped = replace(plan, cohort=replace(plan.cohort, y=y))
    (fitted, first), (other, second) = run_inline(plan), run_inline(flipped)
    assert fitted.standings == other.standings
    assert (first.decisions, first.locked) == (second.decisions, second.locked)
    assert combine(plan, fitted).predictions.risk.equals(second.predictions.risk)


def test_a_metric_that_ranks_nothing_stops_the_run():
    plan = penux_bench.check(cohort(), **SMALL, rank_by=Metric("never", lambda *_: np.nan))
    with pytest.raises(InputError, match="rank_by cannot be 'never'"):
        run_inline(plan)


def test_the_run_its_holdouts_and_a_validation_rank_by_the_metric(tmp_path):
    table = cohort(400).drop(columns="patient").assign(year=np.arange(400))
    settings = SMALL | {"group": None, "models": "logistic", "imbalance": "none", "rank_by": COIN}
    settings |= {"holdouts": {"later": {"column": "year", "fraction": 0.3}}}
    run = penux_bench.run(table, **settings, jobs=1, out=tmp_path / "run")
    new = cohort(seed=1).drop(columns="patient")
    validation = penux_bench.validate(run, new, plugins=[COIN], out=tmp_path / "new")
    later = run.tables["validation"].query("cohort == 'later'")
    for board in (run.leaderboard, later, validation.leaderboard):
        assert (board["coin"] - 0.5).abs().is_monotonic_increasing
        assert board["auc"].iloc[0] < board["auc"].max() - 0.1
    assert run.leaderboard["pipeline"].iloc[0] == "logistic+none@poor"
