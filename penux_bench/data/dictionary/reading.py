"""A dictionary from its own file, or from the labels inside an SPSS, Stata or SAS cohort."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from penux_bench.data.cells.limits import check_bytes
from penux_bench.data.cells.numbers import decimal_shown, read_numbers
from penux_bench.data.cells.spelling import DASHES, GAPS, fold
from penux_bench.data.cells.table import Table, name_key
from penux_bench.data.dictionary import redcap
from penux_bench.data.dictionary.entries import Dictionary, Entry
from penux_bench.data.dictionary.levels import EXAMPLE, parse_levels
from penux_bench.data.files import frames
from penux_bench.data.files.formats import WORKBOOKS, format_of
from penux_bench.data.files.layout import TOP_ROWS, Row
from penux_bench.errors import InputError, describe, suggestion
from penux_bench.files import FORMULA
from penux_bench.notes import notify
from penux_bench.phrases import listing

HEADINGS = {
    "column": ("column", "column name", "variable", "variable name", "field", "name"),
    "label": ("label", "labels", "variable label", "description"),
    "unit": ("unit", "units"),
    "levels": ("levels", "level", "values", "value labels", "codes"),
    "min": ("min", "minimum"),
    "max": ("max", "maximum"),
}
_OPEN_END = re.compile(r"[+-]?(inf|infinity|∞)|none")
Headings = Mapping[str, tuple[str, ...]]


class Written(NamedTuple):
    """A dictionary under the names that its file uses."""

    entries: dict[str, Entry]
    file: str
    is_typed: bool
    """By a person, who may have mistyped a name."""


def read_dictionary(path: Path) -> Written:
    path = path.expanduser()
    if not path.is_file():
        raise InputError(f"--dictionary: there is no file {str(path)!r}.")
    try:
        return _written(path)
    except InputError as error:
        raise InputError(f"--dictionary {path.name}: {error}") from None
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"--dictionary {path.name} could not be read ({describe(error)}). Save it as CSV."
        ) from error


def labels_within(path: Path, encoding: str | None) -> Dictionary:
    """Value labels have already replaced their codes in the cohort, so they only set the order."""
    if (suffix := format_of(path)) not in frames.STATISTICS_READERS:
        return Dictionary()
    _, about = frames.statistics_reader(path, suffix, encoding)(metadataonly=True)
    entries = {}
    for name, label in about.column_names_to_labels.items():
        coded = sorted(about.variable_value_labels.get(name, {}).items(), key=_by_code)
        levels = {str(said).strip(): _text(str(said)) for _, said in coded}
        entries[name] = Entry(label=_text(label or ""), levels=levels)
    return Dictionary(entries=entries)


def _by_code(pair: tuple[object, object]) -> tuple[bool, object]:
    return isinstance(pair[0], str), pair[0]


def _text(cell: str) -> str:
    """On one line, with nothing that Word or a terminal would choke on."""
    return " ".join("".join(c for c in cell if c.isprintable() or c.isspace()).split())


def _rows(path: Path) -> tuple[list[Row], str]:
    from penux_bench.data.files.delimited import SEPARATORS, read_text, split_rows
    from penux_bench.data.files.workbook import sheet_rows

    check_bytes(path.stat().st_size)
    if format_of(path) in WORKBOOKS:
        headings = (*HEADINGS.values(), *redcap.HEADINGS.values())
        return list(sheet_rows(path, None, [name for names in headings for name in names])[0]), ""
    text = read_text(path, None)[0].removeprefix("\ufeff")
    # Lists of levels are full of separators, so only the header can say which is the file's.
    lines = text.replace('"', "").splitlines()[:TOP_ROWS]
    marks = (mark for line in lines for mark in SEPARATORS if _headings(line.split(mark)))
    rows, separator = split_rows(text, next(marks, None))
    return list(rows), separator


def _places(cells: list[str], headings: Headings) -> dict[str, int]:
    keys = [name_key(cell) for cell in cells]
    found = {f: [keys.index(n) for n in names if n in keys] for f, names in headings.items()}
    return {field: places[0] for field, places in found.items() if places}


def _headings(cells: list[str]) -> Headings | None:
    """Whose header this row is, if it is one."""
    for headings in (redcap.HEADINGS, HEADINGS):
        if "column" in (places := _places(cells, headings)) and len(places) > 1:
            return headings
    return None


def _records(rows: list[Row]) -> tuple[dict[int, dict[str, str]], Headings]:
    """By row number, the cells under each of our headings."""
    for at, (_, header) in enumerate(rows):
        if headings := _headings(header):
            places = _places(header, headings)
            if headings is HEADINGS:
                _check_headings(header, places)
            return dict(_below(header, rows[at + 1 :], places, headings)), headings
    raise InputError(
        f"it needs a header row with 'column' and any of {listing(list(HEADINGS)[1:])}, or must "
        "be REDCap's data dictionary. `check --draft-dictionary FILE` writes one to fill in."
    )


def _check_headings(header: list[str], places: dict[str, int]) -> None:
    lacking = [field for field in HEADINGS if field not in places]
    for at, cell in enumerate(header):
        if at not in places.values() and (hint := suggestion(cell, lacking)):
            notify([f"The dictionary's heading {cell.strip()!r} was not read.{hint}"])


def _below(
    header: list[str], rows: list[Row], places: dict[str, int], headings: Headings
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in rows:
        if cells == header:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"row {number} has more cells than the header. Put quotation marks around a "
                "label or a list of levels that holds the separator."
            )
        record = dict.fromkeys(headings, "")
        for field, at in places.items():
            cell = cells[at].strip() if at < len(cells) else ""
            # The draft guards a cell that a spreadsheet would run.
            cell = cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell
            record[field] = "" if field != "column" and _is_blank(cell) else cell
        if record["column"]:
            yield number, record


def _is_blank(cell: str) -> bool:
    """R writes NA for a blank, but Na is sodium."""
    return cell != "Na" and (fold(cell) in GAPS or cell in DASHES)


def _written(path: Path) -> Written:
    rows, separator = _rows(path)
    records, headings = _records(rows)
    if not records:
        raise InputError("it has no row that names a column.")
    is_typed = headings is HEADINGS
    ends = pa.array([row[end] for row in records.values() for end in ("min", "max")], pa.string())
    style = Table({}, 0, decimal_shown([ends]), semicolons=separator == ";")
    entries: dict[str, Entry] = {}
    for number, row in records.items():
        try:
            ranged = _range(row, style) if is_typed or redcap.has_range(row) else {}
            found = {_text(row["column"]): _entry(row)} if is_typed else redcap.entries(row)
            for name, entry in found.items():
                if entries.setdefault(name, new := _tidied(entry, ranged)) != new:
                    raise ValueError("an earlier row describes it otherwise. Keep one of them")
        except ValueError as error:
            raise InputError(f"row {number}, {row['column']!r}: {error}.") from None
    return Written(entries, path.name, is_typed)


def _entry(row: dict[str, str]) -> Entry:
    try:
        levels = parse_levels(row["levels"]) if row["levels"] else {}
    except ValueError as error:
        raise ValueError(f"in its levels, {error}. Write them as {EXAMPLE}") from None
    unit = re.sub(r"^[(\[]([^()\[\]]*)[)\]]$", r"\1", row["unit"])
    return Entry(label=row["label"], unit=unit, levels=levels)


def _tidied(entry: Entry, ranged: dict[str, float]) -> Entry:
    levels = {code: _text(name) for code, name in entry.levels.items()}
    return Entry(label=_text(entry.label), unit=_text(entry.unit), levels=levels, **ranged)


def _range(row: dict[str, str], style: Table) -> dict[str, float]:
    ends = {}
    for heading, end in (("min", "low"), ("max", "high")):
        if not (cell := row[heading]) or _OPEN_END.fullmatch(fold(cell)):
            continue
        read = read_numbers([cell], style, known_numeric=False)
        if read.ambiguous:
            raise ValueError(
                f"its {heading} {cell!r} could have a decimal mark or a thousands separator. "
                "Write it with no separator, or with another number of decimals"
            )
        if not math.isfinite(read.values[0]) or read.units[0] == "days":
            raise ValueError(f"its {heading} {cell!r} is not a number. Give one, or leave it blank")
        ends[end] = float(read.values[0])
    if len(ends) == 2 and ends["low"] >= ends["high"]:
        raise ValueError(f"its min, {row['min']}, is not below its max, {row['max']}")
    return ends
