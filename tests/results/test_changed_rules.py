"""Other decision rules reuse a folder's fits, and nothing that was made under the old is lost."""

import pytest

import penux_bench
from penux_bench import InputError
from penux_bench.notes import Notice
from penux_bench.results.outline import conditions
from support import cohort

SMALL = {"outcome": "severe", "group": "patient", "models": "logistic", "imbalance": "none"}
SMALL |= {"trials": 1, "folds": 2, "inner_folds": 2, "explain": False, "jobs": 1}


@pytest.mark.filterwarnings("ignore:Values outside")
def test_a_new_threshold_reuses_the_fits_and_keeps_the_former_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, new = cohort(), cohort(seed=1).assign(patient=lambda t: "new " + t["patient"].map(str))

    def fits(run):
        return {file: file.stat().st_mtime_ns for file in run.path.glob("private/fits/*")}

    first = penux_bench.run(table, **SMALL)
    stored, before = fits(first), penux_bench.predict(first, new, contributions=0)
    penux_bench.validate(first, new)
    penux_bench.predict(first, new[:1], interval=True)
    with pytest.warns(Notice, match="former results and models are kept"):
        second = penux_bench.run(table, **SMALL, threshold="sensitivity:0.9:0.8")

    assert second.path == first.path and stored and fits(second) == stored
    assert "in new patients with 80% assurance" in second.page.read_text("utf-8")
    assert "assurance needs at least" not in second.page.read_text("utf-8")
    [kept] = second.path.glob("private/superseded/*")
    assert penux_bench.predict(kept, new, contributions=0).equals(before)
    after = penux_bench.predict(second, new, contributions=0)
    assert after["risk"].equals(before["risk"]) and after["alert"].sum() > before["alert"].sum()
    assert conditions(first.manifest) != conditions(second.manifest)
    with pytest.raises(InputError, match="differs in: validated run"):
        penux_bench.validate(second, new)


def test_an_assurance_that_the_events_cannot_support_is_called_nominal(tmp_path):
    run = penux_bench.run(cohort(), **SMALL, threshold="sensitivity:0.98:0.95", out=tmp_path)
    assert "assurance needs at least 149 events" in run.page.read_text("utf-8")
    assert "a nominal figure" in (tmp_path / "manuscript/methods.txt").read_text("utf-8")


def test_uncalibrated_risks_are_not_all_alerts(tables_of):
    given = {"outcome": "severe", "group": "patient", "imbalance": "downsample", "calibrate": False}
    assert tables_of(cohort(), **given)[0]["leaderboard"]["specificity"].min() > 0.5
