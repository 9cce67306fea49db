"""The cohort's description agrees with R, and its shared form holds no small cell."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

import penux_bench
from penux_bench.data.cohort import Column
from penux_bench.results.description.baseline import compare
from penux_plugins.datasets.pancreatitis import NORMAL, SHARES, SKEWED, simulate
from support import cohort


@pytest.fixture(scope="module")
def described(tables_of, r_table):
    return tables_of(r_table.drop(columns="foldid"), outcome="y")


@pytest.mark.parametrize("name", ["norm_a", "norm_b", "skew_a", "skew_b"])
def test_numbers_agree_with_r(name, described, r_values):
    row, r = described[0]["baseline"].set_index("variable").loc[name], r_values["continuous"][name]
    normal = min(r["shapiro_y1"]["p"], r["shapiro_y0"]["p"]) >= 0.05
    test = "welch_t" if normal else "mann_whitney_asymptotic_continuity"
    assert row["p"] == pytest.approx(r[test]["p"], abs=1e-9)
    assert row["ks_p"] == pytest.approx(r["ks_two_sample_exact_ignoring_ties"]["p"], abs=1e-9)
    for group, side in (("first", r["y1"]), ("second", r["y0"])):
        parts = ("", "_sd") if normal else ("_q1", "", "_q3")
        expected = [side["mean"], side["sd"]] if normal else side["quartiles"]
        assert [row[group + part] for part in parts] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["cat_a", "cat_b", "cat_c"])
def test_counts_agree_with_r(name, described, r_values):
    full, r = described[1]["baseline"], r_values["categorical"][name]
    rows = full[full["variable"] == name]
    assert {c.level: {"y0": c.second, "y1": c.first} for c in rows.itertuples()} == r["counts"]
    expected = r["fisher_p"] if r["min_expected"] < 5 else r["chi2"]["p"]
    assert rows["p"].iloc[0] == pytest.approx(expected, abs=1e-9)


def test_a_small_cell_is_withheld_with_all_that_would_give_it_away(described):
    row = described[0]["baseline"].set_index("variable").loc["cat_b"]
    assert row["summary"] == "withheld"
    assert row[["first", "second", "all", "p"]].isna().all()
    for name in ("variable_auc", "variable_roc", "correlations"):
        assert "cat_b" not in set(described[0][name]["variable"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=2, max_size=16),
    st.integers(1, 6),
)
def test_no_small_cell_is_shown_or_left_by_subtraction(counts, visits):
    counts = np.array([(30, 30), *counts])
    codes = [*range(len(counts) - 1), np.nan]
    column = Column("x", tuple(f"level {code}" for code in codes[:-1]))
    values = np.concatenate([np.repeat(codes, side) for side in counts.T])
    first, patient = np.arange(len(values)) < counts[:, 0].sum(), np.arange(len(values))
    rows = compare(column, *(np.repeat(a, visits) for a in (values, first, patient))).shared
    shown = np.array([(r["first"], r["second"]) for r in rows if r["summary"] == "count"])
    left = visits * counts[:-1].sum(axis=0) - shown.reshape(-1, 2).sum(axis=0)
    patients = np.append(shown, left) / visits
    assert not ((patients > 0) & (patients < 5)).any()


def test_shares_are_of_recorded_values_and_grades_are_counted(tmp_path):
    table = cohort(400).assign(grade=np.resize([0] * 16 + [1, 1, 2, 2], 400))
    table["smoker"] = np.resize(["yes", "yes", "no", None, "yes", None, "no"], 400)
    run = penux_bench.run(table, outcome="severe", models="logistic", preset="quick", out=tmp_path)
    lines = (run.path / "manuscript/baseline.tex").read_text().splitlines()
    shown = dict(line.split(" & ")[:2] for line in lines if " & " in line)
    assert shown["smoker: yes"] == r"172/286 (60.1\%)"
    assert shown["grade: 0"] == r"320 (80.0\%)"


def test_each_variables_auc_and_correlation(described, r_table, r_values):
    areas = described[0]["variable_auc"].set_index("variable")
    for name, direction in (("norm_a", "higher"), ("norm_b", "lower")):
        u = r_values["continuous"][name]["mann_whitney_asymptotic_continuity"]["statistic"]
        assert areas.loc[name, "auc"] == pytest.approx(0.5 + abs(u / (48 * 252) - 0.5))
        assert areas.loc[name, "direction"] == direction
    rho = described[0]["correlations"].set_index(["variable", "other"])["rho"]["norm_a", "skew_a"]
    assert rho == pytest.approx(spearmanr(r_table["norm_a"], r_table["skew_a"])[0], abs=0.005)


def test_risk_ratios_agree_with_r(tables_of, r_table, r_values):
    table = r_table[["norm_a", "norm_b", "cat_a", "cat_b", "y"]]
    for exposure, is_shared in (("cat_a", True), ("cat_b", False)):
        shared, private = tables_of(
            table, outcome=exposure, other_outcomes=["y"], folds=3, inner_folds=2
        )
        r = r_values["categorical"][exposure]["risk_ratio"]
        found = private["risk_ratios"].loc[0, ["ratio", "ratio_low", "ratio_high"]]
        assert list(found) == pytest.approx([r["estimate"], *r["log_wald_ci"]], abs=1e-9)
        assert ("ratio" in shared["risk_ratios"]) == is_shared


def test_excluded_rows_that_differ_are_seen_to(tables_of, r_table):
    table = r_table[["norm_a", "norm_b", "y"]].copy()
    table["y"] = table["y"].mask(table["norm_a"] < 42)
    rows = tables_of(table, outcome="y", positive=1)[0]["excluded"].set_index("variable")
    assert rows.loc["norm_a", "second_rows"] == (r_table["norm_a"] < 42).sum()
    assert rows["significant"].to_dict() == {"norm_a": True, "norm_b": False}


def test_the_simulation_follows_the_published_summaries():
    table = simulate(80_000, gaps=0.1)
    assert table["event"].mean() == 0.125
    assert table["calcium"].isna().mean() == pytest.approx(0.1, abs=0.01)
    for side, rows in table.groupby("event"):
        for name, shares in SHARES.items():
            assert (rows[name] == "yes").mean() == pytest.approx(shares[side], abs=0.015)
        for name, summaries in SKEWED.items():
            low, median, high = rows[name].quantile([0.25, 0.5, 0.75])
            assert (median, high - low) == pytest.approx(summaries[side], rel=0.06)
        for name, summaries in NORMAL.items():
            assert (rows[name].mean(), rows[name].std()) == pytest.approx(summaries[side], rel=0.03)
    pd.testing.assert_frame_equal(simulate(50), simulate(50))
