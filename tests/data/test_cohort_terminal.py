"""The flags and the printed audit."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohort_samples import clinic, read
from rich.console import Console

from penux_bench.cli.audit_view import MOST_LISTED, show_audit


def printed(cohort):
    console = Console(width=100, color_system=None)
    with console.capture() as capture:
        show_audit(console, cohort.audit, full=True)
    return capture.get()


def test_names_stay_text():
    text = printed(read(clinic().rename(columns={"age": "[/bold]:smile:", "CRP": "\x1b[2Jx"})))
    assert "[/bold]:smile:" in text
    assert "\\x1b[2Jx" in text
    assert "\x1b" not in text


def test_a_wide_table_is_not_listed_in_full():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 300)))
    text = printed(read(noise.assign(severe=clinic().severe, ward="A")))
    assert f"Not listed: {302 - MOST_LISTED} predictor" in text
    assert "constant" in text


@pytest.mark.parametrize(("flags", "status"), [(["--positive", "0"], 0), ([], 2)])
def test_flags_reach_the_audit(tmp_path, flags, status):
    path = tmp_path / "cohort.csv"
    clinic().assign(severe=1 - clinic().severe).to_csv(path, index=False)
    flags += ["--outcome", "SEVERE", "--known-at", "CRP=48", "--predict-at", "24", "--json"]
    command = [sys.executable, "-c", "from penux_bench.cli import main; main()", "check", path]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    if status:
        assert "--positive" in done.stderr
    else:
        audit = json.loads(done.stdout)["audit"]
        assert (audit["events"], audit["predictors"]) == (36, 4)
