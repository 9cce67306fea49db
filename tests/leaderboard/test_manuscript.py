"""The files that an author submits."""

import re
import shutil
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import docx
import pandas as pd
import pytest
from click.testing import CliRunner
from docx.table import Table

import penux_bench
from penux_bench.cli.group import main
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures.files import rendered
from penux_leaderboard.manuscript.files import write_files
from penux_leaderboard.manuscript.paper import tables_of
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.plots import axes, axis, line
from penux_leaderboard.standings import Standings
from penux_plugins.datasets.pancreatitis import COMPLICATIONS, simulate
from tests.conftest import ODD_NAME
from tests.leaderboard.reading import markup, paragraphs, variant, words

EXHIBIT = re.compile(r"(?:Table|Figure) S?\d+")
STUDIES = ("penux-sap", "necrosis", "pseudocyst", "validation", "export")


def cells(table):
    return [[" ".join(cell.text.split()) for cell in row.cells] for row in table.rows]


def styled(run, name, *styles):
    found = docx.Document(run.path / f"manuscript/{name}.docx").paragraphs
    return [paragraph.text for paragraph in found if paragraph.style.name in styles]


def tables(run, name):
    """By caption."""
    parts = list(docx.Document(run.path / f"manuscript/{name}.docx").iter_inner_content())
    pairs = pairwise(parts)
    return {caption.text: cells(table) for caption, table in pairs if isinstance(table, Table)}


def table(run, name, title):
    (found,) = (rows for caption, rows in tables(run, name).items() if title in caption)
    return found


def prose(run):
    return " ".join(styled(run, "paper", "Body Text"))


def auc(row):
    return f"{row['auc']:.3f} ({row['auc_low']:.3f}–{row['auc_high']:.3f})"


@pytest.fixture(scope="module")
def study(protocol_run, tmp_path_factory):
    """A protocol's run, or a validation that its model fails."""
    made = {}

    def validated(name):
        folder, source = tmp_path_factory.mktemp(name), protocol_run("post-ercp").path
        new = simulate(400, seed=2).drop(columns=COMPLICATIONS)
        new["outcome"] = new.pop("event").sample(frac=1, random_state=0).to_numpy()
        # An export is not refitted without each site, so its sites cost little.
        if site := "site" * (name == "export"):
            penux_bench.export(source, out=(source := folder / "model"))
        with pytest.warns(UserWarning, match="too good"):
            return penux_bench.validate(
                source, new, positive=1, site=site or None, out=folder / "v"
            )

    def run(name):
        if name in ("validation", "export"):
            return made.get(name) or made.setdefault(name, validated(name))
        return protocol_run(name)

    return run


def test_the_methods_say_what_ran_and_nothing_else(study):
    sap, necrosis, pseudocyst = (
        (study(name).path / "manuscript/methods.txt").read_text("utf-8") for name in STUDIES[:3]
    )
    for said in ("400 records of 200 patients", "≥ 0.98", "fixed in advance", "known by time 24"):
        assert said in sap
        assert said not in necrosis
    for said in ("simulated", "nested cross-validation with 2 outer", "nearest", "SMOTE", "Youden"):
        assert said.lower() in necrosis.lower()
        assert said.lower() not in sap.lower()
    for said in ("one-standard-error", "folds = 20", "[0, 1]", "every predictor were recorded"):
        assert said in pseudocyst
    assert "SHAP" not in pseudocyst
    assert "test set (a random 30%" in pseudocyst and "(the latest records by year)" in pseudocyst
    assert "CatBoost, XGBoost and LightGBM" in necrosis
    assert "we excluded 82 with a missing predictor" in prose(study("pseudocyst"))


def test_the_answer_gives_the_figure_on_each_holdout(protocol_run):
    run = protocol_run("pseudocyst")
    held = run.tables["validation"].query("pipeline == @run.recommended and cohort != 'training'")
    assert len(held) == 2
    for row in held.itertuples():
        assert f"{row.auc_high:.3f}) on “{row.cohort}”" in paragraphs(run, "lead")


@pytest.mark.parametrize("name", STUDIES)
def test_exhibits_are_cited_in_order_and_nothing_is_in_code(study, name):
    run = study(name)
    cited = list(dict.fromkeys(EXHIBIT.findall(prose(run))))
    captions = [c for file in ("paper", "supplement") for c in styled(run, file, "Caption")]
    labels = [EXHIBIT.match(caption)[0] for caption in captions]
    assert sorted(cited) == sorted(labels)
    for series in ("Table ", "Table S", "Figure ", "Figure S"):
        own = [label for label in cited if label.rstrip("0123456789") == series]
        assert own == [f"{series}{place}" for place in range(1, len(own) + 1)]
    for file in ("paper", "supplement"):
        text = " ".join(styled(run, file, "Body Text", "Note", "Caption"))
        text += str(list(tables(run, file).values()))
        assert not re.findall(r"\w\+(?:none|smote)|\b(?:auto|ensemble|nan)\b|“", text)


