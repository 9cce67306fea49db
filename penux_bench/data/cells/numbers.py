"""Numbers as laboratories and spreadsheets write them: `1,5`, `1 234`, `<0.5`, `12 mg/L`, `7 H`."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from penux_bench.data.cells.durations import read_durations
from penux_bench.data.cells.spelling import tidy
from penux_bench.data.cells.table import Cells, Table
from penux_bench.data.cells.units import unit_key, with_litres

_SAMPLED_CELLS = 20_000
_WRITTEN = re.compile(
    r"(?P<limit>[<>]=?|[≤≥])? ?[$€£¥]?"
    r"(?P<digits>[+-]?(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*))"
    r"(?P<power>[eE][+-]?\d+)?"
    r"(?: ?[*↑↓]+|(?P<low> ?L)| \(?[HL]{1,2}\)?"
    r"|(?P<unit> ?[%‰]| ?[^\W\d_][^\s]{1,11}| [^\W\d_]|[lymwdhg岁月天]| ?°[CF]?))?"
)
_FORMATTED_NEGATIVE = re.compile(r"^(?:\((\d[\d.,]*)\)|(\d[\d.,]*)-)$")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_STYLES = {
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Readings:
    """What each distinct label of a column says as a number."""

    values: np.ndarray
    """NaN where the label is not a number."""
    is_limit: np.ndarray
    units: np.ndarray
    ambiguous: str | None
    """A label such as `1,234` that nothing in the table settles."""
    decimal: str | None


def _marks(digits: str) -> list[str]:
    """The decimal marks under which the digits are a number."""
    return [mark for mark, style in _STYLES.items() if style.fullmatch(digits)]


def _signed(label: str) -> str:
    """Spreadsheets can format a negative number as `(3.5)` or `3.5-`."""
    return _FORMATTED_NEGATIVE.sub(r"-\1\2", tidy(label))


def _commonest_mark(digits: list[str]) -> str | None:
    votes = Counter(marks[0] for marks in map(_marks, digits) if len(marks) == 1)
    return votes.most_common(1)[0][0] if votes else None


def decimal_shown(columns: list[pa.Array]) -> str | None:
    """The decimal mark of most cells that can be read in only one way, from a sample."""
    columns = columns[:: len(columns) // 200 + 1]
    if not columns:
        return None
    sample = pa.concat_arrays([cells[: _SAMPLED_CELLS // len(columns)] for cells in columns])
    marked = sample.filter(pc.match_substring_regex(sample, r"^[+-]?\d+[.,][\d.,]+$"))
    return _commonest_mark(marked[:: len(marked) // 1000 + 1].to_pylist())


def _points_are_decimal(table: Table) -> bool:
    return table.decimal == "." or (table.decimal is None and not table.semicolons)


def too_long_for_floats(cells: Cells, distinct: np.ndarray) -> bool:
    """Whether a column holds whole numbers whose last digits a float would lose, as keys do."""
    if isinstance(cells, np.ndarray) or not len(distinct) or distinct[-1] < 1e15:
        return False
    long = pc.sum(pc.match_substring_regex(cells, r"^[+-]?0*[1-9]\d{15,}$")).as_py()
    return bool(long) and not pc.any(pc.match_substring_regex(cells, r"\d[.,]\d")).as_py()


def plain_numbers(cells: pa.Array, table: Table) -> np.ndarray | None:
    """The quick way, for a column that holds only bare numbers and gaps."""
    if not _points_are_decimal(table):
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        if table.decimal == ",":
            cells = pc.replace_substring(cells, ",", ".")
    try:
        # Arrow is slow to reject a long column of words, so a few cells go first.
        if len(cells) > 1000:
            cells[:100].cast(pa.float64())
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def read_numbers(labels: list[str], table: Table, *, known_numeric: bool) -> Readings:
    matches = [_WRITTEN.fullmatch(_signed(label)) if len(label) < 60 else None for label in labels]
    digits = {at: re.sub("[ ']", "", match["digits"]) for at, match in enumerate(matches) if match}
    shown = None if table.decimal_declared else _commonest_mark(list(digits.values())[:1000])
    decimal = shown or table.decimal
    values = np.full(len(labels), np.nan)
    is_limit = np.zeros(len(labels), bool)
    flagged_low = np.zeros(len(labels), bool)
    units = np.full(len(labels), "", object)
    ambiguous = None
    for at, match in enumerate(matches):
        if not match or not (marks := _marks(digits[at])):
            continue
        mark = decimal if decimal in marks else marks[0]
        unsettled = decimal is None and ("," in digits[at] or not _points_are_decimal(table))
        if unsettled and _EITHER.fullmatch(digits[at]):
            ambiguous = ambiguous or labels[at]
        bare = digits[at].replace(_OTHER_MARK[mark], "").replace(mark, ".")
        values[at] = float(bare + (match["power"] or ""))
        is_limit[at] = bool(match["limit"])
        flagged_low[at] = bool(match["low"])
        units[at] = unit_key(match["unit"]) if match["unit"] else ""
    durations = read_durations(labels, clocks_are_durations=known_numeric and not digits)
    values[list(durations)], units[list(durations)] = list(durations.values()), "days"
    return Readings(values, is_limit, with_litres(units, flagged_low, values), ambiguous, shown)
