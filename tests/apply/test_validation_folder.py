"""What a validation keeps for its paper, and what its folder can do alone."""

import shutil

import pandas as pd
import pytest

import penux_bench
from penux_leaderboard.readers_words import in_readers_words
from tests.apply.locked_samples import command, patients

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
WORDS = """column,label,unit,levels
Severe,Severe pancreatitis,,
Calcium,Serum calcium,mmol/L,
Cause,Aetiology,,other=Other; biliary=Gallstones; alcohol=Alcohol
"""


@pytest.fixture(scope="module")
def new():
    table = patients(300, seed=2).assign(Sex=1)
    table.loc[[0, 50, 100], "Sex"] = 2
    return table


@pytest.fixture(scope="module")
def alone(locked_run, new, tmp_path_factory):
    """With no run beside it, and no private folder."""
    folder = tmp_path_factory.mktemp("alone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("penux_bench.api.pages._draw", lambda *arguments: None)
        penux_bench.validate(locked_run, new, out=folder / "first")
    shutil.rmtree(folder / "first/private")
    return penux_bench.Run((folder / "first").rename(folder / "sent"))


def test_it_holds_the_shareable_part_of_its_run(alone, locked_run):
    assert alone.development.manifest == locked_run.manifest and locked_run.development is None
    for name, table in locked_run.tables.items():
        pd.testing.assert_frame_equal(alone.development.tables[name], table)
    assert [file.name for file in alone.path.rglob("manifest.json")] == ["manifest.json"]


def test_each_curve_has_development_and_the_new_cohort(alone, locked_run):
    for name in ("smooth_calibration", "decision", "risk_distribution"):
        both = alone.tables[f"validation_{name}"].query("pipeline == 'ensemble'")
        for cohort, run in (("development", locked_run), ("new cohort", alone)):
            own = run.tables[name].query("pipeline == 'ensemble'")
            found = both[both["cohort"] == cohort].drop(columns="cohort")
            assert len(own) and found.to_numpy().tolist() == own.to_numpy().tolist()


def test_the_patients_stand_side_by_side_with_no_small_count(alone, new):
    table, old = alone.tables["validation_baseline"], patients(400, seed=1)
    causes = table[table["variable"] == "Cause"].set_index("level")
    assert causes["first"].to_dict() == old["Cause"].value_counts().to_dict()
    assert causes["second"].to_dict() == new["Cause"].value_counts().to_dict()
    [crp] = table[table["variable"] == "CRP"].to_dict("records")
    assert (crp["first"], crp["second"]) == pytest.approx((old.CRP.median(), new.CRP.median()))
    assert crp["second_missing"] == new["CRP"].isna().sum()
    assert list(table["summary"][table["variable"] == "Sex"]) == ["withheld"]
    sex = alone.tables["shift"].set_index("feature").loc["Sex"]
    assert pd.isna(sex["new_share"]) and abs(sex["smd"]) > 1


@pytest.mark.parametrize("keeps_development", [True, False])
def test_report_gives_it_a_dictionary(alone, keeps_development, tmp_path, no_pages):
    folder = shutil.copytree(alone.path, tmp_path / "copy")
    if not keeps_development:
        manifest = folder / "manifest.json"
        manifest.write_text(manifest.read_text().replace('"development": {', '"unknown": {'))
    (words := tmp_path / "words.csv").write_text(WORDS)
    assert command("report", folder, "--dictionary", words).exit_code == 0
    run = penux_bench.Run(folder)
    assert run.dictionary.event == "Severe pancreatitis"
    table = in_readers_words(run).tables["validation_baseline"]
    assert "Serum calcium (mmol/L)" in set(table["variable"])
    causes = table["level"][table["variable"] == "Aetiology"]
    assert list(causes) == ["Other", "Gallstones", "Alcohol"]
    assert bool(run.development) == keeps_development
    assert (run.development or run).dictionary == run.dictionary
