"""Telling a patient's row from a heading, a row of units, a rule, a total or a remark.

A row in doubt is a patient's: kept by mistake, it has no outcome or stops the run.
"""

import re

from penux_bench.data.cells.spelling import fold, is_unmeasured
from penux_bench.data.cells.units import is_unit

_NUMBER = re.compile(r"\s*[<>+−-]?\d[\d.,]*(e[+-]?\d+)?\s*", re.IGNORECASE)
_RULE = re.compile(r"[\s=_-]*")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|mean|average|合计|总计|平均值?")


def is_blank(cells: list[str]) -> bool:
    return all(_RULE.fullmatch(cell) for cell in cells)


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _column(rows: list[list[str]], position: int) -> list[str]:
    return [
        row[position] for row in rows if position < len(row) and not is_unmeasured(row[position])
    ]


def mostly_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _words_above_numbers(cells: list[str], below: list[list[str]]) -> list[str]:
    """The row's cell for each numeric column; nothing if it resembles the rows below."""
    if any(_NUMBER.fullmatch(cell) for cell in cells):
        return []
    words = []
    for position, cell in enumerate(cells):
        column = _column(below, position)
        if mostly_numbers(column):
            is_result = _NUMBER.match(cell) and not is_unit(cell.partition("/")[0])
            words.append("" if is_unmeasured(cell) or is_result else cell)
        elif fold(cell) in map(fold, column):
            return []
    return words


def could_be_header(cells: list[str], below: list[list[str]]) -> bool:
    return any(_words_above_numbers(cells, below))


def is_second_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row gives units, or another name to every column. `haemolysed` does neither."""
    words = _words_above_numbers(cells, below)
    units = sum(map(is_unit, words))
    names_all = all(words) and len(set(words)) == len(words) > 2
    return names_all or (units > 0 and 2 * units >= filled(words))


def is_footer(cells: list[str], sample: list[list[str]]) -> bool:
    """`sample` holds the table's first rows."""
    position, first = next((at, cell.strip()) for at, cell in enumerate(cells) if cell.strip())
    column = _column(sample, position)
    if column.count(first) > 1:
        return False
    alone = position == 0 and filled(cells) == 1 and max(map(len, sample)) > 1
    if alone and (" " in first or not any(map(str.isalnum, first))):
        return True
    if not _TOTAL.fullmatch(fold(first)):
        return False
    # `Total` may be an ordinary label, as of a gastrectomy. Such a row is like the others.
    rest = [at for at in range(position + 1, len(cells)) if cells[at].strip()]
    shares_a_label = any(
        not _NUMBER.fullmatch(cells[at]) and _column(sample, at).count(cells[at].strip()) > 1
        for at in rest
    )
    others = [cell for cell in column if cell != first]
    among_labels = not mostly_numbers(others[1:]) and len(set(others)) < max(len(others), 4)
    return not shares_a_label and not (among_labels and filled(cells) >= max(map(filled, sample)))
