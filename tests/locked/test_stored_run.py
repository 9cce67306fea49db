"""Runs made by earlier versions still open. make_stored_run.py wrote the archives."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from penux_bench.results.run import FORMAT
from tests.locked.locked_samples import command


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_report_and_predict_open_a_stored_run(number, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"stored_run_{number}.zip"), tmp_path)
    run, patients, out = tmp_path / "run", tmp_path / "patients.csv", tmp_path / "risks.csv"
    assert command("report", run).exit_code == 0
    assert "logistic+none" in (run / "leaderboard.html").read_text("utf-8")
    for name in ("auto", "ensemble"):
        result = command("predict", run, patients, "--pipeline", name, "--out", out)
        assert "Rebuilt" in result.stderr
        expected = pd.read_csv(patients)[f"expected {name}"].to_numpy()
        assert pd.read_csv(out)["risk"].to_numpy() == pytest.approx(expected, abs=2e-3)
