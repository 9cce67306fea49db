"""The same command gives the same predictions, however it is run or interrupted."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest

from penux_bench.model.search import RANDOM_TRIALS
from support import (
    COMMAND,
    ROOT,
    WITHOUT_PAPER,
    cli,
    cohort,
    contents,
    environment,
    install,
    leaderboard,
    predictions,
)
from tests.apply.locked_samples import command as in_process

FLAGS = ["--outcome", "severe", "--imbalance", "none,smote", "--folds", "3"]
# Enough for the sampler to propose a trial from the earlier ones.
FLAGS += ["--trials", str(RANDOM_TRIALS + 1)]
MODELS = "logistic,xgboost,mlp"


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    file = tmp_path_factory.mktemp("cohort") / "cohort.csv"
    cohort().to_csv(file, index=False)
    return ["run", str(file), *FLAGS, "--models", MODELS]


@pytest.fixture(scope="module")
def original(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("one-worker")
    done = cli(*command, "--jobs", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    assert re.search(r"auto +0\.\d{3} \(0\.\d{3}–", done.stdout)
    assert done.stdout.strip().endswith(str(out / "leaderboard.html"))
    return out


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def fits(out):
    return sorted((out / "private" / "fits").glob("*.npz"))


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(*words, **options):
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*WITHOUT_PAPER, *map(str, words)], **pipes, **options)


def assert_same_results(a, b):
    pd.testing.assert_frame_equal(predictions(a), predictions(b), check_exact=True)
    for name in ("shap_importance", "learning_curve", "hyperparameters"):
        tables = [pd.read_parquet(out / "tables" / f"{name}.parquet") for out in (a, b)]
        pd.testing.assert_frame_equal(*tables)


def test_two_workers_resumed_after_ctrl_c_and_kill_match_one_worker(command, original, tmp_path):
    words = [*command, "--jobs", 2, "--out", tmp_path]
    process = start(*words, start_new_session=True)
    wait_until(lambda: len(fits(tmp_path)) >= 2)
    os.killpg(process.pid, signal.SIGINT)
    message = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "repeat the command" in message and "Traceback" not in message

    so_far = len(fits(tmp_path))
    process = start(*words)
    wait_until(lambda: len(fits(tmp_path)) > so_far)
    process.send_signal(signal.SIGSTOP)
    second = in_process(*words)
    assert second.exit_code == 2 and "Another run is writing" in second.stderr
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    assert not (tmp_path / "leaderboard.csv").exists()
    assert "has not finished" in in_process("report", tmp_path).stderr

    kept = len(fits(tmp_path))
    done = cli(*words)
    assert f"Reused {kept} stored results" in done.stderr
    assert_same_results(original, tmp_path)


def test_truncated_files_are_made_again(command, original, copy):
    for file in [*fits(copy)[:2], copy / "manifest.json", copy / "private/predictions.parquet"]:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    done = in_process(*command, "--out", copy)
    assert "computed 2." in done.stderr
    assert_same_results(original, copy)


def test_a_write_that_fails_loses_nothing(command, copy):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before = contents(copy)
    done = cli(*command, "--jobs", 1, "--out", copy, preexec_fn=small_disk)
    assert done.returncode == 1
    assert "Finished work is kept" in done.stderr and "Traceback" not in done.stderr
    assert contents(copy) == before


def test_a_newly_installed_model_is_the_only_one_fitted(command, original, copy, tmp_path):
    source = (ROOT / "plugins/example/penux_lda.py").read_text()
    site = install(tmp_path / "site", "penux_lda", source.replace('"lda"', '"added"'))
    written = {file: file.stat().st_mtime_ns for file in fits(copy)}
    words = [*command[:-1], f"{MODELS},added", "--jobs", 1, "--out", copy]

    done = cli(*words, path=[site])

    # Only the best pipeline is refitted on its leading predictors, once in each of three folds.
    is_best = leaderboard(copy).query("kind == 'model'").model.iloc[0] == "added"
    # Only the blend's members are refitted on halves, and the new model may displace one.
    before, after = (
        set(pd.read_parquet(out / "tables/choices.parquet").query("locked").member)
        for out in (original, copy)
    )
    unused = 3 * is_best + len(before - after)
    assert f"Reused {len(written) - unused} stored results" in done.stderr
    assert {file: file.stat().st_mtime_ns for file in written} == written
    assert leaderboard(copy).status["added+smote"] == "ok"
    assert leaderboard(copy).auc["xgboost+smote"] == leaderboard(original).auc["xgboost+smote"]

    added = len(fits(copy)) - len(written)
    (site / "penux_lda.py").write_text(source.replace('"lda"', '"added"') + "# edited\n")
    assert f"computed {added}." in cli(*words, path=[site]).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--seed", "1"], "seed"),
        (["--drop", "urea"], "cohort"),
        (["--models", "logistic"], "would remove"),
    ],
)
def test_another_experiments_folder_is_left_alone(command, copy, change, cause):
    before = contents(copy)
    done = in_process(*command, *change, "--out", copy)
    assert done.exit_code == 2
    assert "different experiment" in done.stderr and cause in done.stderr
    assert contents(copy) == before


def test_a_folder_that_is_no_run_is_left_alone(command, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my web app"}')
    for out in (tmp_path, tmp_path / "manifest.json"):
        done = in_process(*command, "--out", out)
        assert done.exit_code == 2 and "not a penux-bench run" in done.stderr
    assert contents(tmp_path) == {tmp_path / "manifest.json": b'{"name": "my web app"}'}


def test_report_redraws_the_same_page_without_private_files(original, copy):
    shutil.rmtree(copy / "private")
    (copy / "leaderboard.html").unlink()
    assert in_process("report", copy).exit_code == 0
    assert (copy / "leaderboard.html").read_bytes() == (original / "leaderboard.html").read_bytes()


def test_git_ignores_the_private_folder(copy):
    subprocess.run(["git", "init", "-q", copy], check=True)
    listing = subprocess.check_output(["git", "-C", copy, "status", "-s", "-uall"], text=True)
    assert "leaderboard.csv" in listing and "private" not in listing


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, each in an empty folder of its own."""
    pytest.importorskip("distributed")
    dask = COMMAND[0].removesuffix("penux-bench") + "dask"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", tmp_path / "scheduler.json"]
    roles = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = []
    for number, role in enumerate(roles):
        (home := tmp_path / f"node{number}").mkdir()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(
            subprocess.Popen([dask, *role, *common], cwd=home, env=environment(), **quiet)
        )
    from distributed import Client

    try:
        with Client(scheduler_file=tmp_path / "scheduler.json", timeout=100) as client:
            client.wait_for_workers(2, timeout=100)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_matches_the_local_run(command, original, cluster, tmp_path):
    client, workers = cluster
    out, address = tmp_path / "run", client.scheduler.address
    source = (ROOT / "plugins/example/penux_lda.py").read_text().replace('"lda"', '"local"')
    site = install(tmp_path / "site", "only_here", source)
    refused = cli(*command[:-1], "local", "--scheduler", address, "--out", out, path=[site])
    assert refused.returncode == 2 and "only_here is 1.0 here and missing there" in refused.stderr

    process = start(*command, "--scheduler", address, "--out", out)
    wait_until(lambda: len(fits(out)) >= 4)
    workers[0].kill()
    assert len(fits(out)) < len(fits(original)) / 2
    message = process.communicate(timeout=300)[1]

    assert process.returncode == 0, message
    assert_same_results(original, out)
    held = client.run(lambda dask_worker: [n for n in dask_worker.plugins if "penux" in n])
    assert list(held.values()) == [[]]
