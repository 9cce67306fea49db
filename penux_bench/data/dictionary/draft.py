"""A dictionary for a cohort's author to fill in. It holds no patient's value."""

from pathlib import Path

import pandas as pd

from penux_bench.data.census import WITHHELD
from penux_bench.data.cohort import Cohort
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.data.dictionary.levels import levels_text
from penux_bench.data.dictionary.matching import Held
from penux_bench.data.dictionary.of_cohort import columns_in_use
from penux_bench.data.dictionary.reading import HEADINGS
from penux_bench.errors import InputError
from penux_bench.files import csv_text
from penux_bench.stats.small_groups import MOST_LEVELS

_MOST_CODES = 5


def _values_to_name(cohort: Cohort) -> dict[str, list[str]]:
    """Levels and codes that enough patients share. A measurement has none."""
    audit = cohort.audit
    outcomes = [*audit["event_values"], *audit["other_values"]]
    found = {audit["outcome"]: [value for value in outcomes if value != WITHHELD]}
    for column, values in zip(cohort.table_columns, cohort.X.T, strict=False):
        held = Held.coded(column, values, cohort.person)
        known = held.values.dropna()
        if not held.is_numeric or (known.nunique() <= _MOST_CODES and not (known % 1).any()):
            found[column.name] = held.common if len(held.common) <= MOST_LEVELS else []
    return found


def _row(column: str, known: Dictionary, values: list[str]) -> list[object]:
    entry = known.entry(column)
    levels = entry.levels or {value: value for value in values}
    return [column, entry.label, entry.unit, levels_text(levels), entry.low, entry.high]


def write_draft(cohort: Cohort, path: Path) -> None:
    """It starts from the words that the cohort has already."""
    known, values = Dictionary.of(cohort.audit), _values_to_name(cohort)
    used = columns_in_use(cohort.audit["columns"], list(cohort.subgroups))
    rows = [_row(column, known, values.get(column, [])) for column in used]
    text = csv_text(pd.DataFrame(rows, columns=list(HEADINGS)))
    if path.suffix.lower() != ".csv":
        raise InputError(f"--draft-dictionary writes a CSV file: name it {path.stem}.csv.")
    try:
        # Excel needs the mark to read units such as µmol/L.
        with path.expanduser().open("x", encoding="utf-8-sig") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(
            f"--draft-dictionary would overwrite {path}. Choose another name, or delete it first."
        ) from None
    except OSError as error:
        raise InputError(f"--draft-dictionary: cannot write {path}: {error.strerror}.") from None
