"""What the page says, and what it leaves out."""

import re
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

import penux_bench
from penux_bench.cli import main
from penux_leaderboard.page import page_html
from tests.leaderboard import awkward
from tests.leaderboard.reading import markup, paragraphs, variant, words

PER_PIPELINE_COPIES = 120
STANDALONE_TABLES = (
    *("metrics", "comparisons", "handlers", "choices", "hyperparameters", "roc"),
    *("calibration", "raw_calibration", "risk_distribution", "confusion", "thresholds", "classes"),
    *("shap_importance", "shap_beeswarm"),
)


def test_the_answer_quotes_the_recommended_row_and_not_the_top_row(awkward_run):
    board = awkward_run.leaderboard.copy()
    figures = ["auc", "auc_low", "auc_high"]
    board.loc[board["pipeline"] == "ensemble", figures] = [0.512, 0.456, 0.567]
    board.loc[board["pipeline"] == "auto", [*figures, "rank"]] = [0.6, 0.55, 0.65, 9]
    answer = paragraphs(variant(awkward_run, leaderboard=board), "lead")
    assert "AUC of 0.512 (95% CI 0.456–0.567), which is not clearly better than chance" in answer
    assert "a blend of several" in answer
    plain = awkward_run.tables["choices"].query("member == 'logistic+none'")
    assert "only one model to blend" in paragraphs(variant(awkward_run, choices=plain), "lead")
    assert "test patients, reached 0.600 (95% CI 0.550–0.650)" in answer
    assert "includes luck" in answer
    assert f"{awkward.OUTCOME} = severe" in answer
    assert "300 records from 280 patients" in answer
    assert f"The clinical score {awkward.SCORE} had an AUC" in answer


@pytest.mark.parametrize(
    ("verdict", "claim", "ties"),
    [
        ("better", "It beat logistic regression", None),
        ("tied", "It was not shown to beat logistic regression", "No row can be told apart"),
        ("worse", "It did worse than logistic regression", "clearly higher AUC than every other"),
    ],
)
def test_verdicts_are_said_in_words(awkward_run, verdict, claim, ties):
    run = variant(
        awkward_run, comparisons=awkward_run.tables["comparisons"].assign(verdict=verdict)
    )
    assert claim in paragraphs(run, "lead")
    assert ties is None or ties in paragraphs(run, "plain")


def test_no_claim_is_made_without_the_reference(awkward_run):
    run = variant(awkward_run)
    run.manifest["plan"]["reference"] = "broken+none"
    answer = paragraphs(run, "lead")
    assert "no result for the reference, broken," in answer and "beat" not in answer


def test_a_failed_pipeline_shows_its_reason_and_no_number(awkward_run):
    row = words(
        re.search(r"<tr[^>]*>(?:(?!</tr>).)*broken\+none.*?</tr>", markup(awkward_run), re.S)[0]
    )
    assert "Failed" in row and awkward.REASON in row
    assert not re.search(r"\d", row)


def test_methods_and_their_limits_are_named(awkward_run):
    text = words(markup(awkward_run))
    assert awkward_run.tables["overview"]["method"][0] in text
    assert awkward_run.tables["riley"]["sentence"][0] in text
    assert "98.0% needs 149 events with none missed" in text
    assert "log-odds scale, stretched like the risks by any recalibration" in text
    assert "are exact, against the real training rows" in text
    assert f"{awkward.SITE_WITHOUT_EVENTS} exploratory" in text
    assert all(note in text for note in awkward_run.manifest["audit"]["notes"])
    assert not re.search(r"\b(nan|NaN|None|<NA>)\b", text.replace("None of", ""))


def test_a_full_grid_has_no_count_of_trials(awkward_run):
    run = variant(awkward_run)
    run.manifest["plan"]["trials"] = None
    run.manifest["settings"]["search"] = "grid"
    text = words(markup(run))
    assert "by grid search." in text and "search with up to" not in text


def test_one_pipeline_with_fixed_settings_is_shown_once_and_not_called_tuned(awkward_run):
    board, spaces = awkward_run.leaderboard, awkward_run.tables["spaces"]
    alone = board[board["pipeline"].isin(["logistic+none", "auto", "ensemble"])]
    html = markup(variant(awkward_run, leaderboard=alone, spaces=spaces.assign(searched=False)))
    assert "were fixed in advance" in html and "<code>auto" not in html
    for absent in (
        '<option value="auto"',
        "How the pipelines rank",
        "were tuned",
        "tested in pairs",
    ):
        assert absent not in html and absent in markup(awkward_run)


