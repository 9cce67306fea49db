"""The files for a paper, and this feature's sections in a browser."""

import re
import shutil

import docx
import pytest
from click.testing import CliRunner

from penux_bench.cli.group import main
from penux_leaderboard.manuscript.checklist import checklist_table
from tests.conftest import ODD_NAME
from tests.leaderboard.chromium import opened, show_everything
from tests.leaderboard.reading import paragraphs


def cells(file):
    return [[cell.text for cell in row.cells] for row in docx.Document(file).tables[0].rows]


def test_the_methods_say_what_ran_and_nothing_else(protocol_run):
    sap, necrosis, pseudocyst = (
        (protocol_run(name).path / "manuscript/methods.txt").read_text("utf-8")
        for name in ("penux-sap", "necrosis", "pseudocyst")
    )
    for said in ("400 records of 200 patients", "≥ 0.98", "fixed in advance", "known by time 24"):
        assert said in sap
        assert said not in necrosis
    for said in ("simulated", "nested cross-validation with 2 outer", "nearest", "SMOTE", "Youden"):
        assert said.lower() in necrosis.lower()
        assert said.lower() not in sap.lower()
    for said in ("one-standard-error", "folds = 20", "[0, 1]", "temporal (", "we excluded"):
        assert said in pseudocyst
    assert "SHAP" not in pseudocyst
    assert "test (drawn at random; " in pseudocyst and "(the latest by year; " in pseudocyst
    assert "CatBoost, XGBoost and LightGBM" in necrosis


def test_the_answer_gives_the_figure_on_each_holdout(protocol_run):
    run = protocol_run("pseudocyst")
    held = run.tables["validation"].query("pipeline == @run.recommended and cohort != 'training'")
    assert len(held) == 2
    for row in held.itertuples():
        assert f"{row.auc_high:.3f}) on “{row.cohort}”" in paragraphs(run, "lead")


def test_the_checklist_claims_only_what_the_run_did(protocol_run):
    def answered(name):
        rows = checklist_table(protocol_run(name)).rows
        return {row["Item"] for row in rows if row["On the page"]}

    assert answered("pseudocyst") - answered("penux-sap") == {"12d", "12f", "20c", "23b", "24"}


def test_word_and_latex_hold_the_tables_with_names_as_text(protocol_run):
    run = protocol_run("penux-sap")
    folder, top = (
        run.path / "manuscript",
        run.leaderboard.set_index("pipeline").loc[run.recommended],
    )
    auc = f"{top['auc']:.3f} ({top['auc_low']:.3f}–{top['auc_high']:.3f})"
    assert auc in cells(folder / "performance.docx")[1]
    assert auc.replace("–", "--") in (folder / "performance.tex").read_text("utf-8")
    assert ODD_NAME in [row[0] for row in cells(folder / "baseline.docx")]
    tex = (folder / "baseline.tex").read_text("utf-8")
    assert (
        r"$\alpha$-HBDH $<$b$>$50\% \& \$x\_\allowbreak{}1\textasciicircum{}2\textbackslash{} &"
        in tex
    )
    assert len({line.count(" & ") for line in tex.splitlines() if " & " in line}) == 1


def test_small_cells_stay_in_the_private_folder(protocol_run):
    path = protocol_run("necrosis").path

    def has_small_count(file):
        return any(re.match(r"[1-4] \(.*%", cell) for row in cells(file) for cell in row)

    assert has_small_count(path / "private/manuscript/baseline.docx")
    assert not has_small_count(path / "manuscript/baseline.docx")


def test_every_file_from_a_simulated_cohort_says_so(protocol_run):
    folder = protocol_run("necrosis").path / "manuscript"
    files = list(folder.glob("[a-z]*"))
    assert len(files) == 6
    for file in files:
        is_word = file.suffix == ".docx"
        text = docx.Document(file).paragraphs[0].text if is_word else file.read_text("utf-8")
        assert "simulated" in text
    assert '"simulated": true' in (folder.parent / "model-weights.json").read_text("utf-8")


def test_report_rewrites_the_files_and_keeps_an_edited_one(protocol_run, tmp_path):
    copy = shutil.copytree(protocol_run("post-ercp").path, tmp_path / "run")
    folder = copy / "manuscript"
    original = (folder / "methods.txt").read_bytes()
    (folder / "methods.txt").write_text("my own words")
    assert CliRunner().invoke(main, ["report", str(copy)]).exit_code == 0
    assert (folder / "methods.txt").read_bytes() == original
    assert [file.read_text() for file in folder.glob("*-edited-*")] == ["my own words"]


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        (
            "penux-sap",
            [f"Dependence on {ODD_NAME}", "Correlation heatmap", "ROC of each predictor"],
        ),
        (
            "pseudocyst",
            ["LASSO path", "LASSO cross-validation", "How often each predictor was chosen"],
        ),
    ],
)
def test_the_page_draws_its_figures_and_has_what_the_checklist_points_to(
    name, figures, protocol_run
):
    run = protocol_run(name)
    with opened(run.page) as page:
        show_everything(page)
        drawn = page.eval_on_selector_all(
            "figure:has(.main-svg)", "all => all.map(figure => figure.dataset.name)"
        )
        places = set(page.locator("[role=tab], h2").all_text_contents())
    assert set(figures) <= set(drawn)
    pointers = [row["On the page"] for row in checklist_table(run).rows if row["On the page"]]
    assert {place for pointer in pointers for place in pointer.split(" › ")} <= places


def test_the_performance_table_has_every_pipeline_and_every_set(protocol_run):
    run = protocol_run("cyst-radiomics")
    _, *rows = cells(run.path / "manuscript/performance.docx")
    assert len({row[0] for row in rows if row[1] == "training"}) == len(run.leaderboard)
    assert [row[1] for row in rows if row[0].endswith("(primary)")] == ["training", "later"]
