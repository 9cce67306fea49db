"""The calculator in Chromium: offline and served, at desktop and phone width."""

import json
import re
import shutil
from contextlib import ExitStack
from functools import cache
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import penux_bench
from penux_bench.apply.export.equations import equation_in
from penux_bench.apply.export.opening import read_document
from penux_bench.results.rewording import reword
from penux_leaderboard.calculator.body_mass import body_mass
from penux_leaderboard.calculator.fields import Field
from tests.apply.calculator_samples import LABS, MARKUP, Calculator, admissions, served
from tests.apply.in_chromium import typed_risks
from tests.apply.locked_samples import command

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
MODEL = "logistic+none"
PATIENT = {"Ca": 1.93, "CRP": 140.5, "Amylase": 900, "HCT": 44, "Height": 180, "Weight": 81}
PATIENT |= {"BMI": 25, "Sex": 2, "Cause": "alcohol", "Smoker": "x", MARKUP: -1.5}
PATIENT |= dict.fromkeys(LABS, 2.5)
SCREENS = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 640}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return penux_bench.run(
        admissions(300, seed=1),
        outcome="Diagnostic Result",
        positive=0,
        missing={"CRP": 999},
        models="logistic,points,knn",
        imputer="iterative",
        imbalance="none",
        folds=2,
        inner_folds=2,
        trials=1,
        explain=False,
        jobs=1,
        out=tmp_path_factory.mktemp("calculator") / "run",
    )


@pytest.fixture(scope="module")
def predicted(run):
    model = cache(lambda name: penux_bench.load(run, name, accept_shift="*"))

    def risk(patient, name=MODEL):
        row = pd.DataFrame([dict.fromkeys(PATIENT) | patient])
        return pytest.approx(model(name).predict_proba(row)[0, 1], abs=1e-6)

    return risk


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def file_of(run, name, folder):
    return (penux_bench.export(run, folder / "export", pipeline=name) / "calculator.html").as_uri()


@pytest.fixture(scope="module")
def serve():
    """Servers outlive their test, as its page may still have a question for them."""
    with ExitStack() as servers:
        yield lambda *given, **named: servers.enter_context(served(*given, **named))


@pytest.fixture(scope="module")
def addresses(run, serve, tmp_path_factory):
    address = serve(run.path, MODEL)
    return {"served": address, "offline": file_of(run, MODEL, tmp_path_factory.mktemp("page"))}


@pytest.fixture(scope="module")
def pages(browser):
    """One page for each backing, and all that went wrong in them or was asked of another host."""
    opened = {name: browser.new_page(offline=name == "offline") for name in ("offline", "served")}
    faults = []
    for name, page in opened.items():
        own = "http://127.0.0.1:" if name == "served" else "file:"
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r, own=own: r.url.startswith(own) or faults.append(r.url))
    return opened, faults


@pytest.fixture
def visit(pages):
    opened, faults = pages

    def open_page(address, screen="desktop"):
        page = opened["served" if address.startswith("http") else "offline"]
        page.set_viewport_size(SCREENS[screen])
        page.goto(address)
        return Calculator(page)

    faults.clear()
    yield open_page
    assert not faults


@pytest.fixture(params=[("offline", "phone"), ("served", "desktop")], ids="-".join)
def calculator(request, visit, addresses):
    backing, screen = request.param
    calculator = visit(addresses[backing], screen)
    calculator.fill_in(PATIENT)
    return calculator


def test_offline_gaps_are_filled_from_the_other_values(run, visit, tmp_path):
    page = visit(file_of(run, MODEL, tmp_path)).page
    document = read_document(tmp_path / "export/model.json")
    rows = admissions(30, seed=2).replace({"CRP": {999: np.nan}})
    assert rows[["CRP", "Cause"]].isna().any().all()
    expected = penux_bench.predict(run, rows, pipeline=MODEL, contributions=0, accept_shift="*")
    assert typed_risks(page, document, rows)[0] == pytest.approx(expected["risk"], abs=1e-6)


