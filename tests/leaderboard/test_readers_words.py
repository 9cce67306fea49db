"""A dictionary's words, and pipelines' names in words, on the page and in the paper's files."""

import json
import shutil
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import penux_bench
from penux_bench.cli import main
from penux_bench.data.dictionary.entries import Dictionary, Entry
from penux_bench.results.run import Run
from penux_leaderboard.readers_words import worded_table
from tests.leaderboard.reading import markup, paragraphs, words
from tests.support import ROOT, cohort, contents

ODD = "=Urea <b>& 5%_$"
DICTIONARY = f"""column,label,unit,levels,min,max
severe,Course,,1=Severe pancreatitis; 0=Mild
calcium,Calcium,mmol/L,,-9,9
urea,{ODD}
sex,Sex,,2=Woman; 1=Man
cause,Cause,,other=Another cause; gallstone=Gallstones; alcohol=Alcohol; Zq7=Dr Rare's trial
bisap,BISAP
patient,Secret heading
"""
SETTINGS = {
    "outcome": "severe",
    "models": "logistic,additive",
    "imbalance": "none,smote",
    "subgroups": ["sex", "cause"],
    "scores": ["bisap"],
    "reference": "bisap",
    "folds": 2,
    "inner_folds": 2,
    "trials": 1,
    "jobs": 1,
}


def coded_cohort(seed=0):
    table, rng = cohort(240, seed), np.random.default_rng(seed)
    table["sex"] = np.where(rng.random(len(table)) < 0.3 + 0.4 * table.severe, 1, 2)
    table["bisap"] = (table.crp + rng.normal(2, 2, len(table))).round().clip(0, 5)
    table.loc[:1, "cause"] = "Zq7"
    return table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    (folder / "words.csv").write_text(DICTIONARY)
    penux_bench.run(coded_cohort(), **SETTINGS, dictionary=folder / "words.csv", out=folder / "run")
    return folder


@pytest.fixture(scope="module")
def run(folder):
    return Run(folder / "run")


def first_column(file):
    return [row.cells[0].text for row in docx.Document(file).tables[0].rows]


def test_the_page_speaks_in_the_readers_words_and_keeps_stored_names_findable(run):
    html, lead = markup(run), paragraphs(run, "lead")
    text = words(html.replace("><", "> <"))
    assert "The event, Severe pancreatitis, occurred" in lead
    assert "It beat the clinical score BISAP" in lead and "the one primary test" in lead
    for said in ("Dependence on Calcium (mmol/L)", "By Sex", "Sex: Man", ODD, "Gallstones against"):
        assert said in text
    assert "Logistic regression with SMOTE logistic+smote" in text
    assert '<option value="logistic+smote">Logistic regression with SMOTE<' in html
    assert text.index("Cause: Gallstones") < text.index("Cause: Alcohol")
    assert "<b>&" not in html
    assert "SMOTE" in text.split("The typical effect of each handler")[1].split("Medians over")[0]
    assert "a blend of several" in lead and "the models behind it" in text


def test_a_number_with_two_codes_has_an_odds_ratio_between_their_names():
    words = Dictionary(entries={"sex": Entry(levels={"2": "Woman", "1": "Man"})})
    ratios = pd.DataFrame({"feature": ["sex", "age"], "step": 1.0, "contrast": "per 1"})
    worded = worded_table(words, "odds_ratios", ratios)
    assert list(worded["contrast"]) == ["Woman against Man", "per 1"]


def test_the_papers_files_do_too(run):
    paper = run.path / "manuscript"
    assert {"Calcium (mmol/L)", "Sex: Man", ODD} <= set(first_column(paper / "baseline.docx"))
    assert (
        r"=Urea \textless{}b\textgreater{}\& 5\%\_\allowbreak{}\$ &"
        in (paper / "baseline.tex").read_text()
    )
    _, first, *rest = first_column(paper / "performance.docx")
    assert first == "Blend of models (primary model)"
    assert "BISAP score (reference)" in rest
    assert "Sex & Woman against Man &" in (paper / "supplement.tex").read_text()
    methods = (paper / "methods.txt").read_text()
    assert "predicted was severe pancreatitis." in methods and "+none" not in methods
    assert "was the BISAP score." in methods and "the reference was the primary test" in methods


def test_unused_entries_and_rare_names_reach_no_shared_file(run):
    for file, content in contents(run.path).items():
        if "private" not in file.relative_to(run.path).parts:
            text = (
                zipfile.ZipFile(file).read("word/document.xml") if file.suffix == ".docx" else b""
            )
            assert not any(s in content + text for s in (b"Secret", b"Dr Rare", b"Zq7")), file


def test_a_dictionary_changes_no_fit_and_report_gives_it_as_run_does(folder, run, tmp_path):
    copy = shutil.copytree(run.path, tmp_path / "run")
    fits = contents(copy / "private/fits")
    bare = penux_bench.run(coded_cohort(), **SETTINGS, out=copy)
    assert contents(copy / "private/fits") == fits
    assert bare.manifest["identity"] == run.manifest["identity"]
    assert bare.dictionary.event == "severe = 1"
    pd.testing.assert_frame_equal(bare.tables["baseline"], run.tables["baseline"])
    line = ["report", str(copy), "--dictionary", str(folder / "words.csv")]
    assert CliRunner().invoke(main, line).exit_code == 0
    assert Run(copy).dictionary == run.dictionary
    assert "Calcium (mmol/L)" in Run(copy).page.read_text("utf-8")
    shutil.rmtree(copy / "private")
    assert penux_bench.report(copy, dictionary=folder / "words.csv").dictionary == run.dictionary


def test_a_validation_leads_with_the_recommended_model_in_its_runs_words(folder, run):
    new = coded_cohort(seed=1).drop(columns="patient").iloc[2:]
    checked = penux_bench.validate(run, new, out=folder / "validation")
    lead, row = (
        paragraphs(checked, "lead"),
        checked.leaderboard.set_index("pipeline").loc["ensemble"],
    )
    page = words(markup(checked))
    assert f"(AUC {row.auc:.3f}," in lead and "The model is a blend of 2 models" in page
    assert "The event, Severe pancreatitis," in page and "beat the clinical score BISAP" in page
    assert "Calcium (mmol/L)" in page


def test_a_released_run_takes_a_dictionary_and_still_reads_truly(tmp_path):
    zipfile.ZipFile(ROOT / "tests/apply/stored_run_1.zip").extractall(tmp_path)
    stored = next(tmp_path.rglob("manifest.json"))
    audit = json.loads(stored.read_bytes())["audit"]
    number = next(c for c in audit["columns"] if (c["role"], c["kind"]) == ("predictor", "number"))
    levels = f"{audit['event']}=Our event"
    (file := tmp_path / "words.csv").write_text(
        f"column,label,levels\n{number['name']},Our label\n{audit['outcome']},,{levels}"
    )
    line = ["report", str(stored.parent), "--dictionary", str(file)]
    assert CliRunner().invoke(main, line).exit_code == 0
    run = Run(stored.parent)
    lead, text = paragraphs(run, "lead"), words(markup(run))
    assert "Our event" in lead and "Our label" in text
    assert "Picked for its test results, the final model" in lead
    for untrue in ("Chosen the same way", "recommended blend", "prespecified test", "max-T"):
        assert untrue not in text
