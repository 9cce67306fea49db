import json
import pickle
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import penux_bench
from tests.apply.locked_samples import command, patients
from tests.leaderboard.chromium import opened, show_everything


@pytest.fixture(scope="module")
def site(locked_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("publishing")
    validation = penux_bench.validate(locked_run, patients(300, seed=2), out=folder / "later")
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(pickle, "loads")
        result = command("publish", locked_run.path, validation.path, "--out", folder / "site")
    assert result.exit_code == 0, result.stderr
    return folder / "site"


def test_a_reader_can_walk_the_site(site, locked_run):
    blend = locked_run.leaderboard.set_index("pipeline").loc[locked_run.recommended]
    with opened(site / "index.html") as page:
        show_everything(page)
        listed = page.get_by_role("row").filter(has_text="-fold").first.inner_text()
        assert f"{blend['auc']:.3f}" in listed and "ensemble" in listed
        assert "One cohort cannot show" in page.inner_text("main")
        row = page.get_by_role("row").filter(has_text="later").first.inner_text()
        assert "later" in row and "run" in row and "Severe = yes" in row
        links = page.locator("main a[href]:not([role=tab])").evaluate_all(
            "all => all.map(a => a.getAttribute('href'))"
        )
        assert len(links) > 50
        assert all((site / address).is_file() for address in links)
        page.get_by_role("link", name="later", exact=True).first.click()
        assert "Validation on" in page.inner_text("h1")
        page.get_by_role("link", name="All cohorts").click()
        assert page.inner_text("h1") == "Methods compared across cohorts"
    as_json, as_csv = (
        pd.read_json(site / "tables/results.json"),
        pd.read_csv(site / "tables/results.csv"),
    )
    assert as_json["auc"].to_numpy() == pytest.approx(as_csv["auc"].to_numpy(), nan_ok=True)


def test_an_export_is_published_only_while_it_is_passed(site, locked_run, tmp_path):
    assert not (site / "models").exists()
    export = penux_bench.export(locked_run, tmp_path / "Our model", pipeline="logistic")
    (export / "calculator.html").write_text("<script>anything</script>")
    for sources in ([export], [locked_run, export]):
        front = penux_bench.publish(sources, out=tmp_path / "site")
        assert 'href="models/our-model/model-card.html"' in front.read_text("utf-8")
    with opened(front, width=390) as page:
        expect(page.locator(".role-axis-title").first).to_be_in_viewport()
        page.get_by_role("link", name="Calculator").click()
        expect(page.get_by_role("button", name="New patient")).to_be_visible()
    penux_bench.publish(locked_run, out=front.parent)
    assert not [*front.parent.glob("models/*")]


def test_no_key_value_or_risk_of_a_patient_reaches_the_site(site, locked_run):
    files = [file for file in site.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".html", ".csv", ".json", ".js", ""}
    assert not any("private" in file.parts[len(site.parts) :] for file in files)
    text = "\n".join(file.read_text("utf-8") for file in files if file.suffix != ".js")
    everyone = pd.concat([patients(400, seed=1), patients(300, seed=2)])
    assert not re.search(r"key\dx\d{5}", text, re.IGNORECASE)
    hashed = locked_run.read("private/locked/development.parquet")["key"]
    assert not set(hashed) & set(re.findall(r"[0-9a-f]{24}", text))
    numbers = set(re.findall(r"\d+\.\d{5,}", text))
    values = everyone[["Calcium", "CRP", "Urea *[x](y)*"]].map(repr)
    # A median can be somebody's value; two values of one patient would be the start of a row.
    assert values.isin(numbers).sum(axis=1).max() <= 1
    assert values.isin(numbers).sum(axis=None) <= 10
    risks = locked_run.predictions.query("pipeline == 'logistic+none'")["risk"]
    assert sum(repr(risk) in numbers or f"{risk:.10f}" in numbers for risk in risks) <= 10


def test_publishing_replaces_only_its_own_files(locked_run, copied_run, tmp_path):
    site = tmp_path / "site"
    assert command("publish", locked_run.path, copied_run, "--out", site).exit_code == 0
    assert set(pd.read_csv(site / "methods.csv")["cohorts"]) == {1}, "a rerun is the same cohort"
    (site / "CNAME").write_text("mine")
    assert command("publish", locked_run.path, "--out", site).exit_code == 0
    assert [folder.name for folder in (site / "runs").iterdir()] == ["run"]
    assert (site / "CNAME").read_text() == "mine"
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "index.html").write_text("mine")
    for out in (theirs, tmp_path, copied_run):
        assert command("publish", copied_run, "--out", out).exit_code == 2
    assert (theirs / "index.html").read_text() == "mine"


def test_publishing_keeps_an_edit_and_takes_over_a_site_of_the_release(locked_run, tmp_path):
    former = ["index.html", "runs/gone/index.html"]
    (tmp_path / "runs/gone").mkdir(parents=True)
    for name in former:
        (tmp_path / name).write_text("as released")
    (tmp_path / ".penux-site.json").write_text(json.dumps(former))
    front = penux_bench.publish(locked_run, out=tmp_path)
    assert not [*tmp_path.glob("runs/gone"), *tmp_path.glob("*-edited-*"), *tmp_path.glob("*.json")]
    front.write_text("mine")
    with pytest.warns(UserWarning, match="index-edited-"):
        penux_bench.publish(locked_run, out=tmp_path)
    assert [file.read_text() for file in tmp_path.glob("*-edited-*")] == ["mine"]
    assert "<h1" in front.read_text("utf-8")