def test_new_patient_empties_every_field_and_nothing_is_kept(calculator, predicted):
    page, address = calculator.page, calculator.page.url
    assert calculator.risk == predicted(PATIENT)
    expect(page.locator("summary")).to_contain_text(re.compile(r"(\d) more predictors, \1 filled"))
    page.get_by_role("button", name="New patient").click()
    fields = page.locator(".field :is(input, select)")
    assert fields.evaluate_all("all => all.map(field => field.value)") == [""] * len(PATIENT)
    assert calculator.risk is None
    expect(fields.first).to_be_focused()
    calculator.type("Ca", 1.93)
    page.keyboard.press("Enter")
    expect(fields.nth(1)).to_be_focused()
    stored = page.evaluate("[localStorage.length, sessionStorage.length, history.state]")
    assert (page.url, stored, page.context.cookies()) == (address, [0, 0, None], [])
    page.reload()
    expect(calculator.field("Ca")).to_have_value("")


def test_only_one_clear_number_is_scored(calculator, predicted):
    for typed in ("27,2", " 27.2 ", "２７．２", "2.72e1", "+27.20"):
        calculator.type("CRP", typed)
        assert calculator.risk == predicted(PATIENT | {"CRP": 27.2}), typed
        assert calculator.said("CRP") == ("", "Read as 27.2." * ("," in typed))
    for typed in ("100-200", "1,200", "<5", "12 mg", "1 200", "1.2.3", "10²", "0x10", "-", "1e999"):
        calculator.type("CRP", typed)
        assert (calculator.said("CRP")[0], calculator.risk) == ("refused", None), typed
        expect(calculator.field("CRP")).to_have_value(typed)
    calculator.type("CRP", 999)
    assert "counts as empty" in calculator.said("CRP")[1]
    assert calculator.risk == predicted(PATIENT | {"CRP": None})
    calculator.type("Amylase", "1.200")
    assert "not as 1200" in calculator.said("Amylase")[1]


def test_a_typed_bmi_is_never_replaced(calculator, predicted):
    calculator.type("BMI", 31)
    assert calculator.risk == predicted(PATIENT | {"BMI": 31})
    assert calculator.said("BMI") == ("flagged", "Height and weight give 25, but your 31 is used.")
    calculator.type("BMI", "")
    assert calculator.risk == predicted(PATIENT)
    assert calculator.said("BMI") == ("", "25, from height and weight.")


def test_a_refusal_stands_at_its_field_and_the_result_stays_in_view(calculator):
    page = calculator.page
    last = page.locator("#fold .field:has(input) bdi").last.text_content()
    calculator.type(last, "?")
    expect(calculator.box(last).locator(".said")).to_be_in_viewport(ratio=1)
    expect(calculator.field(last)).to_have_attribute("aria-invalid", "true")
    expect(calculator.result).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("status")).to_contain_text("Not one clear number")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("summary").click()
    expect(page.locator("summary")).to_contain_text("1 refused")
    assert calculator.risk is None
    calculator.result.get_by_role("button", name=last).click()
    expect(calculator.field(last)).to_be_focused()


def test_impossible_values_are_refused_and_rare_ones_flagged(calculator, predicted):
    for name, value in (("HCT", 150), ("Height", 700), ("CRP", -3), ("Ca", 0), ("Ca", 9.5)):
        calculator.fill_in(PATIENT | {name: value})
        assert (calculator.said(name)[0], calculator.risk) == ("refused", None), name
    rare = {"HCT": 72, "Height": 215, "CRP": 900, "Ca": 0.9, "Amylase": 20_000, MARKUP: -15}
    rare |= {"PCT": 120, "Lab A": 100}
    calculator.fill_in(PATIENT | rare)
    assert {calculator.said(name)[0] for name in rare} == {"flagged"}
    assert calculator.risk == predicted(PATIENT | rare)


