"""Published cohorts, where a copy lies beside the repository."""

from pathlib import Path

import numpy as np
import pytest
from cohort_samples import names, notes, read, refusal, values

COHORTS = Path(__file__).resolve().parents[3] / "shared" / "cohorts"
pytestmark = pytest.mark.skipif(not COHORTS.is_dir(), reason="the published cohorts are absent")


def test_guilin_asks_about_the_event_and_then_groups_by_patient():
    path = COHORTS / "guilin" / "multiml.csv"
    assert "--positive" in refusal(path, outcome="Diagnostic Result")
    audit = read(path, outcome="Diagnostic Result", positive=0).audit
    found = [audit[key] for key in ("events", "group", "patients", "predictors")]
    assert found == [204, "Patient", 957, 59]


def test_zeros_for_tests_not_done_are_pointed_out():
    path = COHORTS / "guilin" / "lnn.xlsx"
    assert "--missing 0" in notes(read(path, outcome="严重程度", positive=0))
    cohort = read(path, outcome="严重程度", positive=0, missing=0)
    assert (cohort.y.sum(), cohort.audit["patients"]) == (137, 569)
    assert np.isnan(values(cohort, "钙")).mean() == pytest.approx(0.07, abs=0.01)


def test_post_ercp_by_site():
    cohort = read(COHORTS / "post-ercp" / "indo_rct.csv", outcome="outcome", site="site")
    assert list(cohort.roles["site"].value_counts()) == [413, 164, 22, 3]
    assert not {"id", "site", "bleed"} & set(names(cohort))
    assert cohort.audit["patients"] == 602


def test_birads_is_an_honest_predictor_or_a_score():
    path = COHORTS / "breast-us" / "cohort.csv"
    assert "birads" in names(read(path, outcome="label"))
    assert set(read(path, outcome="label", scores="birads").scores["birads"]) == set(range(6))
