import io
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import penux_bench
from penux_leaderboard.app.entry import Field, body_mass
from tests.apply.locked_samples import command, saved

pytest.importorskip("streamlit")
PATIENT = {"Calcium": 1.93, "CRP": 140.5, "Age": 61, "Urea *[x](y)*": 7.2}
PATIENCE = 90_000


@pytest.fixture
def server(copied_run):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [
        Path(sys.executable).with_name("penux-bench"),
        "serve",
        copied_run,
        "--port",
        str(port),
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(f"127.0.0.1:{port}" in line for line in process.stdout)
            yield psutil.Process(process.pid), port
        finally:
            process.kill()


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_the_calculator_agrees_with_the_command_and_python(server, copied_run, tmp_path):
    process, port = server
    row = pd.DataFrame([PATIENT | {"BMI": 25.0, "Sex": None, "Cause": "alcohol"}])
    risk = penux_bench.load(copied_run).predict_proba(row)[0, 1]
    printed = command("predict", copied_run, saved(row, tmp_path / "one.csv")).stdout
    assert pd.read_csv(io.StringIO(printed))["risk"].item() == pytest.approx(risk, abs=1e-12)
    files = set(copied_run.rglob("*"))
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, hosts = browser.new_page(viewport={"width": 1300, "height": 1300}), set()
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda asked: hosts.add(urlsplit(asked.url).hostname))
        page.goto(f"http://127.0.0.1:{port}")

        def enter(label, value):
            page.get_by_role("spinbutton", name=label).fill(str(value))
            page.keyboard.press("Enter")

        shown = page.get_by_test_id("stMetricValue")
        expect(page.get_by_text("For research use only")).to_be_visible()
        expect(page.get_by_test_id("stWidgetLabel").first).to_have_text("Calcium")
        expect(page.get_by_text("Urea *[x](y)*")).to_be_visible()
        for count, (name, value) in enumerate(PATIENT.items(), 1):
            enter(name.split()[0], value)
            expect(page.get_by_text(f"({count} so far)")).to_be_visible()
        expect(shown).to_have_count(0)
        enter("Height", 180)
        enter("Weight", 81)
        expect(page.get_by_text("BMI = 25, from height and weight")).to_be_visible()
        expect(shown).to_be_visible()
        page.get_by_role("combobox", name="Cause").click()
        page.get_by_role("option", name="alcohol").click()
        expect(shown).to_have_text(f"{100 * risk:.1f}%")
        expect(page.get_by_text("Alert: at or above the threshold")).to_be_visible()
        # The last answer's chart lingers while the new one is drawn.
        expect(page.locator(".js-plotly-plot")).to_have_count(1)
        expect(page.locator(".js-plotly-plot").first).to_contain_text("Calcium = 1.93")
        assert set(copied_run.rglob("*")) == files

        page.get_by_text("Show the uncertainty").click()
        expect(page.get_by_text("Half of the refits")).to_be_visible()
        ends = penux_bench.load(copied_run).interval(row).iloc[0] * 100
        expect(page.get_by_text(f"{ends.iloc[0]:.1f}% to {ends.iloc[-1]:.1f}%")).to_be_visible()
        page.screenshot(path=tmp_path / "calculator.png")

        enter("Age", 101)
        expect(page.get_by_text("Age = 101 is outside the range")).to_be_visible()
        for label, value in (("Age", 400), ("CRP", -3), ("Calcium", 0)):
            enter(label, value)
            expect(page.get_by_text(f"{label} cannot be {value}")).to_be_visible()
        expect(shown).to_have_count(0)
        browser.close()
    assert hosts - {None} == {"127.0.0.1"}
    assert {link.laddr.ip for link in process.net_connections()} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("height", "weight", "entered"),
    [(170, 72, (180, 81)), (1.7, 72, (1.8, 81)), (67, 160, (70.866, 178.574))],
)
def test_bmi_uses_the_models_own_height_and_weight_in_their_units(height, weight, entered):
    typical = {"bmi": 25, "height": height, "weight": weight}
    body = body_mass([Field(name, typical=value) for name, value in typical.items()])
    assert body.index(dict(zip(("height", "weight"), entered, strict=True))) == 25