def test_it_reads_sensibly_with_no_dictionary(calculator):
    page = calculator.page
    assert "recorded as “0” under “Diagnostic Result”" in page.inner_text("header")
    assert re.fullmatch(
        r"2 \(\d\d%\)", calculator.field("Sex").locator("option").last.text_content()
    )
    assert re.search(r"Mostly 1\.\d+ to 2\.\d+", calculator.box("Ca").text_content())
    assert MARKUP in calculator.field("Cause").text_content()
    expect(page.locator("img")).to_have_count(0)


def test_it_speaks_in_a_dictionarys_words(run, serve, visit, predicted, tmp_path):
    words = tmp_path / "words.csv"
    words.write_text(
        "column,label,unit,levels,min,max\nCa,Calcium,<b>mmol/L,,0.5,3\nSex,,,1=Man; 2=Woman,,\n"
        "Diagnostic Result,Severity,,0=Severe pancreatitis; 1=Mild pancreatitis,,\n"
    )
    reword(penux_bench.Run(shutil.copytree(run.path, tmp_path / "run")), words)
    (limits := tmp_path / "limits.toml").write_text("[limits]\nHCT = [20, 50]")
    patient = PATIENT | {"Calcium": PATIENT["Ca"], "Sex": "Woman"}
    address = serve(tmp_path / "run", MODEL, mapping=str(limits))
    offline = file_of(penux_bench.Run(tmp_path / "run"), MODEL, tmp_path)
    for calculator in (visit(offline, "phone"), visit(address)):
        calculator.fill_in(patient)
        assert calculator.risk == predicted(PATIENT)
        expect(calculator.result).to_contain_text("Risk of: Severe pancreatitis")
        calculator.type("Calcium (<b>mmol/L)", 3.1)
        assert "above 3 <b>mmol/L" in calculator.said("Calcium (<b>mmol/L)")[1]
    calculator.type("HCT", 51)
    assert calculator.said("HCT")[0] == "refused"


def test_a_scorecard_shows_points_that_add_up(run, serve, visit, predicted, tmp_path):
    offline = file_of(run, "points", tmp_path)
    card = equation_in(read_document(tmp_path / "export/model.json"))
    address = serve(run.path, "points", fewest=1)
    for calculator in (visit(offline), visit(address)):
        totals = []
        for calcium in (2.6, 1.7):
            calculator.fill_in(PATIENT | {"Ca": calcium})
            assert calculator.risk == predicted(PATIENT | {"Ca": calcium}, "points")
            texts = calculator.page.locator(".points:not(:empty), #total").all_text_contents()
            total, *each = (int(text.split()[0]) for text in texts)
            assert total == sum(each) and min(each) >= 0
            assert calculator.risk == pytest.approx(card.risk(np.array([total]))[0], abs=1e-6)
            totals.append(total)
        assert totals[0] < totals[1]
        calculator.type("CRP", "")
        assert calculator.risk == predicted(PATIENT | {"Ca": calcium, "CRP": None}, "points")
        assert "Approximate" not in calculator.result.inner_text()


def test_python_answers_for_any_model_and_a_partial_row(run, serve, visit, predicted):
    few = {name: PATIENT[name] for name in ("Ca", "CRP", "Cause", "BMI", "HCT")}
    files = set(run.path.rglob("*"))
    address = serve(run.path, "knn")
    calculator = visit(address)
    calculator.fill_in(few | {"HCT": None})
    expect(calculator.result).to_contain_text("any 5 predictors to see the risk (4 so far)")
    calculator.type("HCT", few["HCT"])
    assert calculator.risk == predicted(few, "knn")
    expect(calculator.result).to_contain_text("Approximate: 12 of 17 predictors")
    expect(calculator.page.locator("#reasons")).to_contain_text("Ca: 1.93", timeout=60_000)
    assert set(run.path.rglob("*")) == files


