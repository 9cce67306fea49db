"""A real cohort that looks new, but whose patients were all in development."""

import pytest

from support import SHARED
from tests.apply.locked_samples import command

GUILIN = SHARED / "cohorts" / "guilin"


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
