"""The page as a reader meets it: in Chromium, with the network off."""

import io
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.leaderboard import awkward
from tests.leaderboard.chromium import drawn_figures, labels, legend, opened, show_everything


@pytest.fixture(scope="module")
def browser_page(awkward_run):
    with opened(awkward_run.page) as page:
        yield page


@pytest.fixture
def page(browser_page):
    browser_page.set_viewport_size({"width": 1280, "height": 900})
    browser_page.evaluate("history.replaceState(null, '', '#')")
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
    found.locator("svg").wait_for()
    return found


def choose(page, pipeline):
    page.locator("nav").get_by_label("Pipeline").select_option(pipeline)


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


def test_a_filtered_table_says_that_its_download_is_whole(page):
    page.get_by_label("Filter rows").first.fill("logistic")
    expect(page.get_by_role("button", name="CSV of all rows")).to_have_count(1)


def test_the_slider_shows_the_chosen_pipelines_stored_figures(page, awkward_run):
    page.get_by_role("tab", name="Clinical use").click()
    choose(page, "logistic+none")
    slider = page.locator(".slider:visible")
    expect(slider).to_contain_text("exploratory")
    stored = awkward_run.tables["thresholds"].query("pipeline == 'logistic+none'")
    # The slider has one more stop than the table has rows, at the locked threshold.
    slider.get_by_role("slider").fill("61")
    for column in ("threshold", "sensitivity", "specificity", "ppv", "npv"):
        shown = slider.locator(f'[data-column="{column}"]').inner_text()
        assert float(shown.removesuffix("%")) == pytest.approx(
            100 * stored[column].iloc[60], abs=0.051
        )
    slider.get_by_role("slider").press("End")
    assert pd.isna(stored["ppv"].iloc[-1])
    expect(slider.locator('[data-column="ppv"]')).to_have_text("undefined")


def test_the_slider_opens_on_the_locked_figures_and_says_why_others_jump(page, awkward_run):
    page.get_by_role("tab", name="Clinical use").click()
    locked = awkward_run.tables["confusion"].set_index("pipeline")
    assert (locked["threshold_max"] - locked["threshold_min"]).max() > 0.02
    for name, row in awkward_run.leaderboard.set_index("pipeline").dropna(subset="auc").iterrows():
        choose(page, name)
        slider = page.locator(".slider:visible")
        for column in ("sensitivity", "specificity", "ppv"):
            shown = slider.locator(f'[data-column="{column}"]').inner_text()
            assert float(shown.removesuffix("%")) == pytest.approx(100 * row[column], abs=0.051)
    choose(page, "logistic+none")
    expect(page.get_by_text("had its own threshold").locator("visible=true")).to_have_count(1)
    expect(slider.get_by_text("as locked")).to_be_visible()
    slider.get_by_role("slider").press("ArrowRight")
    expect(slider.get_by_text("as locked")).to_be_hidden()


def test_one_choice_drives_every_figure_or_the_figure_says_why_not(page, awkward_run):
    explained = set(awkward_run.tables["shap_importance"]["pipeline"])
    other = next(n for n in ("naive_bayes+none", "naive_bayes+downsample") if n not in explained)
    choose(page, other)
    title = page.locator("#pipeline option:checked").inner_text()
    for tab, name in (("Curves", "ROC curves"), ("Clinical use", "Decision curves")):
        assert legend(figure(page, tab, name))[0].split(" (")[0] == title
    forest = figure(page, "Comparisons", "AUC with 95% intervals")
    assert labels(forest.locator("text[font-weight=bold]")) == [title]
    show_everything(page)
    following = page.locator(".picker[data-why-not]")
    assert following.count() >= 8
    said = {
        picker.evaluate("picker => picker.closest('section').firstElementChild.textContent"): (
            picker.locator("> [data-option]:visible").get_attribute("data-option"),
            picker.locator("> p").inner_text(),
        )
        for picker in following.all()
    }
    for shown, line in said.values():
        assert line.startswith(f"For {title}" if shown == other else f"Not shown for {title}. ")
    assert said["Can the risks be taken at face value?"][0] == other
    shown, line = said["What drives the predictions?"]
    assert shown.startswith("naive_bayes") and "SHAP values are slow" in line
    assert said["Odds ratios"][1].startswith("Not shown")


