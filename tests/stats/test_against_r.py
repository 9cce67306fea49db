"""The arithmetic, against R (tests/reference), statsmodels and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn import metrics as sk
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from penux_bench.stats.intervals import Z, agresti_coull, clopper_pearson, wilson
from penux_bench.stats.multiplicity import holm
from penux_bench.stats.sample_size import certified_sensitivity, events_to_certify, riley_rows
from penux_plugins.metrics import register_metrics

MODELS = ["p_good", "p_weak", "p_tied"]
each_model = pytest.mark.parametrize("model", MODELS)


def exactly(values):
    return approx(values, abs=1e-9, rel=0)


def with_interval(row, name):
    return [row[name], row[f"{name}_low"], row[f"{name}_high"]]


@each_model
def test_a_hold_out_gets_delong_on_the_logit_scale(tables_of, scores, from_r, model):
    expected = from_r["scores"]["models"][model]
    row = tables_of(scores, [model])["leaderboard"].iloc[0]
    auc = expected["auc"]
    assert with_interval(row, "auc") == exactly([auc["estimate"], *auc["delong_logit_ci"]])
    assert row["brier"] == exactly(expected["brier"])


@each_model
@pytest.mark.parametrize("threshold", ["0.05", "0.1", "0.2", "0.5"])
def test_counts_and_wilson_intervals(tables_of, scores, from_r, model, threshold):
    expected = from_r["scores"]["models"][model]["at_threshold"][threshold]
    tables = tables_of(scores, [model], threshold=float(threshold))
    for cell in ("tp", "fp", "fn", "tn"):
        assert tables["confusion"][cell].item() == expected[cell]
    slider = tables["thresholds"].set_index("threshold").loc[float(threshold)]
    for name in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
        share = expected[name]
        found = with_interval(tables["leaderboard"].iloc[0], name)
        assert found == exactly([share["estimate"], *share["wilson"]])
        assert name == "accuracy" or slider[name] == exactly(share["estimate"])


@each_model
def test_repeated_patients_get_clustered_errors(tables_of, scores, from_r, model):
    expected = from_r["scores"]["models"][model]
    row = tables_of(scores, [model], group="patient")["leaderboard"].iloc[0]
    auc, variance = (expected["auc"][key] for key in ("estimate", "obuchowski_clustered_variance"))
    margins = np.array([0, -Z, Z])
    delong = expit(logit(auc) + margins * np.sqrt(variance) / (auc * (1 - auc)))
    assert with_interval(row, "auc") == exactly(delong)
    for name, key in (("slope", "slope"), ("intercept", "intercept_slope_fixed_at_1")):
        term = expected["calibration"][key]
        wald = term["estimate"] + margins * term["se_cluster_robust"]
        assert with_interval(row, f"calibration_{name}") == approx(wald, abs=1e-6, rel=0)


@each_model
def test_cross_validated_auc_is_the_mean_over_folds(tables_of, scores, from_r, model):
    expected = from_r["scores"]["models"][model]["auc"]
    tables = tables_of(scores, [model], folds=["fold"], group="patient")
    assert tables["leaderboard"]["auc"].item() == exactly(expected["fold_mean"])
    assert list(tables["fold_metrics"]["auc"]) == exactly(expected["by_fold"])
    roc = tables["roc"]
    drawn = np.trapezoid(roc["sensitivity"], roc["false_positive_rate"])
    assert drawn == approx(expected["fold_mean"], abs=0.003)


@pytest.mark.parametrize("pair", ["p_good-p_weak", "p_good-p_tied", "p_weak-p_tied"])
def test_paired_differences(tables_of, scores, from_r, pair):
    first, second = pair.split("-")
    expected = from_r["scores"]["paired_delong"][f"{first}_minus_{second}"]
    row = tables_of(scores, [second, first])["comparisons"].iloc[0]
    assert (row["pipeline"], row["against"]) == (first, "reference")
    found = list(row[["difference", "low", "high", "p"]])
    assert found == exactly([expected["difference"], *expected["ci"], expected["p"]])
    row = tables_of(scores, [second, first], group="patient")["comparisons"].iloc[0]
    assert (row["high"] - row["low"]) / (2 * Z) == exactly(expected["obuchowski_clustered_se"])


def test_the_leader_is_corrected_for_every_pair(tables_of, scores, from_r):
    found = tables_of(scores, MODELS, reference=None)["comparisons"].set_index("pipeline")
    for name in ("p_weak", "p_tied"):
        expected = from_r["scores"]["paired_delong"][f"p_good_minus_{name}"]
        assert found.loc[name, "p_holm"] == exactly(expected["p_holm"])


def test_holm(from_r):
    expected = from_r["standalone"]["holm"]
    assert holm(np.array(expected["p"])) == exactly(expected["adjusted"])
    p = np.random.default_rng(0).random(40) ** 4
    assert holm(p) == exactly(multipletests(p, method="holm")[1])


def test_proportions_at_the_edges(from_r):
    for case in (case for case in from_r["standalone"]["proportions"] if case["n"]):
        hits, n = case["k"], case["n"]
        for ours, method in ((wilson, "wilson"), (clopper_pearson, "beta")):
            assert ours(hits / n, n)[1:] == exactly(case[ours.__name__])
            assert ours(hits / n, n)[1:] == exactly(proportion_confint(hits, n, method=method))
        expected = proportion_confint(hits, n, method="agresti_coull")
        assert agresti_coull(hits / n, n)[1:] == exactly(expected)


@each_model
def test_threshold_rules(scores, from_r, model, choose_threshold):
    expected = from_r["scores"]["models"][model]
    y, risk = scores["y"].to_numpy(), scores[model].to_numpy()
    assert choose_threshold(y, risk, "youden") == exactly(expected["youden"]["threshold"])
    for target, case in expected["best_specificity_at_sensitivity"].items():
        found = choose_threshold(y, risk, f"empirical_sensitivity:{target}")
        assert found == exactly(case["threshold"])
    assert choose_threshold(y, risk, "0.2") == 0.2


@each_model
def test_net_benefit(tables_of, scores, from_r, model):
    curve = tables_of(scores, [model])["decision"].set_index("threshold")
    for cut, benefit in from_r["scores"]["models"][model]["net_benefit"].items():
        treat_all = from_r["scores"]["net_benefit_treat_all"][cut]
        found = list(curve.loc[float(cut), ["net_benefit", "treat_all"]])
        assert found == exactly([benefit, treat_all])


def test_what_an_event_count_can_certify(from_r):
    for case in from_r["standalone"]["order_statistic_rank"]:
        events, target = case["positives"], case["sensitivity"]
        allowed = [certified_sensitivity(events - missed, events) >= target for missed in range(9)]
        assert sum(allowed) == (case["rank"] or 0)
        assert (events >= events_to_certify(target)) == bool(case["rank"])


def test_riley_meets_the_criteria_that_define_it():
    rows = riley_rows(20, 0.5)
    r2 = 0.15 * 0.75
    shrinkage = [1 + 20 / (n * np.log(1 - r2 / 0.9)) for n in rows["for_shrinkage"] - np.arange(2)]
    assert shrinkage[0] >= 0.9 > shrinkage[1]
    assert rows["for_optimism"] == np.ceil(20 / (-0.25 * np.log(1 - r2 / 0.75)))
    assert rows["for_mean_risk"] == 385


@each_model
def test_precision_and_recall_agree_with_scikit_learn(tables_of, scores, model):
    y, risk = scores["y"], scores[model]
    tables = tables_of(scores, [model])
    row, precision = tables["leaderboard"].iloc[0], sk.average_precision_score(y, risk)
    assert row["average_precision"] == exactly(precision)
    assert tables["precision_recall"]["precision"][1:].mean() == approx(precision, abs=0.01)
    assert row["f1"] == exactly(sk.f1_score(y, risk >= 0.2))
    by_class = sk.precision_recall_fscore_support(y, risk >= 0.2, labels=[1, 0])
    found = tables["classes"][["precision", "recall", "f1", "n"]].to_numpy()
    assert found == exactly(np.transpose(by_class))


@each_model
def test_the_influence_on_average_precision_is_its_derivative(scores, model):
    y, risk = scores["y"].to_numpy(), scores[model].to_numpy()
    metric = next(metric for metric in register_metrics() if metric.name == "average_precision")
    values = metric.per_row(y, risk, risk >= 0.2)
    for row in (*np.flatnonzero(y)[:4], *np.argsort(risk)[[0, 200, -2, -1]]):
        weights = 1 + 1e-6 * (np.arange(len(y)) == row)
        moved = sk.average_precision_score(y, risk, sample_weight=weights) - values.mean()
        assert values[row] - values.mean() == approx(moved * len(y) / 1e-6, abs=1e-4)
