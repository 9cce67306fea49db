"""What the page opens with, for many pipelines and for one."""

import pytest
from playwright.sync_api import expect

import penux_bench
from tests.leaderboard.chromium import labels, opened
from tests.support import cohort

SETTINGS = {"outcome": "severe", "group": "patient", "trials": 1, "folds": 3, "inner_folds": 2}
MODELS = ["logistic", "naive_bayes", "decision_tree", "linear_svm"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("long") / "run"
    return penux_bench.run(cohort(), **SETTINGS, models=MODELS, explain=False, jobs=1, out=out)


def rows_shown(page):
    return page.locator('[data-name="Ranked by AUC"] tr:visible td.name code').all_inner_texts()


def test_many_pipelines_open_as_the_best_of_each_model_and_hide_no_gap(run):
    board, tuned = run.leaderboard, run.tables["hyperparameters"].query("fold == -1")
    model = tuned["pipeline"].str.partition("+")[0]
    best = set(tuned.loc[tuned["inner_auc"].groupby(model).idxmax(), "pipeline"])
    expected = best | {"auto", "ensemble", "logistic+none", board["pipeline"].iloc[0]}
    assert len(best) == len(MODELS) and len(board) == 18
    with opened(run.page) as page:
        assert set(rows_shown(page)) == expected
        forest = page.locator('figure[data-name="AUC with 95% intervals"]')
        forest.scroll_into_view_if_needed()
        points = forest.locator(".mark-symbol.role-mark path")
        expect(points).to_have_count(len(expected))
        forest.get_by_role("button", name="Show all 18 rows").click()
        expect(points).to_have_count(18)
        assert "Logistic regression with SMOTE" in labels(forest.locator("text"))

        table = page.locator('.table[data-name="Ranked by AUC"]')
        table.get_by_role("button", name="Specificity").click()
        place, places = 0, {}
        for row in table.locator("tbody tr:visible").all():
            if row.locator("code").count():
                places[row.locator("code").inner_text()], place = place, place + 1
            else:
                place += int(row.inner_text().split()[0])
        assert place > len(places)
        table.get_by_role("button", name="Show all 18 rows").click()
        assert places == {name: rows_shown(page).index(name) for name in expected}
        table.get_by_role("button", name="Show fewer rows").click()
        table.get_by_role("searchbox").fill("smote")
        assert len(rows_shown(page)) == len(MODELS)


def test_one_pipeline_is_one_row_with_nothing_to_choose(tmp_path):
    alone = {"models": "logistic", "imbalance": "none", "jobs": 1, "out": tmp_path / "run"}
    with opened(penux_bench.run(cohort(), **SETTINGS, **alone).page) as page:
        assert rows_shown(page) == ["logistic+none"]
        expect(page.locator('[data-name="Ranked by AUC"] tbody td').first).to_have_text("1")
        expect(page.locator("#pipeline")).to_be_hidden()
        page.get_by_role("tab", name="Explanations").click()
        assert "Not shown" not in page.locator("main").inner_text()