def test_an_export_answers_alike_offline_and_served(run, serve, visit, tmp_path):
    offline = file_of(run, MODEL, tmp_path)
    lacking = [
        ["CRP"],
        ["Smoker"],
        ["Lab A"],
        ["Smoker", "CRP", *LABS],
        PATIENT.keys() - LABS,
    ]
    rows = [PATIENT | dict.fromkeys(names) for names in lacking]
    *risks, none = penux_bench.load(tmp_path / "export").predict_proba(pd.DataFrame(rows))[:, 1]
    assert pd.isna(none)
    address = serve(tmp_path / "export")
    for calculator in (visit(offline), visit(address)):
        for row, risk, is_approximate in zip(rows, risks, (0, 0, 1, 1), strict=False):
            calculator.fill_in(row)
            assert calculator.risk == pytest.approx(risk, abs=1e-6)
            assert ("Approximate" in calculator.result.inner_text()) == is_approximate
        calculator.fill_in(rows[-1])
        assert calculator.risk is None
        expect(calculator.result).to_contain_text("Next: Ca")
        expect(calculator.page.get_by_label("Show the uncertainty")).to_have_count(0)


def test_a_slow_answer_never_shows_beside_other_values(run, visit, addresses, predicted):
    calculator, other = visit(addresses["served"]), PATIENT | {"Ca": 2.5}
    page, held = calculator.page, []
    page.get_by_label("Show the uncertainty").check()
    page.route("**/range", lambda route: held.append(route))
    with page.expect_request("**/range", timeout=60_000):
        calculator.fill_in(PATIENT)
    assert calculator.risk == predicted(PATIENT)
    calculator.type("Ca", other["Ca"])
    assert calculator.risk == predicted(other), "a risk must not wait for a range"
    with page.expect_request("**/range", timeout=60_000):
        held[0].continue_()
    expect(page.locator("#range")).to_contain_text("Refitting")
    page.unroute("**/range")
    ends = penux_bench.load(run, MODEL).interval(pd.DataFrame([other])).iloc[0] * 100
    expect(page.locator("#range")).to_contain_text(f"{ends.iloc[0]:.1f}% to {ends.iloc[-1]:.1f}%")

    page.route("**/risk", lambda route: held.append(route))
    with page.expect_request("**/risk"):
        calculator.type("Ca", 2)
    assert page.inner_text("#risk") == page.inner_text("#range") == ""
    calculator.type("Ca", "2x")
    with page.expect_response("**/risk"):
        page.unroute("**/risk")
    assert calculator.risk is None


def test_the_server_answers_only_its_own_page(run, addresses, capfd):
    own = urlsplit(addresses["served"])

    def status(method, path, body=None, **headers):
        connection = HTTPConnection(own.hostname, own.port)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    stale = json.dumps({"stamp": "another model", "values": {"Ca": 1.93}})
    assert own.hostname == "127.0.0.1"
    assert status("GET", "/") == status("GET", "/", Host="localhost:9000") == 200
    assert status("GET", "/", Host="localhost.example.org") == 403
    assert status("POST", "/risk", stale, Origin="http://example.org") == 403
    assert status("POST", "/risk", stale) == status("POST", "/risk", "{") == 400
    assert status("GET", "/private/locked/recipe.json") == 404
    assert capfd.readouterr() == ("", "")
    taken = command("serve", run.path, "--pipeline", MODEL, "--port", own.port)
    assert taken.exit_code == 2 and "another --port" in taken.stderr


@pytest.mark.parametrize(
    ("medians", "entered"),
    [
        ({"height": 1.7, "weight": 72}, (1.8, 81)),
        ({"Height_in": 67, "Weight_lb": 160}, (70.866, 178.574)),
        ({"weight_loss": 3}, (180, 81)),
    ],
)
def test_bmi_takes_height_and_weight_in_the_models_own_units(medians, entered):
    rest = {"unit": "", "hint": "", "is_predictor": True, "possible": (0, None)}
    medians = medians | {"bmi": 25}
    body = body_mass([Field(name=n, label=n, median=m, **rest) for n, m in medians.items()])
    assert body.factor * entered[1] / entered[0] ** 2 == pytest.approx(25, abs=0.01)
    assert body.weight.name != "weight_loss"
