"""docs/tables.md has every table that is stored, with its columns."""

import re
from importlib.resources import files

import pandas as pd
import pytest

import penux_bench
from support import ROOT
from tests.apply.locked_samples import patients

TEXT = (ROOT / "docs/tables.md").read_text("utf-8")
OPENING, *SECTIONS = TEXT.split("\n## ")
# What stands above a section's table holds for each of its rows.
ROWS = {
    table: words + section.partition("|")[0]
    for section in SECTIONS
    for table, words in re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.MULTILINE)
}
PROTOCOLS = ("penux-sap", "pseudocyst", "necrosis", "cyst-radiomics", "post-ercp")


def quoted(text):
    return set(re.findall(r"`(\w+)`", text))


def entry(table):
    """The words about a table, and about the one that it is like. None if the manual lacks it."""
    family, _, own = table.partition("_")
    if table in ROWS:
        like = re.match(r"As `(\w+)`", ROWS[table])
        return ROWS[table] + (entry(like[1]) if like else "")
    words = ROWS.get(f"{family}_NAME", "")
    return words + (entry(own) or "") if own in quoted(words) else None


def undocumented(run):
    missing = []
    for name, table in run.tables.items():
        if (words := entry(name)) is None:
            missing.append(name)
        elif not name.startswith("selector_"):  # A selector chooses its own columns.
            named = quoted(words + OPENING)
            if "Each metric" in words:
                named |= set(run.tables["metrics"]["metric"])
            endings = {"", "_low", "_high", *(word for word in named if word.startswith("_"))}
            known = {word + ending for word in named for ending in endings}
            missing += [f"{name}.{column}" for column in table if column not in known]
    return missing


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_runs_tables_are_documented(name, protocol_run):
    assert undocumented(protocol_run(name)) == []


@pytest.mark.usefixtures("no_pages")
@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_a_validations_tables_are_documented(locked_run, later, tmp_path):
    later.loc[:9, "Cause"] = "trauma"
    validation = penux_bench.validate(locked_run, later, patients(200, seed=3), out=tmp_path / "v")
    assert {"pooled", "unseen"} <= set(validation.tables)
    assert undocumented(locked_run) + undocumented(validation) == []


def test_every_table_that_a_site_can_offer_is_documented():
    offered = pd.read_csv(files("penux_leaderboard") / "site/tables.csv").query("of == 'run'")
    assert [table for table in offered["table"] if entry(table) is None] == []