def test_the_recommended_model_and_the_reference_are_explained(page, awkward_run):
    for name in (awkward_run.recommended, awkward_run.manifest["plan"]["reference"]):
        choose(page, name)
        title = page.locator("#pipeline option:checked").inner_text()
        swarm = figure(page, "Explanations", "SHAP beeswarm")
        assert swarm.evaluate("each => each.closest('[data-option]').dataset.option") == name
        curves = legend(figure(page, "Explanations", "Learning curves"))
        assert curves[0] == title and len(curves) >= 2


def test_a_tab_and_a_choice_have_a_link_and_survive_a_reload(page):
    choose(page, "naive_bayes+downsample")
    figure(page, "Curves", "ROC curves")
    page.locator('.chip[value="logistic+none"]:visible').click()
    before, address = legend(figure(page, "Curves", "ROC curves")), page.url
    assert "tab=curves" in address and "naive_bayes" in address
    assert page.get_by_role("tab", name="Curves").evaluate("tab => tab.href") == address
    for visit in (page.reload, lambda: (page.goto("about:blank"), page.goto(address))):
        visit()
        expect(page.get_by_role("tab", name="Curves")).to_have_attribute("aria-selected", "true")
        roc = page.locator('figure[data-name="ROC curves"]')
        roc.locator("svg").wait_for()
        assert legend(roc) == before and len(before) == 2
    page.goto(address.split("#")[0] + "#tab=nothing&pipeline=<b>&beside-1=<i>")
    expect(page.locator("#pipeline")).to_have_value("ensemble")


def test_a_pipeline_is_added_by_its_button_and_not_by_a_keypress(page):
    figure(page, "Curves", "ROC curves")
    chips, others = page.locator(".chip:visible"), page.locator(".overlay select:visible")
    before = chips.count()
    for _ in range(3):
        others.press("ArrowDown")
    assert chips.count() == before
    wanted = others.input_value()
    page.get_by_role("button", name="Add", exact=True).press("Enter")
    assert chips.count() == before + 1 and chips.last.get_attribute("value") == wanted


def test_a_download_holds_the_curves_on_show_and_their_whole_legend(page, awkward_run):
    roc = figure(page, "Curves", "ROC curves")
    for name in ("naive_bayes+none", "naive_bayes+downsample", "logistic+downsample"):
        page.locator(".overlay select:visible").select_option(name)
        page.get_by_role("button", name="Add", exact=True).click()
    drawing = downloaded(page, roc, "SVG")
    said = " ".join(ElementTree.fromstring(drawing).itertext())
    assert len(legend(roc)) == 6 and all(entry in said for entry in legend(roc))
    assert f"{awkward.SCORE} score" in said and "Best single" not in said
    outside = page.evaluate(
        """text => {
            const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
            const drawing = document.body.appendChild(parsed.documentElement);
            const frame = drawing.getBoundingClientRect();
            return all("text", drawing).map(each => each.getBoundingClientRect()).filter(
                box => box.right > frame.right || box.bottom > frame.bottom || box.x < frame.x
            ).length;
        }""",
        drawing.decode(),
    )
    assert outside == 0
    assert downloaded(page, roc, "PNG").startswith(b"\x89PNG")
    saved = pd.read_csv(io.BytesIO(downloaded(page, roc, "CSV")))
    assert saved["pipeline"].nunique() == 6 and "auto" not in set(saved["pipeline"])
    mine, stored = (
        list(table.query("pipeline == 'ensemble'")["sensitivity"])
        for table in (saved, awkward_run.tables["roc"])
    )
    assert mine == pytest.approx(stored, abs=0.00051)