@pytest.mark.parametrize("name", STUDIES)
def test_the_checklists_point_to_what_the_documents_have(study, name):
    run, places = study(name), set()
    for file in ("paper", "supplement"):
        for paragraph in docx.Document(run.path / f"manuscript/{file}.docx").paragraphs:
            if (style := paragraph.style.name) == "Heading 1":
                places.add(chapter := paragraph.text)
            elif style == "Heading 2":
                places.add(f"{chapter}: {paragraph.text}")
            elif style == "Caption":
                places.add(paragraph.text.partition(".")[0])
    for file in ("tripod-ai", "probast-ai"):
        heading, *rows = docx.Document(run.path / f"manuscript/{file}.docx").tables[0].rows
        column = [cell.text for cell in heading.cells].index("Reported in")
        pointers = {line for row in rows for line in row.cells[column].text.splitlines()}
        assert len(pointers) > 5
        assert pointers - {"Model development", "Model evaluation"} <= places


def test_the_checklist_claims_only_what_the_run_did_and_leaves_out_no_item(study):
    def answered(name):
        return {row[0] for row in table(study(name), "tripod-ai", "Items")[1:]}

    assert answered("pseudocyst") - answered("penux-sap") == {"12d", "12f", "20c", "23b", "24"}
    assert not {"10", "13", "20c", "22"} & answered("export")
    left = re.findall(r"(?:^|; )(\d+[a-g]?),", styled(study("export"), "tripod-ai", "Body Text")[0])
    assert len({*left, *answered("export")}) == len(left) + len(answered("export")) == 52


def test_the_evidence_for_probast_is_the_runs_own(study):
    def evidence(name):
        return " ".join(row[1] for row in table(study(name), "probast-ai", "analysis"))

    assert "had 2.0 events for each of 20 predictor parameters" in evidence("penux-sap")
    assert "corrected by class weights" in evidence("penux-sap")
    assert "No resampling was used" in evidence("penux-sap")
    assert "repeated in every training set" in evidence("necrosis")
    assert "could not check whether any patient" in evidence("export")
    assert "Model development" not in evidence("export")


def test_the_performance_table_has_the_best_of_each_model_and_the_supplement_the_rest(study):
    run = study("necrosis")
    board, standings = run.leaderboard.set_index("pipeline"), Standings(run)
    heading, *rows = table(run, "paper", "Discrimination and calibration")
    assert heading == ["Model", "AUC", "Calibration slope", "Calibration intercept", "Brier score"]
    primary = board.loc[run.recommended]
    assert rows[0][:2] == ["Blend of models (primary model)", auc(primary)]
    assert rows[0][4].startswith(f"{primary['brier']:.3f} (")
    assert sorted(row[1] for row in rows) == sorted(auc(board.loc[n]) for n in standings.best_rows)
    assert len(table(run, "supplement", "every pipeline")) - 1 == len(board) >= len(rows)
    assert auc(primary).replace("–", "--") in (run.path / "manuscript/paper.tex").read_text("utf-8")


def test_odds_ratios_are_the_references_alone_and_the_blend_has_its_final_weights(study):
    run = study("necrosis")
    own = run.tables["odds_ratios"]
    both = variant(run, odds_ratios=pd.concat([own.assign(pipeline="other", model_ratio=99), own]))
    both.manifest = run.manifest | {"plan": run.manifest["plan"] | {"reference": "logistic+smote"}}
    rows = tables_of(Study(both))["odds"].rows
    assert [float(row["As fitted"]) for row in rows] == pytest.approx(own.model_ratio, abs=0.01)
    weights = [row[-1] for row in table(run, "supplement", "made up the primary model")[1:]]
    assert sum(float(w[:-1]) for w in weights if w != "No") == pytest.approx(100, abs=0.5)


def test_a_raised_digit_needs_no_rare_font():
    data = pd.DataFrame({"x": [0, 1], "y": [0, 1]})
    figure = Figure("Cells", data, [line("x", "y")], axes(axis("10⁹/L"), axis("CO₂")))
    shown = ElementTree.fromstring(rendered({"cells": figure})[0].svg)
    shifts = {each.text: each.get("baseline-shift") for each in shown.iterfind(".//{*}tspan")}
    assert (shifts["9"], shifts["2"]) == ("super", "sub")


@pytest.mark.parametrize(
    ("name", "labels"),
    [("validation", ["Validation"]), ("pseudocyst", ["Test set", "Temporal set"])],
)
def test_development_and_new_patients_stand_side_by_side(study, name, labels):
    run = study(name)
    cohorts = run.tables["cohorts"].query("role != 'site'")
    heading, events, *_ = table(run, "paper", "Characteristics")
    sized = zip(["Development", *labels], cohorts["n"], strict=True)
    assert heading[1 : len(cohorts) + 1] == [f"{label} (n = {n})" for label, n in sized]
    assert [int(cell.split()[0]) for cell in events[1 : len(cohorts) + 1]] == [*cohorts["events"]]
    scored = run.tables["validation"].query("pipeline == @run.recommended").set_index("cohort")
    aucs = ["AUC", *(auc(scored.loc[cohort]) for cohort in cohorts["cohort"])]
    assert aucs in table(run, "paper", "in development and validation")
    assert "Model development" in styled(run, "paper", "Heading 2")


