"""Rows from a CSV or TSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from penux_bench.data.cells.limits import check_counts
from penux_bench.data.files.layout import TOP_ROWS, Row
from penux_bench.errors import InputError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030"]
SEPARATORS = "\t;|,"
"""In order of preference, since a comma is also a decimal mark."""
_SAMPLE_CHARACTERS = 2_000_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])')


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note where its encoding is a guess."""
    raw = path.read_bytes()
    if encoding:
        try:
            return raw.decode(encoding), []
        except (LookupError, UnicodeError) as error:
            raise InputError(f"--encoding: {path.name} is not {encoding} ({error}).") from None
    # Bytes that are valid UTF-8 are UTF-8, however odd the symbols in a laboratory's headers.
    matches = from_bytes(raw, cp_isolation=_USUAL_ENCODINGS, threshold=1.0)
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            f"{path.name} is not text in a usual encoding. Name its encoding with --encoding, "
            "or give the file the extension of its format."
        )
    note = f"The file was read as {match.encoding}. If names look wrong, use --encoding."
    return str(match), [] if match.encoding.startswith("utf") else [note]


def split_rows(text: str, separator: str | None = None) -> tuple[Iterator[Row], str]:
    """The numbered rows, and the separator."""
    text = text.removeprefix("\ufeff")
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    elif separator is None:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(SEPARATORS, key=lambda candidate: _agreeing_rows(sample, candidate))
    # Counting is far quicker than parsing. Half the lines may be blank.
    check_counts(rows=text.count("\n") // 2, cells=text.count(separator))
    return _numbered(text, separator), separator


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    # StringIO would hold four bytes for each character of a large file.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _agreeing_rows(sample: str, separator: str) -> int:
    try:
        widths = Counter(len(row) for row in islice(_reader(sample, separator), TOP_ROWS))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _numbered(text: str, separator: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be read ({error}). Look there for a stray quotation mark."
        ) from None
