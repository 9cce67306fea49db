"""Page sections as plugins, and what `report` and `publish` say to a mistake."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import penux_bench
from penux_bench import InputError, PageSection
from penux_bench.cli import main
from penux_bench.notes import BrokenSection
from penux_leaderboard import sections
from penux_leaderboard.blocks import Figure, Section, Table, Text
from penux_leaderboard.plots import bars
from tests.leaderboard.reading import words
from tests.support import cohort, install

QUICK = {"outcome": "severe", "group": "patient", "models": "logistic", "imbalance": "none"}
QUICK |= {"trials": 1, "folds": 3, "explain": False, "jobs": 1}
MODULE = """
from penux_leaderboard.blocks import Section, Text

def sections(run):
    yield Section("Ours", [Text(f"We count {len(run.leaderboard)} rows")], tab="Local")
"""
PACKAGE = f"""{MODULE}
import penux_bench

@penux_bench.hookimpl
def register_sections():
    return [penux_bench.PageSection("ours", sections), penux_bench.PageSection("bad", len)]
"""


def saying(text, **more):
    return PageSection(text, lambda run: [Section("", [Text(f"Said {text}")])], **more)


def body(page):
    return words(page.read_text("utf-8").partition("<body>")[2].partition("<script")[0])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return penux_bench.run(cohort(), **QUICK, out=tmp_path_factory.mktemp("sections") / "run")


def test_each_broken_section_is_named_and_the_rest_is_drawn(run):
    def half(run):
        yield Section("Half of it", [Text("half")])
        del run.leaderboard["auc"]
        run.manifest.clear()
        raise KeyError("no 'Ann Smith' in /home/ann/cohort.csv")

    data = pd.DataFrame({"a": [1]})
    broken = {
        "half": half,
        "exits": lambda run: sys.exit(3),
        "returns_nothing": lambda run: None,
        "yields_text": lambda run: ["text"],
        "holds_text": lambda run: [Section("x", ["text"])],
        "bad_order": lambda run: [Section("x", [Text("x")], order="first")],
        "bad_data": lambda run: [Section("x", [Table([{"a": "1"}], data=[1])])],
        "bad_column": lambda run: [Section("x", [Figure("x", data, [bars("a", "b")])])],
    }
    plugins = [*(PageSection(name, draw) for name, draw in broken.items()), saying("last")]
    with pytest.warns(BrokenSection) as warned:
        text = body(penux_bench.report(run, plugins=plugins).page)
    assert len(warned) == len(broken) and "Ann Smith" in str(warned[0].message)
    assert all(f"The page section {name} could not be drawn" in text for name in broken)
    assert "Said last" in text and "Ranked by AUC" in text
    assert not any(part in text for part in ("Half of it", "Smith", "/home"))


def test_an_installed_section_is_drawn_and_a_broken_one_gets_a_plain_line(
    run, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(install(tmp_path, "our_sections", PACKAGE))
    result = CliRunner().invoke(main, ["report", str(run.path)])
    assert result.exit_code == 0 and "We count 3 rows" in body(run.page)
    assert result.stderr.startswith("The page section bad could not be drawn. TypeError")
    listed = " ".join(CliRunner().invoke(main, ["plugins"], env={"COLUMNS": "150"}).output.split())
    assert "page section ours our_sections" in listed


def test_a_module_dropped_among_the_built_in_sections_is_found(run, tmp_path, monkeypatch):
    (tmp_path / "dropped.py").write_text(MODULE)
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, os.fspath(tmp_path)])
    assert "We count 3 rows" in body(penux_bench.report(run).page)


def test_a_section_says_which_pages_it_suits(run, tmp_path):
    new = cohort(seed=1).assign(patient=range(200))
    validation = penux_bench.validate(run, new, out=tmp_path / "new")
    plugins = [saying("one"), saying("two", pages=["run", "validation"])]
    plugins.append(saying("three", pages=["validation"]))
    for folder, expected in ((run, ["one", "two"]), (validation, ["two", "three"])):
        text = body(penux_bench.report(folder, plugins=plugins).page)
        assert [each.name for each in plugins if f"Said {each.name}" in text] == expected
    with pytest.raises(InputError, match="validation"):
        saying("four", pages=["external"])


def test_a_section_passed_as_an_object_is_drawn_wherever_a_page_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugins = [saying("ours", pages=["run", "validation"])]
    run = penux_bench.run(cohort(), **QUICK, plugins=plugins)
    new = penux_bench.validate(run, cohort(seed=1).assign(patient=range(200)), plugins=plugins)
    site = penux_bench.publish(run, new, plugins=plugins).parent
    pages = [run.page, new.page, *site.glob("runs/*/index.html")]
    assert len(pages) == 4 and all("Said ours" in body(page) for page in pages)


def test_registering_imports_no_section():
    code = (
        "import sys, penux_leaderboard.sections as s; assert s.register_sections();"
        "assert not {'pandas', 'jinja2', 'penux_leaderboard.blocks'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_publish_takes_a_list(run, tmp_path):
    front = penux_bench.publish([run, str(run.path)], out=tmp_path / "site")
    assert "on 1 cohort" in body(front)


def test_mistakes_say_what_to_do(run, tmp_path):
    report, publish, site = penux_bench.report, penux_bench.publish, tmp_path / "site"
    (tmp_path / "file").write_text("")
    mistakes = [
        (lambda: report(cohort()), "Give a run's folder"),
        (lambda: report(run.page), "Give the folder that run or validate wrote"),
        (lambda: report(run, plugins=[print]), "PageSection"),
        (lambda: publish(out=site), "at least one run"),
        (lambda: publish([], out=site), "at least one run"),
        (lambda: publish([run, 3], out=site), "Give a run's folder"),
        (lambda: publish(run, out=3), "out must be a path"),
        (lambda: publish(run, out=site, title=3), "title must be text"),
        (lambda: publish(run, out=tmp_path / "file" / "site"), "Choose another --out"),
    ]
    for mistake, advice in mistakes:
        with pytest.raises(InputError, match=advice):
            mistake()
    assert not site.exists()
