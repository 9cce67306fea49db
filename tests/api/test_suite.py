"""`suite`: several cohorts on one set of workers, and the stored results beside them."""

import json
import os
import signal
import subprocess
import time

import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

import penux_bench
from penux_bench import Dataset, InputError, Model
from penux_leaderboard.site import joining
from support import COMMAND, cli, cohort, environment, predictions
from tests.apply.locked_samples import command as in_process

QUICK = {"preset": "quick", "explain": False}
FLAGS = ["--outcome", "severe", "--group", "patient", "--preset", "quick", "--no-explain"]
FEW_FOLDS = ["--folds", "2", "--inner-folds", "2"]
NAME = "Zofia Wrobel"
WARDS = [
    Dataset(
        f"ward-{n}",
        lambda n=n: cohort(150, seed=n),
        settings={"outcome": "severe", "group": "patient", "folds": 2, "inner_folds": 2},
        suite="wards",
    )
    for n in range(3)
]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(3):
        cohort(150, seed=n).to_csv(tmp_path / f"ward{n}.csv", index=False)
    return [f"ward{n}.csv" for n in range(3)]


def test_a_cohort_that_fails_is_reported_and_the_others_are_what_run_gives(files, tmp_path):
    cohort(150).assign(severe=[NAME, "b", "c"] * 50).to_csv(tmp_path / "bad.csv", index=False)
    flags = [*FLAGS, *FEW_FOLDS, "--models", "logistic,knn"]
    words = ["suite", "bad.csv", *files, files[0], *flags]
    done = cli(*words, "--out", "site", "--runs", "runs", cwd=tmp_path)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "bad.csv failed" in done.stdout and NAME in done.stdout and "[4/4]" in done.stderr
    methods = pd.read_csv(tmp_path / "site/methods.csv").set_index("method")
    assert methods.cohorts[["logistic", "knn"]].tolist() == [3, 3]
    assert "bad.csv" in (tmp_path / "site/index.html").read_text()
    published = [file for file in (tmp_path / "site").rglob("*") if file.is_file()]
    assert not any(NAME.encode() in file.read_bytes() for file in published)
    alone = in_process("run", files[2], *flags, "--out", "one")
    assert alone.exit_code == 0
    (within,) = (tmp_path / "runs").glob("ward2-*")
    pd.testing.assert_frame_equal(predictions(within), predictions(tmp_path / "one"))


def test_files_datasets_and_experiments_mix_and_no_run_lands_in_the_site(files, tmp_path):
    cohort(150, seed=7).rename(columns={"severe": "died"}).to_csv(tmp_path / "icu.csv", index=False)
    stated = 'data = "icu.csv"\noutcome = "died"\ngroup = "patient"\n'
    (tmp_path / "own.toml").write_text(stated)
    (tmp_path / "inside.toml").write_text(stated + 'out = "site/run"')
    sources = files[0], "own.toml", "inside.toml", "post-ercp"
    done = in_process("suite", *sources, *FLAGS, "--models", "logistic", "--out", "site")
    assert "inside.toml failed" in done.stdout and done.stdout.count("failed") == 1
    assert not list((tmp_path / "site").rglob("private"))
    cohorts = pd.read_csv(tmp_path / "site/methods.csv").set_index("method").cohorts
    # Only post-ercp has stored results, and so more than one model for `auto` to choose from.
    assert cohorts[["logistic", "xgboost", "auto"]].tolist() == [3, 1, 1]


def test_ctrl_c_stops_at_once_and_the_command_resumes(files, tmp_path):
    words = [
        "suite",
        *files[:2],
        *FLAGS,
        "--folds",
        "3",
        "--models",
        "logistic,decision_tree",
        "--trials",
        "4",
    ]
    options = {"cwd": tmp_path, "env": environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *words], **options) as running:
        while running.poll() is None and not any(tmp_path.glob("penux-runs/*/private/fits/[!.]*")):
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        said = running.communicate(timeout=60)[1]
    assert "repeat the command to resume" in said and "failed" not in said
    fits = {file: file.stat().st_ino for file in tmp_path.glob("penux-runs/*/private/fits/[!.]*")}
    assert in_process(*words).exit_code == 0
    assert fits == {file: file.stat().st_ino for file in fits}
    for folder in (tmp_path / "penux-runs").iterdir():
        assert (penux_bench.Run(folder).leaderboard.status == "ok").all()