def test_a_subgroup_that_was_merged_whole_is_explained(awkward_run):
    groups = awkward_run.tables["subgroups"].drop_duplicates(["pipeline", "variable"])
    said = "By site: no two groups are large enough"
    assert said in markup(variant(awkward_run, subgroups=groups))
    assert said not in markup(awkward_run)


def test_a_simulated_cohort_is_labelled_and_a_dataset_credited(awkward_run):
    assert paragraphs(awkward_run, "warning") == ""
    run = variant(awkward_run)
    run.manifest["dataset"] = {"about": "A title", "credit": "Its <makers>", "simulated": True}
    assert "This cohort is simulated" in paragraphs(run, "warning")
    assert "Data: Its <makers>" in words(markup(run))


def test_a_small_holdout_without_explanations(tmp_path, awkward_run):
    run = penux_bench.run(
        awkward.awkward_cohort(),
        **{key: awkward.SETTINGS[key] for key in ("outcome", "positive", "group")},
        models="logistic",
        imbalance="none",
        splitter="holdout",
        explain=False,
        jobs=1,
        out=tmp_path / "run",
    )
    assert "These results are exploratory" in paragraphs(run, "warning")
    assert "held-out records" in paragraphs(run, "lead")
    html = markup(run)
    assert "DeLong" in html
    for absent in (
        "SHAP importance",
        "Learning curve",
        "Paired differences with",
        "by model and handler",
    ):
        assert absent not in html and absent in markup(awkward_run)


def test_any_table_may_be_absent(awkward_run):
    optional = set(awkward_run.tables) - {"leaderboard", "overview"}
    for absent in [*({name} for name in STANDALONE_TABLES), optional]:
        html = markup(variant(awkward_run, **dict.fromkeys(absent)))
        assert "Ranked by AUC" in html, absent
        assert not re.search(
            r"</h2>\s*</section>|<tbody>\s*</tbody>|</select>\s*</label>\s*</div>", html
        )
    assert "<h3>ROC curves" not in html and "<h3>ROC curves" in markup(awkward_run)


def test_report_redraws_the_same_page_without_the_private_folder(awkward_run, tmp_path):
    shared = tmp_path / "shared"
    shutil.copytree(awkward_run.path, shared, ignore=shutil.ignore_patterns("private", "*.html"))
    assert CliRunner().invoke(main, ["report", str(shared)]).exit_code == 0
    assert (shared / "leaderboard.html").read_bytes() == awkward_run.page.read_bytes()


def test_the_page_holds_no_patient_key_value_or_risk(awkward_run):
    html = awkward_run.page.read_text("utf-8")
    assert "MRN-7" not in html and str(awkward_run.path.parent) not in html
    payload = html.partition('id="payload">')[2].partition("</script>")[0]
    numbers = {f"{float(found):.6g}" for found in re.findall(r"-?\d+\.\d+", payload)}
    risks = awkward_run.predictions.query("pipeline == 'logistic+none'")["risk"]
    for private in (risks, awkward.awkward_cohort()[awkward.LONG]):
        # A quantile or a threshold may equal one patient's value, and a few match by chance.
        assert private.map("{:.6g}".format).isin(numbers).mean() < 0.1
    assert f"{awkward_run.leaderboard['auc'][0]:.6g}" in numbers


def test_hundreds_of_pipelines_stay_under_ten_megabytes(awkward_run):
    def multiplied(table):
        copied = table[table["pipeline"].str.contains("logistic|bayes")]
        copies = [
            copied.assign(pipeline=copied["pipeline"] + f"+{n}") for n in range(PER_PIPELINE_COPIES)
        ]
        return pd.concat([table, *copies], ignore_index=True)

    tables = {
        name: multiplied(table)
        for name, table in awkward_run.tables.items()
        if "pipeline" in table and table["pipeline"].nunique() >= 4 and "subgroup" not in name
    }
    html = page_html(variant(awkward_run, **tables))
    assert f"logistic+none+{PER_PIPELINE_COPIES - 1}" in html
    assert len(html.encode()) < 10_000_000
