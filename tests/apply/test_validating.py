from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

import penux_bench
from penux_bench import InputError
from penux_bench.apply.intake.shift import unit_doubt
from penux_bench.apply.validation.across import pooled_aucs
from penux_bench.apply.validation.overlap import find_overlap
from penux_bench.data.cohort import Cohort
from tests.apply.locked_samples import command, patients, saved
from tests.leaderboard.chromium import opened, show_everything

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")


@pytest.fixture
def validate(locked_run, tmp_path_factory):
    def validated(*tables, **settings):
        out = tmp_path_factory.mktemp("validation")
        return penux_bench.validate(locked_run, *tables, out=out, **settings)

    return validated


def quoted(table):
    return table[table["pipeline"] == "ensemble"].iloc[-1]


def test_the_figures_are_those_of_the_locked_model(locked_run, later, tmp_path):
    out, file = tmp_path / "validation", saved(later, tmp_path / "later.csv")
    assert command("validate", locked_run.path, file, "--out", out).exit_code == 0
    board, model = pd.read_csv(out / "leaderboard.csv"), penux_bench.load(locked_run)
    event = later["Severe"] == "yes"
    assert list(board.columns) == list(locked_run.leaderboard.columns)
    assert quoted(board)["auc"] == pytest.approx(
        roc_auc_score(event, model.predict_proba(later)[:, 1])
    )
    assert quoted(board)["sensitivity"] == pytest.approx(model.predict(later)[event].mean())
    both = pd.read_csv(out / "validation.csv")
    before = quoted(both[both["cohort"] == "development"])
    assert before["auc"] == pytest.approx(quoted(locked_run.leaderboard)["auc"])
    page = (out / "leaderboard.html").read_bytes()
    (out / "leaderboard.html").unlink()
    assert command("report", out).exit_code == 0
    assert (out / "leaderboard.html").read_bytes() == page
    assert command("validate", locked_run.path, file, "--out", locked_run.path).exit_code == 2
    assert "is a validation" in command("predict", out, file).stderr


def test_patients_in_development_are_left_out(validate, later):
    old = patients(400, seed=1)
    readmitted = patients(20, seed=5).assign(Patient=old["Patient"][:20].str.lower())
    copied = old[100:130].assign(Patient=[f"OTHER{at}" for at in range(30)])
    result = validate(pd.concat([readmitted, later, copied]))
    counts = result.tables["left_out"].iloc[0]
    assert (counts["known_by_key"], counts["known_by_values"]) == (20, 30)
    assert sorted(set(result.predictions["row"])) == list(range(20, 320))
    assert (
        quoted(validate(pd.concat([readmitted, later]), unrelated_keys=True).leaderboard).n == 320
    )
    for table in (old, old.drop(columns="Patient").sample(200, random_state=0)):
        with pytest.raises(InputError, match="in the development cohort"):
            validate(table)


def coarse(count, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, [2, 2, 3, 5], (count, 4)).astype(float)
    y = (rng.random(count) < 0.1 + 0.2 * X[:, 0]).astype(int)
    return replace(Cohort.unlabelled(X, ()), y=y)


@pytest.mark.parametrize("seed", range(5))
def test_in_a_coarse_table_copies_are_told_from_chance_twins(seed):
    old, fresh = coarse(500, seed), coarse(200, seed + 100)

    def found(new):
        return find_overlap(old, new, [0, 1, 2, 3], keys_match=True).by_values.sum()

    assert found(fresh) == 0
    assert found(old) == 500
    assert found(Cohort.joined([old, fresh])) == 500


def test_an_inverted_outcome_stops_it(validate, later):
    inverted = later.assign(Severe=later["Severe"].map({"yes": "no", "no": "yes"}))
    with pytest.raises(InputError, match="seems inverted"):
        validate(inverted)
    stated = validate(inverted, positive="no")
    assert quoted(stated.leaderboard)["events"] == (later["Severe"] == "yes").sum()
    with pytest.raises(InputError, match="--positive"):
        validate(later.assign(Severe=later["Severe"].map({"yes": "bad", "no": "good"})))


