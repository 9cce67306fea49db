"""The paper and the page say what happened to a study that was not tidy."""

import json
import re

import docx
import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_bench.notes import Notice
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures.files import rendered
from penux_leaderboard.manuscript.files import write_files
from penux_leaderboard.plots import axes, axis, line
from tests.apply.locked_samples import patients
from tests.leaderboard.chromium import opened
from tests.leaderboard.reading import variant

WORDS = """column,label,unit,levels,min,max
Age,,,,18,110
Smoker,,,y=Yes; n=No,,
Ward,,,N=St Mary’s; S=Eastside,,
"""
QUICK = {"outcome": "Severe", "preset": "quick", "folds": 3, "explain": False}


def cohort(count, seed):
    table, rng = patients(count, seed), np.random.default_rng(seed)
    score = (10 * (2.6 - table["Calcium"]) + rng.normal(size=count)).round()
    return table.assign(
        Score=score.where(rng.random(count) > 0.15),
        Ward=np.where(table.index < count // 2, "N", "S"),
        Smoker=rng.choice(["y", "n"], count),
    )


def text_of(run, name):
    body = docx.Document(run.path / f"manuscript/{name}.docx").element.body
    return " ".join(" ".join(each.text for each in body.xpath(".//w:p")).split())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("untidy"), cohort(400, 0)
    (folder / "words.csv").write_text(WORDS, "utf-8")
    table.loc[:39, ["Severe", "CRP"]] = None
    roles = {"scores": "Score", "reference": "Score", "site": "Ward", "threshold": "youden"}
    more = {"models": "logistic,xgboost", "dictionary": folder / "words.csv"}
    return penux_bench.run(table, out=folder / "run", **QUICK, **roles, **more)


@pytest.fixture(scope="module")
def validation(run):
    new = cohort(300, 1)
    new.loc[:8, "Age"] = 999
    mapping = {"convert": {"Calcium": 0.25}}
    new["Calcium"] *= 4
    return penux_bench.validate(run, new, mapping=mapping, out=run.path.with_name("validation"))


def test_one_threshold_is_the_locked_one_everywhere(run, validation):
    locked = f"{penux_bench.load(run).threshold_:.1%}"
    folds = run.tables["confusion"].set_index("pipeline")["threshold"][run.recommended]
    assert f"{folds:.1%}" != locked
    with opened(run.page) as page:
        page.get_by_role("tab", name="Clinical use").click()
        assert f"locked threshold is {locked}" in page.get_by_role("tabpanel").inner_text()
        assert page.locator(".slider:visible output").inner_text() == locked
    assert f"Its alert threshold was a predicted risk of {locked}" in text_of(run, "paper")
    assert f"At the alert threshold of {locked}" in text_of(validation, "paper")


def test_gaps_are_counted_in_the_records_that_were_analysed(run):
    share = cohort(400, 0)["CRP"][40:].isna().mean()
    assert f"missing for 1 predictor, in {share:.1%} of records" in text_of(run, "paper")


def test_a_scores_filled_gaps_are_disclosed_beside_its_figures(run):
    assert text_of(run, "paper").count("its gaps filled by the training median") >= 2
    assert "its gaps filled by the training median" in text_of(run, "supplement")


def test_only_settings_that_were_searched_are_called_so(run):
    spaces = run.tables["spaces"].query("model == 'xgboost'").set_index("parameter")
    assert list(spaces.index[spaces["searched"]]) == ["n_estimators"]
    used = run.tables["hyperparameters"].query("pipeline == 'xgboost+none'")["params"].iloc[0]
    assert spaces["values"]["max_depth"] == str(json.loads(used)["max_depth"])


def test_changes_to_the_new_table_are_reported_and_sites_have_their_names(validation):
    paper = text_of(validation, "paper")
    assert "We converted Calcium to the units" in paper
    assert "Impossible values were treated as unknown: 9 of Age" in paper
    assert "an impossible value: 9 cells of Age" in validation.page.read_text("utf-8")
    assert re.search(r"ranged from [\d.]+ \((St Mary’s|Eastside)\)", paper)
    assert "Smoker: Yes" in paper and re.search(r"It used \d predictors", paper)


def test_a_threshold_that_the_author_set_is_not_called_planned(run, tmp_path):
    fixed = variant(run)
    fixed.manifest = json.loads(json.dumps(run.manifest))
    fixed.manifest["plan"]["decisions"]["threshold"] |= {"name": "fixed", "fixed": True}
    fixed.path = tmp_path
    write_files(fixed)
    assert "The authors fixed the alert threshold" in text_of(fixed, "paper")
    assert "You fixed the threshold yourself" in text_of(fixed, "tripod-ai")


def test_an_overruled_audit_and_gaps_in_a_hold_out_reach_the_assessor(tmp_path):
    table = cohort(400, 2).drop(columns=["CRP", "Score", "Ward"]).assign(Year=np.arange(400) // 100)
    table["Unit"] = np.where((table["Severe"] == "yes") ^ (table.index % 100 == 0), "ICU", "ward")
    table.loc[330:, "BMI"] = np.nan
    held = {"later": {"column": "Year", "last": 1}, "test": {"fraction": 0.25}}
    settings = {"keep": "Unit", "time": "Year", "holdouts": held, "models": "logistic"}
    run = penux_bench.run(table, out=tmp_path / "run", **QUICK, **settings)
    paper = text_of(run, "paper")
    assert "No predictor had missing values in the development data" in paper
    assert "later set, values were missing for 1 predictor, in 70.0%" in paper
    assert "0 / 70 / 0" in paper
    for said in (text_of(run, "probast-ai"), run.page.read_text("utf-8")):
        assert "The audit was overruled. Kept on request, though it gives the outcome away" in said


def test_a_notebook_shows_the_pipelines_that_the_paper_shows(protocol_run):
    run = protocol_run("post-ercp")
    tuned = run.tables["hyperparameters"]
    worst = run.leaderboard.query("kind == 'model'").groupby("model")["pipeline"].last()
    chosen = variant(run, hyperparameters=tuned.assign(best_of_model=tuned.pipeline.isin(worst)))
    assert all(f"<td>{name}</td>" in chosen._repr_html_() for name in worst)


def test_letters_that_no_font_has_are_reported():
    def draw(title):
        data = pd.DataFrame({"x": [0, 1], "y": [0, 1]})
        rendered({"a": Figure("A", data, [line("x", "y")], axes(axis(title), axis("y")))})

    with pytest.warns(Notice, match="letters such as \U00012f90, so"):
        draw("Кальций \U00012f90")