def test_a_failed_validation_says_so_and_has_its_sites(study):
    assert "discrimination and calibration did not hold up" in prose(study("validation"))
    run = study("export")
    sites = run.tables["cohorts"].query("role == 'site'")["cohort"]
    assert [row[0].rstrip("*") for row in table(run, "paper", "each validation site")[1:]] == [
        *sites
    ]
    assert "applied to the validation cohort" in words(markup(run))


def test_an_export_has_no_patients_of_development_to_describe(study):
    heading = table(study("export"), "paper", "Characteristics")[0]
    assert heading[:2] == ["Characteristic", "Validation (n = 400)"] and "P value" not in heading


def test_names_stay_text(study):
    run = study("penux-sap")
    assert ODD_NAME in [row[0] for row in table(run, "baseline", "Characteristics")]
    tex = (run.path / "manuscript/baseline.tex").read_text("utf-8")
    escaped = r"$\alpha$-HBDH \textless{}b\textgreater{}50\% \& \$x\_\allowbreak{}1"
    assert escaped + r"\textasciicircum{}2\textbackslash{} &" in tex
    assert len({line.count(" & ") for line in tex.splitlines() if " & " in line}) == 1


def test_small_cells_stay_in_the_private_folder(study):
    path = study("necrosis").path

    def has_small_count(file):
        rows = (row for found in docx.Document(file).tables[:1] for row in cells(found))
        return any(re.match(r"[1-4] \(.*%", cell) for row in rows for cell in row)

    assert has_small_count(path / "private/manuscript/baseline.docx")
    assert not any(has_small_count(path / f"manuscript/{n}.docx") for n in ("baseline", "paper"))


def test_every_file_from_a_simulated_cohort_says_so(study):
    folder = study("necrosis").path / "manuscript"
    files = list(folder.glob("*.*"))
    assert len(files) == 11
    for file in files:
        is_word = file.suffix == ".docx"
        text = docx.Document(file).paragraphs[0].text if is_word else file.read_text("utf-8")
        assert "simulated" in text
    assert '"simulated": true' in (folder.parent / "model-weights.json").read_text("utf-8")


def test_report_gives_the_same_bytes_and_keeps_an_edited_file(study, tmp_path):
    copy = shutil.copytree(study("post-ercp").path, tmp_path / "run")
    folder = copy / "manuscript"
    original = {file: file.read_bytes() for file in folder.glob("*.*")}
    (folder / "paper.docx").write_text("my own words")
    assert CliRunner().invoke(main, ["report", str(copy)]).exit_code == 0
    assert {file: file.read_bytes() for file in original} == original
    assert [file.read_text() for file in folder.glob("*-edited-*")] == ["my own words"]


@pytest.fixture(scope="module")
def awkward_paper(awkward_run, tmp_path_factory):
    """With its figures."""
    run = variant(awkward_run)
    run.path = tmp_path_factory.mktemp("paper")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("penux_leaderboard.manuscript.files.rendered", rendered)
        write_files(run)
    return run


def test_each_figure_is_a_file_and_a_captioned_picture(awkward_paper):
    folder, drawn = awkward_paper.path / "manuscript", {}
    for entry in (folder / "figures/captions.txt").read_text("utf-8").split("\n\n"):
        names, caption = entry.split("\n", 1)
        svg, png = (folder / "figures" / name for name in names.split(", "))
        assert svg.read_bytes().startswith(b"<svg")
        drawn[caption.partition(".")[0]] = png.read_bytes()
    embedded = {}
    for file in ("paper", "supplement"):
        document = docx.Document(folder / f"{file}.docx")
        captions = [c for c in styled(awkward_paper, file, "Caption") if c.startswith("Figure")]
        for caption, shape in zip(captions, document.inline_shapes, strict=True):
            image = document.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]]
            embedded[caption.partition(".")[0]] = image.blob
    assert "&lt;65" in (folder / "figures/shap.svg").read_text("utf-8"), "the dark level is named"
    assert embedded == drawn and len(drawn) == 7
    assert set(drawn) <= set(EXHIBIT.findall(prose(awkward_paper)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("name", ["paper", "supplement"])
def test_the_latex_compiles_as_it_is(awkward_paper, tmp_path, name):
    command = ["pdflatex", "-draftmode", "-halt-on-error", f"-output-directory={tmp_path}", name]
    folder = awkward_paper.path / "manuscript"
    done = subprocess.run(command, cwd=folder, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"Overfull" not in done.stdout


@pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("pdftotext")), reason="LibreOffice is absent"
)
def test_word_breaks_no_name_and_no_interval(study, tmp_path):
    run, profile = study("pseudocyst"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*command, run.path / "manuscript/performance.docx"], check=True)
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "performance.pdf", "-"])
    rows = [row for found in tables(run, "performance").values() for row in found]
    whole = {word for row in rows for cell in row for word in cell.split() if "-" not in word}
    assert whole <= set(printed.decode().split())