def test_a_change_of_unit_stops_it_until_accepted(validate, later):
    changed = later.assign(Calcium=later["Calcium"] * 4.008)
    with pytest.raises(InputError, match=r"'Calcium' is typically 8\.\d+, against 2\.\d+"):
        validate(changed)
    shift = validate(changed, accept_shift="calcium").tables["shift"]
    assert list(shift["feature"][shift["unit_doubt"]]) == ["Calcium"]
    with pytest.raises(InputError, match="'Sex' holds '0', '1'"):
        validate(later.assign(Sex=later["Sex"] - 1))


@pytest.mark.parametrize(
    ("spread", "factor", "doubted"),
    [(0.2, 2.2, True), (0.3, 1 / 88, True), (1.4, 10, True), (1.4, 3, False), (0.3, 1.5, False)],
)
def test_a_unit_is_told_from_a_sicker_cohort(spread, factor, doubted):
    for seed in range(10):
        before, now = np.random.default_rng(seed).lognormal(3, spread, (2, 300))
        assert bool(unit_doubt(before, now * factor)) == doubted


def test_one_extreme_patient_is_no_change_of_unit():
    rng = np.random.default_rng(0)
    assert not unit_doubt(rng.normal(0, 1, 300), np.array([1e-6]))
    assert not unit_doubt(rng.lognormal(5, 1, 300), np.array([20_000.0]))


def test_shift_and_recalibration_are_measured(validate):
    new = patients(1500, seed=6)
    new = new[(new["Severe"] == "yes") | (new.index % 3 == 0)].assign(Age=lambda t: t["Age"] + 21)
    new.loc[new.index[::2], "BMI"] = np.nan
    new.loc[new.index[:7], "Cause"] = "scorpion"
    tables = validate(new).tables
    shift = tables["shift"].set_index("feature")
    assert shift.loc["Age", "smd"] == pytest.approx(1, abs=0.15)
    assert shift.loc["BMI", "new_missing"] == pytest.approx(0.5, abs=0.01)
    assert tables["unseen"][["feature", "cells"]].to_numpy().tolist() == [["Cause", 7]]
    gain = quoted(tables["recalibration"])
    assert gain["brier_new_intercept"] < 0.95 * gain["brier"]
    assert gain["intercept_alone"] == pytest.approx(np.log(3), abs=0.45)


def test_sites_and_files_get_a_forest_plot_and_are_left_out_in_turn(validate, later):
    sites = np.where(later.index < 150, "<b>North</b>", np.where(later.index < 295, "South", "Hut"))
    result = validate(later.assign(Centre=sites), site="Centre")
    left = result.tables["leave_one_out"].query("pipeline == 'ensemble'")
    assert list(left["cohort"]) == ["<b>North</b>", "South"]
    assert list(left["training_rows"] + left["n"]) == [700, 700]
    with opened(result.page) as page:
        show_everything(page)
        plot = page.locator('figure[data-name="Forest plot of AUC"] .plot').first
        assert "<b>North</b>" in plot.text_content()
        assert (
            f"{quoted(result.leaderboard)['auc']:.3f}" in page.locator(".lead").first.inner_text()
        )
        assert "Hut" not in page.locator("main").text_content()
    # The second file readmits ten of the first one's patients, who then train nothing for it.
    other = patients(200, seed=7)
    other.loc[:9, "Patient"] = later["Patient"][2:92:9].to_numpy()
    shared = later["Patient"].isin(other["Patient"]).sum()
    files = validate(later, other).tables["leave_one_out"].query("pipeline == 'ensemble'")
    assert list(files["training_rows"]) == [400 + 190, 400 + 300 - shared]


def test_the_pooled_auc_matches_statsmodels():
    effects, errors = np.array([0.6, 1.9, 1.1, 1.5]), np.array([0.2, 0.3, 0.15, 0.25])
    ends = {"auc": 0, "auc_low": -1.959964, "auc_high": 1.959964}
    table = pd.DataFrame({k: 1 / (1 + np.exp(-effects - z * errors)) for k, z in ends.items()})
    ours = pooled_aucs(table.assign(pipeline="auto")).iloc[0]
    theirs = combine_effects(effects, errors**2, method_re="dl", use_t=True)
    plain, adjusted = theirs.conf_int()[1], theirs.conf_int()[3]
    expected = np.array([theirs.mean_effect_re, min(plain[0], adjusted[0])])
    assert list(ours[["auc", "auc_low"]]) == pytest.approx(1 / (1 + np.exp(-expected)), abs=1e-5)
    assert ours["i_squared"] == pytest.approx(theirs.i2, abs=1e-5)
