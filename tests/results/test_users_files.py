"""No command replaces or deletes what a user has written, and a failed write loses nothing."""

import errno
import shutil
from pathlib import Path

import pandas as pd
import pytest

import penux_bench
from penux_bench import InputError, Run
from support import cohort, contents
from tests.apply.locked_samples import command, saved

SETTINGS = {"outcome": "severe", "models": "logistic", "preset": "quick", "jobs": 1}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return penux_bench.run(cohort(), out=tmp_path_factory.mktemp("files") / "run", **SETTINGS)


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished.path, tmp_path / "run")


def test_a_repeated_run_keeps_the_users_files_and_edits(folder, tmp_path):
    mine = [folder / n for n in ("tables/mine.parquet", "private/locked/mine.pickle", "mine.csv")]
    for file in mine:
        cohort().to_parquet(file)
    shutil.copy(folder / "tables/roc.parquet", copy := folder / "tables/roc-copy.parquet")
    (folder / "leaderboard.csv").write_text("my own notes")

    run = penux_bench.run(cohort(), out=folder, explain=False, **SETTINGS)
    assert all(file.exists() for file in (*mine, copy))
    assert [file.read_text() for file in folder.rglob("*-edited-*")] == ["my own notes"]
    assert not (folder / "tables/shap_importance.parquet").exists()
    assert "mine" not in run.tables
    command("publish", folder, "--out", tmp_path / "site")
    assert list(tmp_path.glob("site/**/roc.csv")) and not list(tmp_path.glob("site/**/mine*"))


@pytest.mark.parametrize("words", [["predict"], ["score", "--score", "crp", "--threshold", "1"]])
@pytest.mark.parametrize("edit", [lambda t: t.assign(note="ring"), lambda t: t.iloc[:0]])
def test_out_replaces_only_its_own_unchanged_file(words, edit, finished, tmp_path):
    new, out = saved(cohort(60, seed=1), tmp_path / "new.csv"), tmp_path / "out.csv"
    source = [finished.path, new] if words == ["predict"] else [new, "--outcome", "severe"]
    assert [command(*words, *source, "--out", out).exit_code for _ in range(2)] == [0, 0]
    edited = saved(edit(pd.read_csv(out)), out).read_bytes()
    refused = command(*words, *source, "--out", out)
    assert refused.exit_code == 2 and "has been changed" in refused.stderr
    assert out.read_bytes() == edited


def failing(monkeypatch, name, error):
    replace = Path.replace

    def replacing(source, target):
        if Path(target).name == name:
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replacing)


@pytest.mark.parametrize("name", ["recipe.json", "roc.parquet", "leaderboard.html"])
def test_after_a_full_disk_the_folder_is_not_finished(name, folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        failing(patch, name, OSError(errno.ENOSPC, "No space left on device"))
        penux_bench.run(cohort(), out=folder, **SETTINGS)
    with pytest.raises(InputError, match="has not finished"):
        Run(folder)
    assert penux_bench.run(cohort(), out=folder, **SETTINGS).page.exists()
    assert not list(folder.rglob("*-edited-*"))


def test_a_file_that_excel_holds_is_named_and_left_whole(finished, tmp_path, monkeypatch):
    words = ["predict", finished.path, saved(cohort(30), tmp_path / "new.csv")]
    command(*words, "--out", tmp_path / "risks.csv")
    before = contents(tmp_path)
    failing(monkeypatch, "risks.csv", PermissionError(errno.EACCES, "Access is denied"))
    held = command(*words, "--out", tmp_path / "risks.csv")
    assert held.exit_code == 2 and "risks.csv. If it is open in Excel" in held.stderr
    assert contents(tmp_path) == before
