"""Every run and validation on the site: what it is, whether it counts, and its cautions."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from penux_bench.results.manifest import UNNAMED_TABLE
from penux_leaderboard.blocks import Block, Bullets, Cell, Table
from penux_leaderboard.cautions import cautions
from penux_leaderboard.site.counting import Counting
from penux_leaderboard.site.entries import Entry
from penux_leaderboard.site.methods import Rows, marked
from penux_leaderboard.standings import records
from penux_leaderboard.wording import design, estimate, figure_cell, link, percent


def page_link(entry: Entry) -> Markup:
    return link(entry.name, f"{entry.folder}/index.html")


def cautions_of(entry: Entry) -> list[str]:
    notes = entry.run.manifest["validation"]["notes"] if entry.run.is_validation else []
    found = [note["text"] for note in notes if note["code"] != "remark"]
    if entry.tables["overview"]["exploratory"].iloc[0]:
        found.append("These results are exploratory: few patients had the rarer outcome.")
    return [*found, *cautions(entry.run)]


def _recommended(entry: Entry) -> dict[str, Cell | str]:
    """The run's own, as on its page. Stored results have no part in it."""
    board, name = entry.run.leaderboard, entry.run.recommended
    models = board["model"][(board["kind"] == "model") & (board["status"] == "ok")].unique()
    return {
        "AUC": estimate(
            next((row for row in records(board) if row["pipeline"] == name), {}), "auc"
        ),
        "Recommended model": Cell(models[0], "the only one fitted") if len(models) == 1 else name,
    }


def _size(records: int, events: int) -> dict[str, Cell | str]:
    rate = Cell(percent(events / records, 1), f"{events:,.0f} events", events / records)
    return {"Records": figure_cell(records), "Event rate": rate}


def runs_table(entries: list[Entry], counting: Counting) -> Iterator[Block]:
    rows: Rows = []
    for entry in entries:
        if entry.run.is_validation:
            continue
        counts = Cell("Yes", "reserved" * entry.is_reserved)
        rows.append(
            {"Cohort": Cell(page_link(entry), entry.outcome)}
            | _recommended(entry)
            | _size(entry.size, entry.tables["overview"]["events"].iloc[0])
            | {
                "Counts": Cell("No", counting.reasons[entry])
                if entry in counting.reasons
                else counts,
                "Cautions": Cell("", " ".join(cautions_of(entry))),
                "Tested by": Cell(
                    "", f"{design(entry.run.manifest['plan'])}, {entry.run.manifest['date']}"
                ),
            }
        )
    if not any(map(cautions_of, entries)):
        rows = [{key: cell for key, cell in row.items() if key != "Cautions"} for row in rows]
    if rows:
        yield Table(
            rows,
            sortable=True,
            searchable=len(rows) > 1,
            caption="The AUC is that of each run’s recommended model, which was made without "
            "seeing the patients on whom it was tested. Under it is its 95% interval.",
        )


def _developed_on(entry: Entry, entries: list[Entry]) -> str:
    """A validation keeps its run's plan, name and date."""
    manifest = entry.run.manifest
    origin = manifest["validation"]["run"]
    for other in entries:
        theirs = other.run.manifest
        name = theirs["settings"]["title"] or theirs["settings"]["data"]
        same = (name, theirs["date"]) == (origin["name"], origin["date"])
        if (
            same
            and not other.run.is_validation
            and theirs["plan"] | {"holdout": True} == manifest["plan"]
        ):
            return page_link(other)
    return "an unnamed table" if origin["name"] == UNNAMED_TABLE else origin["name"]


def locked_table(entries: list[Entry]) -> Iterator[Block]:
    """Validations and hold-outs."""
    rows: Rows = []
    for entry in entries:
        model = entry.run.recommended
        tested = [r for r in records(entry.run.tables.get("validation")) if r["pipeline"] == model]
        is_validation = entry.run.is_validation
        # Development comes first. A validation's own page has its sites.
        for row in tested[1:2] if is_validation else tested[1:]:
            name = entry.name if is_validation else row["cohort"]
            kind = "validation" if is_validation else "hold-out"
            rows.append(
                {
                    "Tested on": Cell(link(name, f"{entry.folder}/index.html"), kind),
                    "AUC": estimate(row, "auc"),
                    "In development": estimate(tested[0], "auc"),
                    "Recommended model": Cell(model),
                    "Validates the models of": Cell(
                        _developed_on(entry, entries) if is_validation else page_link(entry),
                        entry.outcome,
                    ),
                }
                | _size(row["n"], row["events"])
                | {"Cautions": Cell("", " ".join(cautions_of(entry)) or "None")}
            )
    if rows:
        yield Table(rows, caption="Nothing was refitted. These do not count towards the ranks.")


def reasons(counting: Counting) -> Iterator[Block]:
    if counting.reasons:
        said = counting.reasons.items()
        yield Bullets([Markup("{}. {}").format(page_link(entry), why) for entry, why in said])


def sources(entries: list[Entry]) -> Iterator[Block]:
    credits: dict[str, str] = {}
    for entry in sorted(entries, key=lambda entry: entry.run.is_validation):
        if (dataset := entry.run.manifest["dataset"]) and dataset["credit"]:
            credits.setdefault(dataset["credit"], entry.name)
    if credits:
        yield Bullets(
            [Markup("<b>{}.</b> {}").format(name, text) for text, name in credits.items()]
        )


def cohorts_data(entries: list[Entry], counting: Counting) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "cohort": entry.name,
            "folder": entry.folder,
            "outcome": entry.outcome,
            "n": entry.size,
            "event_rate": entry.event_rate,
            "reserved": entry.is_reserved,
            "counted": entry in counting.counted,
            "reason": counting.reasons.get(entry, ""),
            "cautions": " ".join(cautions_of(entry)),
        }
        for entry in entries
    )


def pipeline_matrix(entries: list[Entry]) -> Table:
    cells: dict[str, dict[str, Cell | str]] = {}
    for entry in entries:
        board = entry.tables["leaderboard"]
        highest = board["auc"].max()
        for row in records(board):
            cell = marked(estimate(row, "auc"), row["auc"] == highest)
            cells.setdefault(row["pipeline"], {})[entry.name] = (
                cell if row["status"] == "ok" else row["status"]
            )
    recommended = {entry.run.recommended for entry in entries}
    rows = [
        {"Pipeline": name} | {e.name: cells[name].get(e.name, "not run") for e in entries}
        for name in sorted(cells, key=lambda name: (name not in recommended, name))
    ]
    return Table(
        rows,
        sortable=True,
        searchable=True,
        first=15 if len(rows) > 20 else None,
        caption="AUC with its 95% interval. Each cohort’s highest is in bold, and is partly lucky.",
    )
