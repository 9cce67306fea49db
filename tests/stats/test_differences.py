"""Paired differences: which are corrected and how, and those beyond one pipeline's AUC."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, ndtr, ndtri
from scipy.stats import studentized_range, ttest_rel

from penux_bench.results.scoring import score_tables
from penux_bench.stats.multiplicity import holm, max_t

FOLDED = {"folds": ["fold"], "metrics": []}


def cohort(noise, rows=600, seed=0):
    """Each pipeline sees the same signal through noise of its own."""
    rng, y = np.random.default_rng(seed), (np.arange(rows) < rows // 4).astype(int)
    signal = 1.3 * y + rng.normal(size=rows) - 1.7
    risks = {name: expit(signal + sd * rng.normal(size=rows)) for name, sd in noise.items()}
    return pd.DataFrame({"y": y, "fold": np.arange(rows) % 5} | risks)


def test_max_t_among_independent_estimates_is_tukeys_test():
    first, second = np.triu_indices(8, 1)
    p = np.append(2 * ndtr(-3), np.full(len(first) - 1, 0.5))
    joint = max_t(p, np.eye(8), first, second)
    assert joint.p[0] == approx(studentized_range.sf(3 * 2**0.5, 8, np.inf), abs=0.005)
    critical = studentized_range.ppf(0.95, 8, np.inf) / 2**0.5
    assert -ndtri(joint.alpha / 2) == approx(critical, abs=0.03)
    assert (p <= joint.p).all() and (joint.p <= holm(p)).all()


def test_copies_of_a_pipeline_do_not_hide_a_worse_one(tables_of):
    table = cohort({"good": 0, "tree": 0.62})
    copies = {f"copy {at}": table["good"] for at in range(40)}
    alone, crowded = (
        tables_of(table.assign(**copies), ["good", "tree", *more], reference=None, **FOLDED)[
            "comparisons"
        ].set_index("pipeline")
        for more in ([], copies)
    )
    assert crowded.loc["tree", "p_holm"] > 0.05
    assert crowded.loc["tree", "p_adjusted"] == approx(alone.loc["tree", "p"], abs=0.003)
    assert list(crowded.index[crowded["verdict"] != "tied"]) == ["tree"]


@pytest.mark.parametrize("folds", [["fold"], [None]])
def test_the_recommended_row_is_one_test_against_a_clinical_score(tables_of, folds):
    table = cohort({"score": 0.5, "ensemble": 0} | {f"m{at}": 0.5 for at in range(20)})
    names = list(table.columns[2:])
    about = {"score": {"kind": "score"}, "ensemble": {"kind": "ensemble"}}
    planned, unplanned = (
        tables_of(table, names, about=about, recommended=name, folds=folds, metrics=[])[
            "comparisons"
        ].set_index(["against", "pipeline"])
        for name in ("ensemble", None)
    )
    row = planned.loc["reference", "ensemble"]
    assert (row["verdict"], row["correction"], row["prespecified"]) == ("better", "none", True)
    assert list(row[["p_adjusted", "joint_low", "joint_high"]]) == list(row[["p", "low", "high"]])
    assert unplanned.loc["reference", "ensemble"]["p_adjusted"] > 2 * row["p"]
    others = planned.loc["reference"].drop("ensemble")
    assert set(others["correction"]) == {"max-T"} and not others["prespecified"].any()


@pytest.mark.parametrize(("thresholds", "shared"), [([0.1, 0.1], 0.1), ([0.1, 0.4], 0.25)])
def test_brier_score_and_net_benefit_are_paired_at_one_threshold(thresholds, shared):
    table = cohort({"old": 1, "new": 0})
    tables = score_tables(table, ["old", "new"], thresholds, {"outcome": "y"}).tables
    found = tables["risk_comparisons"].set_index("metric")
    errors = [(table[name] - table["y"]) ** 2 for name in ("new", "old")]
    expected = ttest_rel(*errors).confidence_interval()
    assert list(found.loc["brier", ["low", "high"]]) == approx(list(expected), abs=5e-5)
    curve = tables["decision"].query("threshold == @shared").set_index("pipeline")["net_benefit"]
    benefit = found.loc["net_benefit"]
    assert benefit["threshold"] == shared
    assert benefit["difference"] == approx(curve["new"] - curve["old"])
    assert benefit["low"] < benefit["difference"] < benefit["high"]


def test_inputs_are_compared_between_pipelines_that_are_alike_in_all_else(tables_of):
    made = {
        f"{features} {imputer}": {"features": features, "imputer": imputer}
        for features in ("few", "all")
        for imputer in ("median", "iterative")
    }
    made["lone"] = {"features": "all", "imputer": "median", "model": "other"}
    table = cohort({name: 1.5 if "few" in name else 0.3 for name in made})
    tables = tables_of(table, list(made), about=made, **FOLDED)
    found, auc = tables["input_comparisons"], tables["leaderboard"].set_index("pipeline")["auc"]
    means = found[found["pipeline"].isna()].set_index("choice")
    assert means["verdict"].to_dict() == {"features": "better", "imputer": "tied"}
    assert list(means["pairs"]) == [2, 2]
    gain = auc.filter(like="all").mean() - auc.filter(like="few").mean()
    assert means.loc["features", "difference"] == approx(gain)
    pairs = found.dropna(subset="pipeline")
    assert len(pairs) == 4
    apart = auc[pairs["pipeline"]].to_numpy() - auc[pairs["baseline"]].to_numpy()
    assert list(pairs["difference"]) == approx(list(apart))
    # A handler's baseline has the same imputer too.
    assert (tables["handlers"]["baseline"] == tables["handlers"]["pipeline"]).all()


def test_a_group_in_which_the_model_fails_is_told_apart(tables_of):
    table, group = cohort({"good": 0, "noise": 30}, 1200), np.arange(1200) % 4
    table["good"] = table["good"].mask(group == 3, table["noise"])
    labels = pd.DataFrame({"ward": np.array(["main", "main", "same", "other"])[group]})
    found = tables_of(table, ["good"], subgroups=labels)["subgroup_comparisons"]
    auc = found[found["metric"] == "auc"].set_index("level")
    assert set(auc["baseline_level"]) == {"main"}
    assert auc.loc["other", "high"] < 0
    assert auc.loc["same", "low"] < 0 < auc.loc["same", "high"]


def test_intervals_at_the_prevalence_are_narrow_enough_to_read(tables_of):
    board = tables_of(cohort({"good": 0}), ["good"], threshold=0.25, folds=["fold"])["leaderboard"]
    for name, rows in (("sensitivity", 150), ("specificity", 450)):
        value, low, high = board.loc[0, [name, f"{name}_low", f"{name}_high"]]
        binomial = 2 * 1.96 * np.sqrt(value * (1 - value) / rows)
        assert 1.1 * binomial < high - low < 1.35 * binomial