def test_a_download_names_its_pipeline(page):
    choose(page, "logistic+downsample")
    counts = figure(page, "Clinical use", "Alerts and outcomes")
    with page.expect_download() as download:
        counts.get_by_role("button", name="SVG").click()
    assert "logistic-regression-with-downsampling" in download.value.suggested_filename
    assert b"Logistic regression with downsampling" in download.value.path().read_bytes()
    saved = pd.read_csv(io.BytesIO(downloaded(page, counts, "CSV")))
    assert set(saved["pipeline"]) == {"logistic+downsample"}


def test_printing_keeps_no_filter(page, awkward_run):
    board(page).get_by_role("searchbox").fill("bayes")
    assert len(pipelines_shown(page)) == 2
    show_everything(page)
    assert pipelines_shown(page) == list(awkward_run.leaderboard["pipeline"])


def test_the_bar_does_not_hide_the_focus(page):
    figure(page, "Clinical use", "Decision curves")
    slider = page.locator(".slider:visible input")
    slider.evaluate("input => scrollBy(0, input.getBoundingClientRect().top - 5)")
    page.locator("[role=tabpanel]:visible button:visible").first.evaluate(
        "button => button.focus({preventScroll: true})"
    )
    page.keyboard.press("Shift+Tab")
    expect(slider).to_be_focused()
    bar = page.locator("nav").bounding_box()
    assert slider.bounding_box()["y"] >= bar["y"] + bar["height"]


def test_the_command_and_the_methods_can_be_copied(page, awkward_run):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for tab, expected in (("Methods", "penux-bench run "), ("Manuscript", "cross-validation")):
        page.get_by_role("tab", name=tab).click()
        page.get_by_role("button", name="Copy", exact=True).first.click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert expected in copied and "Copy" not in copied


def test_correlations_can_be_read_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("tab", name="Cohort").click()
    page.get_by_text("Correlations between predictors").click()
    expect(page.locator('.table[data-name="The strongest pairs"] tbody tr')).to_have_count(10)
    cells = figure(page, "Cohort", "Correlation heatmap").locator(".mark-text.role-mark text")
    boxes = cells.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert min(box["height"] for box in boxes) >= 10
    assert all(a["right"] < b["left"] for a, b in pairwise(boxes) if a["top"] == b["top"])


def test_names_stay_text_in_figures_and_spreadsheets(page):
    importance = figure(page, "Explanations", "SHAP importance")
    shown = {"".join(each.split()) for each in labels(importance.locator(".role-axis-label text"))}
    names = {awkward.SCRIPT, awkward.TAG, awkward.CHINESE}
    assert {"".join(name.split()) for name in (*names, awkward.FORMULA)} <= shown
    saved = pd.read_csv(io.BytesIO(downloaded(page, importance, "CSV")))
    assert names | {f"'{awkward.FORMULA}", awkward.LONG} <= set(saved["feature"])


def test_every_tab_prints_with_its_figures_and_no_name_becomes_markup(page):
    show_everything(page)
    assert page.locator("[role=tabpanel]:visible").count() == page.locator("[role=tab]").count()
    figures = page.locator("figure:visible")
    assert figures.count() >= 15
    assert drawn_figures(page) == {each.get_attribute("data-name") for each in figures.all()}
    text = page.locator("body").inner_text()
    for name in (awkward.OUTCOME, awkward.SUBGROUP, awkward.SITE_WITHOUT_EVENTS, awkward.REASON):
        assert name in text
    assert page.locator("body :is(i, u, em, img, a[href='#'])").count() == 0
    assert page.evaluate("window.injected") is None


def test_no_tab_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for tab in page.get_by_role("tab").all():
        tab.click()
        page.evaluate("Promise.all(all('figure').map(draw))")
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
