"""The manual's links lead somewhere, and it names everything that a plugin can declare."""

import dataclasses
import inspect
import re
import tomllib

import pytest
from markdown_it import MarkdownIt

import penux_bench
from penux_bench.plugin_api import specs
from support import ROOT

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
SOURCES = ("penux_bench", "plugins", "leaderboard", "benchmarks", "tests")
# Metric.proportion and Metric.mean fill these in.
INTERNAL = {"counts", "rescale", "per_row"}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    found = [token.attrGet("href") or token.attrGet("src") for token in inline]
    return [link for link in found if link and "://" not in link]


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    headings = [parsed[at + 1] for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in headings}


def resolves(link, page):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} <= set(links(ROOT / "README.md"))


def test_the_source_names_only_pages_that_exist():
    files = [file for folder in SOURCES for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.suffix in {".py", ".js", ".md"}]
    named = {name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_every_hook_and_field_of_a_plugin_is_named():
    text = (ROOT / "docs/plugins.md").read_text("utf-8")
    hooks = dict(re.findall(r"\| `(register_\w+)` \| \[?`(\w+)\(", text))
    assert set(hooks) == set(re.findall(r"def (register_\w+)", inspect.getsource(specs)))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    for kind in hooks.values():
        fields = {field.name for field in dataclasses.fields(getattr(penux_bench, kind))}
        assert fields - named - INTERNAL == set(), kind


def test_the_citation_agrees_with_the_package_and_the_licence():
    lines = (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    holder = re.search(r"Copyright \(c\) \d+ (.+)", (ROOT / "LICENSE").read_text("utf-8"))[1]
    facts = [f"version: {project['version']}", f"license: {project['license']}"]
    assert {*facts, f"  - name: {holder}"} <= set(lines)
