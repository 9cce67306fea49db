"""A model that fails in new patients, as a reader meets it."""

import re

import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_leaderboard.validation.verdict import verdict
from tests.apply.locked_samples import command, patients, saved
from tests.leaderboard.chromium import opened, show_everything
from tests.leaderboard.reading import variant


@pytest.fixture(scope="module")
def failed(locked_run, tmp_path_factory):
    folder, new = tmp_path_factory.mktemp("failed"), patients(400, seed=3)
    shuffled = np.random.default_rng(0).permutation(new["Severe"])
    new = new.assign(Severe=new["Severe"].where(new.index < 30, shuffled), BMI=np.nan)
    new.loc[:6, "Severe"] = None
    table = pd.concat([new.assign(Age=12 * new["Age"]), patients(400, seed=1)[:12]])
    file, out = saved(table, folder / "a <b>ward.csv"), folder / "validation"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("penux_leaderboard.manuscript.files.write_files", lambda run: None)
        said = command("validate", locked_run.path, file, "--accept-shift", "Age", "--out", out)
    return penux_bench.Run(out), said.stdout


@pytest.fixture(scope="module")
def seen(failed):
    """What a phone shows: at first, and with everything open for each choice of pipeline."""
    with opened(failed[0].page, width=390) as page:
        found = {"opening": page.locator("main section p").all_inner_texts()}
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_role("tab", name="Results").click()
        for name in failed[0].leaderboard["pipeline"]:
            page.select_option("#pipeline", name)
            found[name] = page.get_by_role("tabpanel").inner_text()
        page.select_option("#pipeline", "ensemble")
        show_everything(page)
        found["all"] = page.inner_text("main")
    return found


def row(run, table, cohort, pipeline="ensemble"):
    rows = run.tables[table].set_index("pipeline").loc[pipeline]
    return rows.iloc[cohort] if rows.ndim == 2 else rows


def test_the_first_sentence_says_that_it_failed(failed, seen):
    first, auc = seen["opening"][0], row(failed[0], "validation", 1)["auc"]
    assert first.startswith("The model did not hold up, on the 393 records") and auc < 0.6
    assert f"better than chance (AUC {auc:.3f}" in first and "far too extreme" in first
    assert "“a <b>ward”" in first


def test_the_terminal_says_the_same(failed, seen):
    assert "\n".join(seen["opening"][:3]).replace(". 1", ".\n1") in failed[1]
    assert "reached an AUC" not in failed[1]


def test_units_empty_predictors_and_left_out_rows_are_counted_beside_it(seen):
    assert seen["opening"][1:3] == [
        "1 predictor may be in another unit or coding, and is used unconverted: Age. "
        "1 predictor is empty in every row: BMI.",
        "Left out 19 of 412 rows: 12 from patients in development and 7 with no recorded outcome.",
    ]


def test_a_model_has_one_development_auc(failed, seen):
    run = failed[0]
    [member] = run.manifest["validation"]["members"]["auto"]
    aucs = {f"{row(run, 'validation', 0, name)['auc']:.3f}" for name in ("auto", member)}
    shown = {re.search(r"\nAUC\s+([\d.]+)", seen[name])[1] for name in ("auto", member)}
    assert len(aucs) == 2 and len(shown) == 1 and shown < aucs
    assert "One locked model is both" in seen[member]


def test_a_model_has_one_slope_in_the_new_cohort(failed, seen):
    slope = row(failed[0], "validation", 1)["calibration_slope"]
    assert row(failed[0], "recalibration", 0)["slope"] == pytest.approx(slope)
    assert set(re.findall(r"(?:slope |\n)(−?\d\.\d\d)(?:,| L)", seen["all"])) == {
        f"{slope:.2f}".replace("-", "−")
    }


def test_the_locked_threshold_does_not_move(failed, seen):
    run = failed[0]
    locked = f"{row(run, 'validation_confusion', 1)['threshold']:.1%}"
    assert set(re.findall(r"(?i)threshold(?: of)?\s+(\d+\.\d%)", seen["all"])) == {locked}
    assert "set in the same way, without them" in seen["ensemble"]


def test_both_cohorts_patients_stand_side_by_side(seen):
    assert "development (n = 400)" in seen["all"] and "a <b>ward (n = 393)" in seen["all"]


def test_calibration_is_a_smooth_curve_with_its_band(seen):
    assert "restricted cubic splines with 95%" in seen["ensemble"]


@pytest.mark.parametrize(
    ("intercept", "opening"),
    [
        ((0, -0.1, 0.1), "in discrimination and in calibration,"),
        ((0, -0.9, 0.9), "in discrimination but there were too few events to judge its"),
        ((-0.3, -0.5, -0.1), "in discrimination but fell somewhat short in calibration,"),
        ((-0.8, -1, -0.6), "in discrimination but not in calibration,"),
    ],
)
def test_discrimination_and_calibration_are_judged_apart(failed, intercept, opening):
    figures = {"auc": (0.8, 0.78, 0.82), "calibration_slope": (1, 0.9, 1.1)}
    table = failed[0].tables["validation"].copy()
    for name, values in (figures | {"calibration_intercept": intercept}).items():
        table[[name, f"{name}_low", f"{name}_high"]] = values
    said = verdict(variant(failed[0], validation=table)).striptags()
    assert said.startswith(f"The model held up {opening}")
    assert ("too high on average" in said) == (intercept[0] < 0)
