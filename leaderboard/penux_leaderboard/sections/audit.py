"""How the table became a cohort: the flow of rows, the audit's notes and each column's role."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.data.audit.report import Audit, ColumnReport
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Bullets, Cell, Folded, Section, Table, Text
from penux_leaderboard.figures.flow import flow_figure
from penux_leaderboard.standings import records
from penux_leaderboard.wording import count, figure_cell, listed

TAB = "Cohort"
MOST_COLUMNS = 500


def sections(run: Run) -> Iterator[Section]:
    audit = run.manifest["audit"]
    blocks: list[Block] = [Text(_outcome(audit)), *_of_dataset(run), flow_figure(run)]
    yield Section("From the table to the analysis", blocks, TAB, 600)
    notes: list[Block] = [Bullets(audit["notes"])] if audit["notes"] else []
    if not notes:
        notes = [Text("The checks before fitting found nothing to remark on.")]
    yield Section("What the audit found", [*notes, _columns(run, audit["columns"])], TAB, 610)
    for riley in records(run.tables.get("riley")):
        verdict = "That is enough by these criteria."
        if not riley["met"]:
            verdict = (
                "That falls short, so a model fitted here may be unstable, and needs testing in "
                "another cohort. Flexible models usually need more patients still."
            )
        yield Section(
            "Is the cohort large enough?", [Text(f"{riley['sentence']} {verdict}")], TAB, 620
        )


def _outcome(audit: Audit) -> str:
    events, others = (
        listed(f"“{value}”" for value in values)
        for values in (audit["event_values"], audit["other_values"])
    )
    text = f"In “{audit['outcome']}”, {events} counted as the event, and {others} as no event."
    if audit["group"] is None:
        return f"{text} No column identified patients, so each distinct row counted as one patient."
    return f"{text} The column “{audit['group']}” identified {count(audit['patients'], 'patient')}."


def _of_dataset(run: Run) -> Iterator[Block]:
    """What was done before the table was loaded."""
    if not (dataset := run.manifest["dataset"]):
        return
    if definition := dataset.get("outcome_definition"):
        yield Text(f"In the source table, the event is that {definition.replace('`', '')}")
    if left_out := dataset.get("left_out"):
        reasons = Bullets([f"{column}: {why}." for column, why in left_out.items()])
        yield Folded(f"{count(len(left_out), 'column')} of the source left out", [reasons])


def _named(run: Run, column: str) -> Cell:
    """The one place that has a column's own name beside the reader's."""
    title = run.dictionary.title(column)
    return Cell(column, title * (title != column))


def _columns(run: Run, columns: list[ColumnReport]) -> Folded:
    # Predictors go last, so that the cap hides nothing surprising.
    shown = sorted(columns, key=lambda column: column["role"] == "predictor")[:MOST_COLUMNS]
    rows: list[dict[str, Cell | str]] = [
        {
            "Column": _named(run, column["name"]),
            "Role": column["role"].replace("_", " "),
            "Read as": column["kind"],
            "Gaps": figure_cell(column["missing"]),
            "Remark": column["reason"],
        }
        for column in shown
    ]
    cut = f"The first {MOST_COLUMNS} are listed; manifest.json has them all."
    table = Table(
        rows,
        title="Columns",
        data=pd.DataFrame(shown),
        sortable=True,
        searchable=True,
        caption=cut * (len(columns) > MOST_COLUMNS),
    )
    return Folded(f"The role of each of the {len(columns):,} columns", [table])
