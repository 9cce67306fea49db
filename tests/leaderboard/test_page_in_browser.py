"""The page as a reader meets it: in Chromium, with the network off."""

import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.leaderboard import awkward
from tests.leaderboard.chromium import opened, show_everything


@pytest.fixture(scope="module")
def browser_page(awkward_run):
    with opened(awkward_run.page) as page:
        yield page


@pytest.fixture
def page(browser_page):
    browser_page.set_viewport_size({"width": 1280, "height": 900})
    browser_page.reload()
    return browser_page


def board(page):
    return page.locator('.table[data-name="Ranked by AUC"]')


def pipelines_shown(page):
    return board(page).locator("tr:visible td.name code").all_inner_texts()


def figure(page, tab, title):
    page.get_by_role("tab", name=tab).click()
    found = page.locator(f'figure[data-name="{title}"]:visible')
    found.scroll_into_view_if_needed()
    found.locator(".main-svg").first.wait_for()
    return found


def downloaded(page, block, kind):
    with page.expect_download() as download:
        block.get_by_role("button", name=kind, exact=True).click()
    assert download.value.suggested_filename.endswith(f".{kind.lower()}")
    return download.value.path().read_bytes()


def test_the_table_sorts_both_ways_with_failures_last(page, awkward_run):
    table = awkward_run.leaderboard.set_index("pipeline")
    assert pipelines_shown(page) == list(table.index)
    for ascending in (False, True):
        board(page).get_by_role("button", name="Specificity").click()
        values = table["specificity"][pipelines_shown(page)].round(6)
        assert values.equals(values.sort_values(ascending=ascending, kind="stable"))
        assert values.tail(2).isna().all()


def test_the_table_filters_by_every_word(page):
    board(page).get_by_role("searchbox").fill("Logistic down")
    assert pipelines_shown(page) == ["logistic+downsample"]
    board(page).get_by_role("searchbox").fill("no such thing")
    expect(board(page)).to_contain_text("No row matches")


def test_the_slider_shows_the_chosen_pipelines_stored_figures(page, awkward_run):
    page.get_by_role("tab", name="Clinical use").click()
    page.locator(".picker select:visible").first.select_option("logistic+none")
    slider = page.locator(".slider:visible")
    expect(slider).to_contain_text("Exploratory")
    stored = awkward_run.tables["thresholds"].query("pipeline == 'logistic+none'")
    slider.get_by_role("slider").fill("45")
    for column in ("threshold", "sensitivity", "specificity", "ppv", "npv"):
        shown = slider.locator(f'[data-column="{column}"]').inner_text()
        assert float(shown.removesuffix("%")) == pytest.approx(
            100 * stored[column].iloc[45], abs=0.051
        )
    slider.get_by_role("slider").press("End")
    assert pd.isna(stored["ppv"].iloc[-1])
    expect(slider.locator('[data-column="ppv"]')).to_have_text("undefined")


def test_a_figure_downloads_in_each_format_with_the_curves_chosen(page, awkward_run):
    roc = figure(page, "Curves", "ROC curves")
    page.locator(".overlay select:visible").select_option("naive_bayes+none")
    page.locator('.chip[value="auto"]:visible').click()
    legend = "".join(ElementTree.fromstring(downloaded(page, roc, "SVG")).itertext())
    assert "Gaussian naive Bayes (" in legend and f"{awkward.SCORE} score" in legend
    assert "ensemble" in legend and "auto" not in legend
    assert downloaded(page, roc, "PNG").startswith(b"\x89PNG")
    saved = pd.read_csv(io.BytesIO(downloaded(page, roc, "CSV")))
    assert "auto" not in set(saved["pipeline"])
    mine, stored = (
        list(table.query("pipeline == 'ensemble'")["sensitivity"])
        for table in (saved, awkward_run.tables["roc"])
    )
    assert mine == pytest.approx(stored, abs=1e-6)


def test_a_tall_figure_repeats_its_scale_and_gains_no_legend(page):
    importance = figure(page, "Explanations", "SHAP importance")
    importance.evaluate(
        """figure => {
            payload.figures[figure.dataset.figure].height = 900;
            return Plotly.react(figure.querySelector(".plot"), plotOf(figure, 500));
        }"""
    )
    expect(importance.locator(".x2tick").first).to_be_attached()
    assert "trace 0" not in importance.text_content()


def test_names_stay_text_in_figures_and_spreadsheets(page):
    importance = figure(page, "Explanations", "SHAP importance")
    labels = importance.locator(".ytick text").all_text_contents()
    names = {awkward.SCRIPT, awkward.TAG, awkward.CHINESE}
    assert names | {awkward.FORMULA} <= set(labels)
    saved = pd.read_csv(io.BytesIO(downloaded(page, importance, "CSV")))
    assert names | {f"'{awkward.FORMULA}", awkward.LONG} <= set(saved["feature"])


def test_every_tab_prints_with_its_figures_and_no_name_becomes_markup(page):
    show_everything(page)
    assert page.locator("[role=tabpanel]:visible").count() == page.locator("[role=tab]").count()
    figures = page.locator("figure:visible")
    assert figures.count() >= 15
    empty = figures.evaluate_all(
        "all => all.filter(f => !f.querySelector('.trace, .hm')).map(f => f.dataset.name)"
    )
    assert empty == []
    text = page.locator("body").inner_text()
    for name in (awkward.OUTCOME, awkward.SUBGROUP, awkward.SITE_WITHOUT_EVENTS, awkward.REASON):
        assert name in text
    assert page.locator("body :is(i, u, em, img, a[href='#'])").count() == 0
    assert page.evaluate("window.injected") is None


def test_no_tab_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for tab in page.get_by_role("tab").all():
        tab.click()
        page.evaluate("all('figure').forEach(draw)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, tab.inner_text()


def test_the_page_may_not_use_the_network(page):
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert {s for s in sources if not s.startswith("'sha256-")} == {
        "'none'",
        "'unsafe-inline'",
        "data:",
        "blob:",
    }
