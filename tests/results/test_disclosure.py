"""Nothing of one patient reaches a shareable file, however many rows they have."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_bench import Model
from penux_bench.results.disclosure import safe_message
from support import cohort
from tests.apply.locked_samples import command
from tests.results.planted import SETTINGS, admissions, leaks, planted

QUICK = {"outcome": "severe", "models": "logistic", "preset": "quick", "jobs": 1}
EXTREMES = ["987654", "987,654", "988000", "9.88e+05"]


def quoting(text):
    def build(params, seed):
        raise RuntimeError(f"no licence for {text}")

    return Model("quoting", build)


@pytest.mark.parametrize("seed", range(3))
def test_a_word_of_one_patient_is_in_no_shareable_file(seed, tmp_path):
    (table, words), (later, more) = planted(seed), planted(100 + seed)
    table.to_csv(tmp_path / "cohort.csv", index=False)
    said = f"{' and '.join(words).upper()} at 987654.0, in '/home/some one/data/x.csv'"
    settings = SETTINGS | {"missing": {"remark": words[-2]}}
    models = ["logistic", "decision_tree", quoting(said)]
    run = penux_bench.run(tmp_path / "cohort.csv", models=models, out=tmp_path / "run", **settings)
    with pytest.warns(UserWarning):
        checked = penux_bench.validate(
            run, later, positive="yes", accept_shift="*", out=tmp_path / "validation"
        )
    assert command("publish", run.path, checked.path, "--out", tmp_path / "site").exit_code == 0

    secrets = [*words, *more, *EXTREMES, "some one"]
    assert leaks(secrets, run.path, checked.path, tmp_path / "site") == []
    assert {"subgroups", "subtypes", "odds_ratios", "shap_dependence"} <= run.tables.keys()
    assert {"east", "west"} & set(run.tables["subgroups"]["level"].str.split().explode())
    assert "RuntimeError: no licence for" in run.tables["problems"]["reason"].item()
    assert words[0].upper() in run.read("private/problems.parquet")["reason"].item()


def test_the_same_command_resumes_though_a_setting_was_withheld(tmp_path):
    table, words = planted(0)
    settings = SETTINGS | {"missing": {"cause": words[2]}, "models": "logistic", "explain": False}
    first, again = (penux_bench.run(table, out=tmp_path, **settings) for _ in range(2))
    assert again.manifest["settings"]["missing"] == [["cause", "(rare label)"]]
    assert first.manifest["identity"] == again.manifest["identity"]


def test_a_lone_extreme_value_shows_in_no_explanation(tmp_path):
    table = cohort(300)
    table.loc[table["severe"].idxmax(), "crp"] = 40
    run = penux_bench.run(table, outcome="severe", models="logistic", preset="quick", out=tmp_path)
    swarm = run.tables["shap_beeswarm"].query("feature == 'crp'")["shap"]
    assert swarm.max() < 2.5 * swarm.quantile(0.95)
    step = run.tables["odds_ratios"].set_index("feature")["step"]["crp"]
    assert step == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("cannot open /home/qx zv/model.bin", "cannot open …"),
        (r"cannot open 'C:\Users\qx zv\model.bin' at all", "cannot open … at all"),
        (r"no \\host\share\qx", "no …"),
        ("no scans/qx_zv.png here", "no … here"),
        ("no ~/qx", "no …"),
        ("bad value 12.75 on 1961-03-02", "bad value … on …"),
        ("rows [1, 0, 1]", "rows […]"),
        ("float32 and/or 2 classes, in 10^9/L", "float32 and/or 2 classes, in 10^9/L"),
    ],
)
def test_an_error_message_keeps_its_sense_but_no_path_or_value(message, shown):
    assert safe_message(message) == shown


@pytest.mark.parametrize("with_private", [True, False])
def test_report_and_publish_mend_a_folder_of_format_1(with_private, tmp_path):
    """The archive is the release's run of planted(0), with the models of the test above."""
    shutil.unpack_archive(Path(__file__).with_name("planted_run_1.zip"), tmp_path)
    run, secrets = tmp_path / "run", [*planted(0)[1], *EXTREMES]
    if not with_private:
        shutil.rmtree(run / "private")
    assert len({word for word, _ in leaks(secrets, run)}) > 5
    before = pd.read_csv(run / "leaderboard.csv")

    assert command("publish", run, "--out", tmp_path / "site").exit_code == 0
    assert leaks([*secrets, "some one"], tmp_path / "site") == []
    assert json.loads((run / "manifest.json").read_text())["format"] == 1

    for _ in range(2):
        assert command("report", run).exit_code == 0
        assert leaks([*secrets, "some one"], run) == []
    assert not list(run.rglob("*-edited-*"))
    assert pd.read_csv(run / "private/format-1/leaderboard.csv").equals(before)
    np.testing.assert_array_equal(pd.read_csv(run / "leaderboard.csv")["auc"], before["auc"])
    baseline = penux_bench.Run(run).tables["baseline"]
    assert (baseline.query("variable == 'calcium'")["summary"] != "withheld").all()


def test_edited_files_of_format_1_go_to_the_private_folder(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("planted_run_1.zip"), tmp_path)
    run = tmp_path / "run"
    shutil.copy(run / "manuscript/baseline.tex", run / "manuscript/baseline-edited-0a1b2c3d.tex")
    with (run / "manuscript/baseline.docx").open("ab") as file:
        file.write(b"mine")
    (run / "manuscript/letter.txt").write_text("mine")
    with pytest.warns(UserWarning, match="baseline.docx.*format-1"):
        penux_bench.report(run)
    assert leaks(planted(0)[1], run) == []
    kept = run / "private/format-1/manuscript"
    assert (kept / "baseline.docx").read_bytes().endswith(b"mine")
    assert (kept / "baseline-edited-0a1b2c3d.tex").exists()
    assert (run / "manuscript/letter.txt").exists()


@pytest.mark.parametrize("flag", ["drop", "keep"])
def test_a_key_that_the_folds_ignore_still_counts_patients(flag, tmp_path):
    table = admissions(np.repeat(np.arange(50), [14, *[7] * 49]))
    settings = QUICK | {flag: "Nombre", "subgroups": "cause", "subtype": "kind"}
    run = penux_bench.run(table.assign(kind=table["cause"]), out=tmp_path, **settings)
    assert run.manifest["audit"]["patients"] == len(table)
    assert leaks(["qzx"], tmp_path) == []
    assert {"alcohol", "biliary"} & set(run.tables["baseline"]["level"])


def test_a_new_table_without_its_key_shows_no_site_that_could_be_one_patient(tmp_path):
    table = admissions(np.repeat(np.arange(200), [14, *[1] * 199]))
    run = penux_bench.run(table, subgroups="cause", out=tmp_path / "run", **QUICK)
    later = admissions(np.repeat(np.arange(300), [20, *[1] * 299]), seed=1).drop(columns="Nombre")
    later["site"] = np.where(later.index < 20, "qzxsite", np.resize(["north", "south"], 319))
    with pytest.warns(UserWarning):
        checked = penux_bench.validate(run, later, site="site", out=tmp_path / "later")
    assert leaks(["qzx"], tmp_path) == []
    assert {"north", "south"} <= set(checked.tables["cohorts"]["cohort"])
