"""What the tables promise, whatever the cohort."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit

from penux_bench import InputError, Metric
from penux_bench.stats.comparisons import compare
from penux_bench.stats.discrimination import area
from penux_bench.stats.sample import Sample
from penux_plugins.metrics import register_metrics

MODELS = ["p_weak", "p_good", "p_tied"]
NAMES = [metric.name for metric in register_metrics()]
BOUNDS = [f"{name}_{end}" for name in NAMES for end in ("low", "high")]
FOLDED = {"folds": ["fold"], "group": "patient"}


def width(board, name):
    return (board[f"{name}_high"] - board[f"{name}_low"]).to_numpy()


def test_the_leaderboard_ranks_by_auc_and_leaves_failures_empty(tables_of, scores):
    failed = {"broken": {"status": "failed", "reason": "it raised"}}
    tables = tables_of(scores, MODELS, about=failed, reference="broken", **FOLDED)
    board = tables["leaderboard"]
    assert list(board.columns[:11]) == [
        *("pipeline", "model", "imbalance", "selector", "status", "n", "events"),
        *("auc", "auc_low", "auc_high", "sensitivity"),
    ]
    assert list(board["pipeline"]) == ["p_good", "p_tied", "p_weak", "broken"]
    assert list(board["rank"][:3]) == [1, 2, 3]
    assert board.loc[3, ["rank", "n", "events", *NAMES, *BOUNDS]].isna().all()
    assert board.loc[3, "reason"] == "it raised"
    assert tables["overview"]["reference"].isna().all()
    assert set(tables["comparisons"]["against"]) == {"leader"}


def test_repeats_are_not_extra_patients(tables_of, scores):
    once = tables_of(scores, MODELS, folds=["fold"])
    thrice = tables_of(scores, MODELS, folds=["fold"] * 3)
    assert list(thrice["leaderboard"].loc[0, ["n", "events"]]) == [400, 52]
    pd.testing.assert_frame_equal(thrice["confusion"], once["confusion"])
    # Where the folds agree, the patients alone set the width, and they are the same.
    for name in ("auc", "brier", "npv"):
        assert width(thrice["leaderboard"], name)[0] == approx(width(once["leaderboard"], name)[0])


@pytest.mark.parametrize("folds", [[None], ["fold"]])
@pytest.mark.parametrize("threshold", [0.2, 0.0])
def test_copied_admissions_add_no_certainty(tables_of, scores, folds, threshold):
    single = scores.assign(patient=range(400))
    boards = [
        tables_of(table, MODELS, folds=folds, group="patient", threshold=threshold)["leaderboard"]
        for table in (single, pd.concat([single] * 3))
    ]
    plain, copied = (board[BOUNDS].to_numpy() for board in boards)
    assert copied == approx(plain, abs=0.003, nan_ok=True)


def test_cross_validation_is_less_certain_than_a_frozen_model(tables_of, scores):
    frozen, folded = (tables_of(scores, MODELS, folds=[fold]) for fold in (None, "fold"))
    for name in NAMES:
        assert (width(folded["leaderboard"], name) > width(frozen["leaderboard"], name)).all()
    assert "DeLong" in frozen["overview"]["method"].item()
    assert "folds" in folded["overview"]["method"].item()


@pytest.mark.parametrize("seed", range(30))
def test_awkward_cohorts_get_sound_intervals(tables_of, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([6, 30, 150]))
    y = (np.arange(rows) < rng.integers(1, rows // 2)).astype(int)
    patient = rng.integers(0, rows, rows) if seed % 2 else np.arange(rows)
    fold = (rng.random(rows) ** 3 * rng.choice([1, 2, 7])).astype(int)[patient]
    risks = {"perfect": y * 1.0, "same": y * 0.5, "inverse": 1.0 - y, "constant": 0.1}
    risks["noisy"] = expit(rng.normal(size=rows) + y - 2)
    table = pd.DataFrame({"y": y, "patient": patient, "fold": fold} | risks)
    tables = tables_of(table, list(risks), target_sensitivity=0.9, predictors=3, **FOLDED)
    board = tables["leaderboard"]
    for name in NAMES:
        defined = board.dropna(subset=f"{name}_low")
        assert (width(defined, name) > 1e-6).all()
        assert defined[name].between(defined[f"{name}_low"], defined[f"{name}_high"]).all()
        assert board["undefined"][board[name].isna()].str.contains(name).all()
    assert (tables["comparisons"]["high"] > tables["comparisons"]["low"]).all()
    assert board.set_index("pipeline")["ppv"].isna()["constant"]
    for name, stored in tables.items():
        numbers = stored.select_dtypes(float).drop(
            columns="calibration_slope_high", errors="ignore"
        )
        assert not np.isinf(numbers).any(axis=None) or name == "metrics"


def test_every_table_can_be_stored_and_holds_no_patients_risk(tables_of, scores, tmp_path):
    groups = pd.DataFrame({"key": "patient " + scores["patient"].astype(str)})
    tables = tables_of(scores, ["p_good"], subgroups=groups, target_sensitivity=0.9, **FOLDED)
    for name, table in tables.items():
        table.to_parquet(tmp_path / f"{name}.parquet")
        assert not table.isin([*scores["p_good"], *groups["key"]]).any(axis=None)
    assert tables["calibration"]["n"].min() >= 10
    assert tables["calibration"]["n"].sum() == 400
    shares = tables["risk_distribution"][["events", "non_events"]]
    assert list(shares.sum()) == approx([1, 1])
    assert (shares @ [scores["y"].sum(), 400 - scores["y"].sum()]).round().min() >= 10


def test_a_fold_without_events_is_left_out_of_auc_only(tables_of, scores):
    scores.loc[scores["fold"] == 1, "y"] = 0
    tables = tables_of(scores, ["p_good"], **FOLDED)
    by_fold = tables["fold_metrics"]
    assert by_fold.loc[0, ["auc", "sensitivity"]].isna().all()
    assert tables["leaderboard"]["auc"].item() == approx(by_fold["auc"].mean())
    assert tables["leaderboard"]["n"].item() == 400
    assert tables["overview"]["folds_without_auc"].item() == 1


def test_folds_that_disagree_widen_the_intervals(tables_of, scores):
    scores["backwards"] = scores["p_good"].where(scores["fold"] > 1, 1 - scores["p_good"])
    board = tables_of(scores, ["p_good", "backwards"], **FOLDED)["leaderboard"]
    assert board["auc_low"][1] < 0.4
    steady, unsteady = (
        tables_of(scores, ["p_good"], threshold=cuts, **FOLDED)["leaderboard"]
        for cuts in (0.15, scores["fold"].to_numpy() * 0.05)
    )
    for name in ("sensitivity", "specificity", "ppv"):
        assert width(unsteady, name) > 1.3 * width(steady, name)


def test_a_run_in_which_nothing_finished_still_has_a_leaderboard(tables_of, scores):
    failed = {"p_good": {"status": "failed", "reason": "it raised"}}
    tables = tables_of(scores.iloc[:0], ["p_good"], about=failed)
    assert list(tables["leaderboard"]["reason"]) == ["it raised"]
    assert tables["roc"].empty


def test_a_plain_metric_gets_an_interval_and_a_broken_one_a_reason(tables_of, scores):
    plugins = [
        Metric("squared", lambda y, risk, alert: np.mean((y - risk) ** 2), bounds=(0, 1)),
        Metric("raises", lambda y, risk, alert: 1 // 0),
        Metric("meddles", lambda y, risk, alert: risk.sort()),
        Metric("endless", lambda y, risk, alert: np.inf),
    ]
    board = tables_of(scores, ["p_good"], metrics=plugins + register_metrics())["leaderboard"]
    assert board["squared"].item() == approx(board["brier"].item())
    assert width(board, "squared") == approx(width(board, "brier"), rel=0.3)
    assert board[["raises", "meddles", "endless", "raises_low"]].isna().all(axis=None)
    assert "raises: ZeroDivisionError" in board["undefined"].item()
    assert board["auc"].item() > 0.85


def test_a_metric_cannot_take_another_columns_name(tables_of, scores):
    with pytest.raises(InputError, match="would overwrite the column 'events'"):
        tables_of(scores, ["p_good"], metrics=[Metric("events", lambda y, risk, alert: 1.0)])


def test_ties_with_the_leader(tables_of, scores):
    noise = np.random.default_rng(0).normal(size=400)
    scores = scores.assign(twin=expit(logit(scores["p_good"]) + 0.05 * noise), coin=expit(noise))
    tables = tables_of(scores, ["coin", "p_good", "twin"], **FOLDED)
    tied = tables["leaderboard"].set_index("pipeline")["tied_with_leader"]
    assert tied.to_dict() == {"p_good": True, "twin": True, "coin": False}
    found = tables["comparisons"].set_index(["against", "pipeline"])
    forward, backward = found.loc["reference", tied.index[0]], found.loc["leader", "coin"]
    assert (forward["verdict"], backward["verdict"]) == ("better", "worse")
    assert forward["p_adjusted"] == backward["p_adjusted"]
    assert (found["joint_low"] < found["low"]).all()


def test_the_luckiest_of_many_equals_is_rarely_called_better():
    rng, rows, false_alarms = np.random.default_rng(0), np.arange(300), 0
    y = (rows < 60).astype(int)
    sample = Sample(rows, 0 * rows, 0 * rows, y, rows, test_share=0, frozen=True)
    for _ in range(250):
        areas = [area(sample, risk + y) for risk in rng.normal(size=(300, 10)).T]
        ranked = {f"m{at}": one for at, one in enumerate(sorted(areas, key=lambda a: -a.value))}
        false_alarms += (compare(ranked, None)["verdict"] != "tied").any()
    assert 0.02 <= false_alarms / 250 <= 0.06


def test_subgroups_match_their_own_rows(tables_of, scores):
    labels = pd.Series(np.where(scores["fold"] < 3, "north", None), name="site")
    found = tables_of(scores, ["p_good"], subgroups=labels.to_frame())["subgroups"]
    assert list(found["level"]) == ["(missing)", "north"]
    alone = tables_of(scores[labels == "north"], ["p_good"])["leaderboard"]
    columns = ["n", "events", *NAMES, *BOUNDS]
    assert list(found.loc[1, columns]) == approx(list(alone.loc[0, columns]))
    assert list(found["exploratory"]) == list(found["events"] < 25)


def test_a_subgroup_with_few_events_merges_beyond_subtraction(tables_of, scores):
    place = scores.groupby("y").cumcount()
    few = place < np.where(scores["y"] == 1, 2, 20)
    labels = pd.Series(np.select([few, place % 3 == 0], ["rare", "middle"], "common"), name="hiv")
    found = tables_of(scores, ["p_good"], subgroups=labels.to_frame())["subgroups"]
    assert list(found["level"]) == ["common", "middle + rare"]
    assert found["events"].sum() == scores["y"].sum()


def test_handlers_are_shown_before_recalibration(tables_of, scores):
    scores = scores.assign(raw_p_good=scores["p_good"], raw_p_tied=expit(logit(scores.p_tied) + 2))
    about = {"p_tied": {"imbalance": "smote"}, "p_weak": {"model": "other", "imbalance": "smote"}}
    tables = tables_of(scores, MODELS, about=about)
    found, board = (tables[name].set_index("pipeline") for name in ("handlers", "leaderboard"))
    smote = found.loc["p_tied"]
    assert smote["baseline"] == "p_good"
    assert smote["difference"] == approx(board["auc"]["p_tied"] - board["auc"]["p_good"])
    assert smote["raw_calibration_intercept"] == approx(board.calibration_intercept["p_tied"] - 2)
    assert found.loc["p_weak", ["baseline", "difference", "raw_brier"]].isna().all()


def test_a_target_met_on_few_events_is_not_certified(tables_of, scores):
    tables = tables_of(scores, ["p_tied"], threshold=0.05, target_sensitivity=0.98, predictors=30)
    row = tables["target_sensitivity"].iloc[0]
    assert (row["achieved"], row["missed"], row["events_needed"]) == (1, 0, 149)
    assert row["certified"] == approx(0.05 ** (1 / 52))
    assert not row["is_certified"]
    riley = tables["riley"].iloc[0]
    assert not riley["met"]
    assert f"{riley['needed']:,} patients" in riley["sentence"]


@pytest.mark.parametrize(("events", "exploratory"), [(24, True), (25, False)])
def test_few_events_are_exploratory(tables_of, scores, events, exploratory):
    scores["y"] = (scores.index < events).astype(int)
    assert tables_of(scores, ["p_good"])["overview"]["exploratory"].item() == exploratory


def test_a_slope_that_may_be_zero_has_no_upper_limit_after_refitting(tables_of, scores):
    scores["noise"] = np.random.default_rng(0).permutation(scores["p_good"])
    folded, frozen = (
        tables_of(scores, ["p_good", "noise"], **how)["leaderboard"].set_index("pipeline")
        for how in (FOLDED, {})
    )
    assert folded.loc["noise", "calibration_slope_low"] < 0
    assert list(np.isinf(folded["calibration_slope_high"])) == [False, True]
    assert np.isfinite(frozen["calibration_slope_high"]).all()


@pytest.mark.parametrize(
    ("scale", "shift", "ends"),
    [
        (0.1, 0, ("sensitivity_low", "specificity_high")),
        (0.5, 0.5, ("specificity_low", "sensitivity_high")),
    ],
)
def test_a_refit_may_leave_everyone_on_one_side_of_a_fixed_threshold(
    tables_of, scores, scale, shift, ends
):
    risk, first = scores["p_good"], scores["fold"] == scores["fold"].min()
    scores["flat"] = risk.mask(first, shift + scale * risk)
    # This group is on one side in a fold only because of who is in it.
    labels = pd.DataFrame({"group": (first & (risk < 0.2)) | (~first & (scores.index % 2 == 0))})
    about = {"flat": {"kind": "score"}}
    tables = tables_of(scores, ["p_good", "flat"], subgroups=labels, about=about, **FOLDED)
    board, groups = (tables[name].set_index("pipeline") for name in ("leaderboard", "subgroups"))
    assert list(board.loc["flat", list(ends)]) == [0, 1]
    assert board.loc["p_good", ends[0]] > 0 and board.loc["p_good", ends[1]] < 1
    assert (groups.loc["p_good", ends[0]] > 0).all()


def test_comparisons_stay_about_auc_when_another_metric_ranks(tables_of):
    rng = np.random.default_rng(0)
    y = (np.arange(600) % 4 == 0).astype(int)
    good, fair = (1 / (1 + np.exp(1.8 - gap * y - rng.normal(size=600))) for gap in (2, 1))
    table = pd.DataFrame({"y": y, "fair": fair, "shy": good / 100, "points": 10 * good})
    brier = next(metric for metric in register_metrics() if metric.name == "brier")
    by_auc, by_brier = (
        tables_of(table, ["shy", "points", "fair"], rank_by=metric) for metric in (None, brier)
    )
    # Points are no probabilities, so they have no Brier score.
    assert list(by_brier["leaderboard"]["pipeline"]) == ["fair", "shy", "points"]
    assert list(by_auc["leaderboard"]["pipeline"]) == ["shy", "points", "fair"]
    assert list(by_brier["leaderboard"]["tied_with_leader"]) == [True, False, False]
    ours, usual = (t["comparisons"].set_index(["against", "pipeline"]) for t in (by_brier, by_auc))
    pd.testing.assert_frame_equal(
        ours.loc["reference"].sort_index(), usual.loc["reference"].sort_index()
    )
    ahead, behind = ours.loc["leader", "shy"], usual.loc["leader", "fair"]
    assert (ahead["verdict"], ahead["baseline"]) == ("better", "fair")
    assert ahead["difference"] == pytest.approx(-behind["difference"])
    assert 0 < ahead["joint_low"] < ahead["difference"] < ahead["joint_high"]
