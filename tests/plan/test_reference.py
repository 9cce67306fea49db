"""What `--reference` may name, and a run whose reference is a clinical score."""

import numpy as np
import pytest

import penux_bench
from penux_bench import InputError
from support import cohort

SETTINGS = {"outcome": "severe", "models": "logistic,naive_bayes", "imbalance": "smote,none"}


def scored(rows=200, seed=0):
    table = cohort(rows, seed).drop(columns="patient")
    noise = np.random.default_rng(seed).normal(size=rows)
    return table.assign(**{"Apache II": (12 + 3 * (table.crp + noise)).round()})


def plan(table=None, **given):
    return penux_bench.check(scored() if table is None else table, **SETTINGS | given)


@pytest.mark.parametrize(
    ("given", "row"),
    [
        ({}, "logistic+none"),
        ({"reference": "naive_bayes"}, "naive_bayes+none"),
        ({"reference": "naive_bayes+smote"}, "naive_bayes+smote"),
        ({"reference": "naive_bayes", "imbalance": "smote"}, "naive_bayes+smote"),
        ({"reference": "logistic", "selectors": "lasso,none"}, "logistic+none"),
        ({"reference": "logistic", "imputer": "knn,median"}, "logistic+none"),
        ({"reference": "score:Apache II", "scores": "Apache II"}, "score:Apache II"),
        ({"reference": "Apache II", "scores": "apache*"}, "score:Apache II"),
        ({"reference": "apache_ii"}, "score:Apache II"),
    ],
)
def test_a_reference_is_a_pipeline_a_model_or_a_score(given, row):
    made = plan(**given)
    assert made.reference == row
    is_score = row.startswith("score:")
    assert list(made.cohort.scores) == ["Apache II"] * is_score
    assert ("Apache II" in [column.name for column in made.cohort.columns]) != is_score


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"reference": "logistc"}, "Did you mean 'logistic'"),
        ({"reference": "xgboost"}, "must be in --models"),
        ({"reference": "logistic+smot"}, r"Did you mean 'logistic\+smote'"),
        ({"reference": "logistic", "imbalance": "smote,scale_pos_weight"}, "Give one of"),
        ({"reference": "cause"}, "must hold numbers"),
        ({"reference": "severe"}, "outcome"),
        (
            {"reference": "knn", "models": "knn,logistic", "imbalance": "scale_pos_weight"},
            "cannot run: knn does not take class weights",
        ),
    ],
)
def test_any_other_reference_is_refused_with_the_fix(given, message):
    with pytest.raises(InputError, match=message):
        plan(**given)


def test_a_score_with_a_models_name_must_be_told_apart():
    table = scored().rename(columns={"Apache II": "logistic"})
    with pytest.raises(InputError, match="both a model and a score"):
        plan(table, reference="logistic", scores="logistic")
    assert plan(table, reference="score:logistic").reference == "score:logistic"


def test_a_score_is_the_reference_in_the_run_its_holdout_and_a_validation(tmp_path):
    settings = SETTINGS | {"trials": 1, "explain": False, "holdouts": {"later": {"fraction": 0.2}}}
    run = penux_bench.run(scored(300), reference="Apache II", out=tmp_path / "run", **settings)
    checked = penux_bench.validate(run, scored(150, 1), out=tmp_path / "new")
    for each in (run, checked):
        against = each.tables["comparisons"].query("against == 'reference'").set_index("pipeline")
        areas = each.leaderboard.set_index("pipeline").auc
        assert against.difference["ensemble"] == pytest.approx(
            areas["ensemble"] - areas["score:Apache II"]
        )
    assert "logistic+none" in set(run.tables["odds_ratios"].pipeline)
    assert "score:Apache II" in set(run.tables["validation"].query("cohort == 'later'").pipeline)

    unscored = scored(150, 2).drop(columns="Apache II")
    lacking = penux_bench.validate(run, unscored, out=tmp_path / "lacking")
    assert lacking.tables["overview"].reference.isna().all()


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_a_score_with_gaps_is_compared_only_where_it_was_recorded(tmp_path):
    def with_gaps(seed):
        table, rng = scored(500, seed), np.random.default_rng(seed + 9)
        sharp = 2 * table["severe"] + rng.normal(size=500)
        return table.assign(**{"Apache II": sharp.mask(np.arange(500) % 5 < 3)})

    small = {"imbalance": "none", "trials": 1, "folds": 2, "inner_folds": 2, "explain": False}
    run = penux_bench.run(
        with_gaps(0), **SETTINGS | small, reference="Apache II", out=tmp_path / "a"
    )
    for each in (run, penux_bench.validate(run, with_gaps(1))):
        auc = each.leaderboard.set_index("pipeline")["auc"]
        assert auc["ensemble"] > auc["score:Apache II"]
        main = each.tables["comparisons"].query("prespecified and against == 'reference'").squeeze()
        assert main["recorded_rows"] == 200 and main["baseline_value"] > 0.88
        assert main["difference"] == pytest.approx(main["value"] - main["baseline_value"])
        assert main["difference"] < 0
        assert set(each.tables["risk_comparisons"]["recorded_rows"]) == {200}
        assert "in the 200 rows that have the score" in each.page.read_text("utf-8")
