"""The tutorial in docs/new-cohorts.md, as it is written, and a real cohort that is no new one."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.apply.locked_samples import command

ROOT = Path(__file__).parents[2]
GUILIN = ROOT.parent / "shared" / "cohorts" / "guilin"


def test_the_tutorial_gives_a_run_a_validation_an_export_and_a_site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "new-cohorts.md").read_text("utf-8")
    split, commands = re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)[:2]
    exec(split, {})
    for line in commands.splitlines():
        words = shlex.split(line)[1:]
        fewer = ["--models", "logistic,xgboost", "--no-explain", "--jobs", 1] * (words[0] == "run")
        result = command(*words, *fewer)
        assert result.exit_code == 0, result.stderr
    results = pd.read_csv("site/tables/results.csv").query("pipeline == 'ensemble'")
    assert (results["n"].sum(), results["events"].sum()) == (1500, 188)
    assert results["auc"].between(0.75, 0.95).all()
    assert len(pd.read_csv("risks.csv")) == results["n"].iloc[1]
    assert Path("model/calculator.html").exists()


@pytest.mark.skipif(not GUILIN.exists(), reason="the Guilin cohorts are absent")
def test_lnn_is_no_external_cohort(tmp_path):
    flags = ["--outcome", "Diagnostic Result", "--positive", 0, "--preset", "quick", "--no-explain"]
    run, out = tmp_path / "run", tmp_path / "validation"
    command(
        "run", GUILIN / "multiml.csv", *flags, "--models", "logistic", "--jobs", 1, "--out", run
    )
    result = command("validate", run, GUILIN / "lnn.xlsx", "--out", out)
    assert result.exit_code == 2
    assert "All 569 patients of lnn were in the development cohort" in result.stderr
    assert not out.exists()
