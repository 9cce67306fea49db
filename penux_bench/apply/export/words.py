"""A dictionary for one export, which leaves the run as it is."""

from pathlib import Path

from penux_bench.apply.locked.models import Locked
from penux_bench.data.census import WITHHELD
from penux_bench.data.dictionary.matching import Held, matched
from penux_bench.data.dictionary.reading import read_dictionary
from penux_bench.results.run import Run


def reworded(run: Run, locked: Locked, file: Path) -> Run:
    rows, other = locked.patients, run.copy()
    audit = other.manifest["audit"]
    labels = [*audit["event_values"], *audit["other_values"]]
    held = {audit["outcome"]: Held.shown(labels, is_whole=WITHHELD not in labels)}
    for column, values in zip(rows.columns, rows.X.T, strict=True):
        held[column.name] = Held.coded(column, values, rows.person)
    found = matched(
        read_dictionary(file), [column["name"] for column in audit["columns"]], held.get
    )
    audit.setdefault("dictionaries", {})["given"] = found.stored()
    return other