@pytest.mark.real_workers
@pytest.mark.usefixtures("no_pages")
def test_workers_start_once_keep_few_cohorts_and_survive_a_crash(tmp_path):
    def spy(params, seed):
        from penux_bench.execute import process

        (tmp_path / f"{os.getpid()}.{len(process._workers)}.seen").touch()
        return LogisticRegression()

    def crash(params, seed):
        (tmp_path / f"{os.getpid()}.crashed").touch()
        os._exit(1)

    tables = {f"Ward {n}": cohort(120, seed=n) for n in range(4)}
    given = {
        "outcome": "severe",
        "group": "patient",
        "folds": 3,
        "inner_folds": 2,
        "jobs": 2,
        **QUICK,
    }
    given |= {"out": tmp_path / "site", "runs": tmp_path / "runs"}
    suite = penux_bench.suite(tables, models=Model("spy", spy), **given)
    seen = [file.name.split(".") for file in tmp_path.glob("*.seen")]
    assert len({pid for pid, _, _ in seen}) == 2 and max(int(held) for _, held, _ in seen) <= 3
    assert list(suite.runs) == list(tables) and "Ward 3" in suite.page.read_text()

    two = [tables["Ward 0"], tables["Ward 1"]]
    suite = penux_bench.suite(
        two, models=["logistic", Model("crash", crash)], **given | {"jobs": 1}
    )
    for run in suite.runs.values():
        status = run.leaderboard.set_index("pipeline").status
        assert status["logistic+none"] == "ok" and status["crash+none"] == "failed"
    # One retry for each cohort, and then the pipeline's other tasks are given up.
    assert len(list(tmp_path.glob("*.crashed"))) == 4


@pytest.mark.parametrize(
    "sources, settings, advice",
    [
        ([], {}, "at least one"),
        (["post-ercp"], {"runs": "site/runs"}, "would be published"),
        (["post-ercp"], {"out": "."}, "Choose another --out"),
        (["post-ercp"], {"store": "."}, "Choose another --store"),
        (["ward0.csv"], {"store": "kept"}, "anybody can repeat"),
        (["post-ercp", "breast-cancer"], {"models": "logistc"}, "Did you mean 'logistic'"),
    ],
)
def test_mistakes_stop_before_any_fit(sources, settings, advice, files, tmp_path):
    with pytest.raises(InputError, match=advice):
        penux_bench.suite(*sources, **{"out": "site", "scheduler": "unused:1"} | settings)
    assert not list(tmp_path.rglob("manifest.json"))


@pytest.mark.usefixtures("no_pages")
def test_a_mistyped_source_does_not_turn_column_flags_away_from_the_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"plugins": WARDS, "models": "logistic", "drop": "noise", **QUICK}
    suite = penux_bench.suite("ward-0", "wrad-1", **given)
    assert list(suite.failures) == ["wrad-1"]
    assert suite.runs["ward-0"].manifest["settings"]["drop"] == ["noise"]


@pytest.mark.usefixtures("no_pages")
def test_a_new_model_is_ranked_among_stored_results_that_match(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(joining, "FOLDERS", [tmp_path / "results"])
    lda = Model("lda", lambda params, seed: LinearDiscriminantAnalysis())

    def ranked(**settings):
        suite = penux_bench.suite("wards", plugins=[*WARDS, lda], jobs=1, **QUICK | settings)
        return suite, suite.methods.set_index("method").sort_index()

    _, together = ranked(models="logistic,knn,lda")
    _, old = ranked(models="logistic,knn", store="results/old")
    about = json.loads((tmp_path / "results/old/about.json").read_text())
    assert about["command"].startswith("penux-bench suite wards --preset quick --models logistic,")
    suite, joined = ranked(models="lda")
    assert all(run.manifest["plan"]["pipelines"] == ["lda+none"] for run in suite.runs.values())
    paired = ["cohorts", "difference", "difference_low", "difference_high"]
    models, blends = ["knn", "lda", "logistic"], ["auto", "ensemble"]
    pd.testing.assert_frame_equal(joined.loc[models, paired], together.loc[models, paired])
    pd.testing.assert_frame_equal(joined.loc[blends, paired], old.loc[blends, paired])
    results = pd.read_csv(suite.page.parent / "tables/results.csv").groupby("pipeline")["stored"]
    assert results.all()[["knn+none", "ensemble"]].all() and not results.any()["lda+none"]
    assert "the only one fitted" in suite.page.read_text("utf-8")
    _, wider = ranked(models="lda", imbalance="none,smote,downsample")
    pd.testing.assert_frame_equal(wider, joined)
    with pytest.raises(InputError, match="would be lost"):
        penux_bench.suite("ward-0", plugins=WARDS, store="results/old")
    for other in (
        {"imbalance": "smote"},
        {"seed": 1},
        {"trials": 2},
        {"threshold": 0.2},
        {"drop": "noise"},
    ):
        run = penux_bench.run("ward-0", plugins=[*WARDS, lda], models="lda", **QUICK | other)
        with pytest.warns(UserWarning, match="No stored result.*--preset quick"):
            assert joining.StandingResults()(run) is None
