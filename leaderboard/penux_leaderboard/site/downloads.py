"""The site's tables as files, and what each holds."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from importlib.resources import files
from io import BytesIO

import pandas as pd
import pyarrow as pa
from markupsafe import Markup
from pyarrow import csv as arrow_csv

from penux_bench.files import csv_text, inert
from penux_leaderboard.blocks import Block, Bullets, Folded, Section, Text
from penux_leaderboard.site.cohorts import cohorts_data
from penux_leaderboard.site.comparison import COLUMNS, Suite
from penux_leaderboard.site.counting import Counting
from penux_leaderboard.site.entries import Entry
from penux_leaderboard.site.handlers import handler_effects
from penux_leaderboard.wording import link

METHODS = "methods.csv"
KINDS = ("csv", "json")
MANY_CELLS = 3000
"""From here on Arrow writes the file. It is many times faster, but quotes all text."""


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Excel garbles text beyond ASCII unless it has a byte-order mark, which scripts trip on."""
    if table.size < MANY_CELLS:
        content = csv_text(table).encode()
    else:
        arrow_csv.write_csv(
            pa.Table.from_pandas(inert(table), preserve_index=False), file := BytesIO()
        )
        content = file.getvalue()
    return content if content.isascii() else BOM_UTF8 + content


def table_files(folder: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    found = {}
    for name, table in tables.items():
        found[f"{folder}/{name}.csv"] = csv_bytes(table)
        found[f"{folder}/{name}.json"] = table.to_json(orient="records", force_ascii=False).encode()
    return found


def site_tables(entries: list[Entry], counting: Counting, suite: Suite) -> dict[str, pd.DataFrame]:
    results = _stacked({entry.name: _every_row(entry) for entry in entries}, "cohort")
    validations = [entry.name for entry in entries if entry.run.is_validation]
    results.insert(1, "validation", results["cohort"].isin(validations))
    aucs = results.pivot(index="pipeline", columns="cohort", values="auc")
    comparisons = {each.measure.metric: each for each in suite.comparisons}
    unseen = {name: each.among(suite.reserved) for name, each in comparisons.items()}
    scores = {name: s.rename_axis("method").reset_index() for name, s in suite.scores.items()}
    tables = {
        "methods_by_metric": _stacked(
            {n: c.table[COLUMNS] for n, c in comparisons.items()}, "metric"
        ),
        "methods_reserved": _stacked(
            {n: c.table[COLUMNS] for n, c in unseen.items() if c.cohorts}, "metric"
        ),
        "method_scores": _stacked(scores, "cohort"),
        "handlers": handler_effects(suite),
        "cohorts": cohorts_data(entries, counting),
        "results": results,
        "auc_matrix": aucs[[entry.name for entry in entries]].reset_index(),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _every_row(entry: Entry) -> pd.DataFrame:
    own, joined = entry.run.leaderboard, entry.tables["leaderboard"]
    if not entry.stored:
        return own.assign(stored=False)
    fitted, stored = (table["pipeline"].isin(entry.stored) for table in (own, joined))
    return pd.concat([own[~fitted].assign(stored=False), joined[stored].assign(stored=True)])


def _stacked(tables: Mapping[str, pd.DataFrame], by: str) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame()
    table = pd.concat(
        [each.assign(**{by: name}) for name, each in tables.items()], ignore_index=True
    )
    return table[list(dict.fromkeys([by, *table.columns]))]


def downloads(tables: Iterable[str], published: Mapping[Entry, list[str]]) -> Section:
    """`published` names each run's tables."""
    with (files(__package__) / "tables.csv").open(encoding="utf-8") as file:
        about = pd.read_csv(file, index_col=["of", "table"])["about"].to_dict()

    def listing(of: str, folder: str, names: Iterable[str]) -> Bullets:
        return Bullets(
            [
                Markup("<b>{}</b> ({} · {}) {}").format(
                    name,
                    *(link(kind.upper(), f"{folder}/{name}.{kind}") for kind in KINDS),
                    about.get((of, name), "A plugin’s own table."),
                )
                for name in names
            ]
        )

    blocks: list[Block] = [
        Text(Markup("<b>{}</b> {}").format(link(METHODS, METHODS), about["site", "methods"])),
        listing("site", "tables", tables),
        Text("Each cohort’s own tables are aggregates. None has a row for a patient."),
    ]
    for entry, names in published.items():
        blocks.append(Folded(entry.name, [listing("run", f"{entry.folder}/tables", names)]))
    return Section("Downloads", blocks, "Downloads", 8)
