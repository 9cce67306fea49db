"""A file's format, from its first bytes, since exports often bear the wrong extension."""

import re
import zipfile
from pathlib import Path

from penux_bench.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_READ = {
    rb"\xd0\xcf\x11\xe0": ".xls",
    rb"PAR1\x15": ".parquet",
    rb"\$FL[23]@": ".sav",
    rb"<stata_dta>": ".dta",
}
_ARCHIVE = re.compile(
    rb"PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[ \0]",
    re.DOTALL,
)
_NOT_READ = {
    "an ARFF file": rb"(?i)(\s*%[^\n]*\n)*\s*@relation\s",
    "a JSON file": rb'\s*(\[\s*)?\{\s*"',
    "an HTML or XML file": rb"(?i)\s*<(\?xml|!doctype|html|table|meta)\b",
    "a PDF file": rb"%PDF-",
    "an SQLite database": rb"SQLite format",
    "an Access database": rb"\0\x01\0\0Standard ",
    "a Feather file": rb"ARROW1\0",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d",
    "a Python pickle or array": rb"\x80[\x02-\x05]|\x93NUMPY",
    "an image": rb"(?s)\x89PNG|\xff\xd8\xff|.{128}DICM",
}
_NAMED_BY_SUFFIX = {
    **dict.fromkeys((".rds", ".rda", ".rdata"), "an R data file"),
    ".docx": "a Word document",
    ".numbers": "a Numbers document",
}


def format_of(path: Path) -> str:
    """The extension that the file should have. Formats that are not read are refused by name."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(65_536).removeprefix(b"\xef\xbb\xbf")
    if start.startswith(b"PK\x03\x04") and _holds_a_workbook(path):
        return ".xlsx"
    for signature, found in _READ.items():
        if re.match(signature, start):
            return found
    names = (name for name, signature in _NOT_READ.items() if re.match(signature, start))
    if name := _NAMED_BY_SUFFIX.get(suffix) or next(names, None):
        raise InputError(
            f"{path.name} is {name}, which is not read. Save the table as CSV, Excel or Parquet."
        )
    if _ARCHIVE.match(start):
        raise InputError(
            f"{path.name} is a compressed archive. Unpack it, and give the table inside."
        )
    # Hospital systems often name delimited text `.xls`.
    return ".csv" if suffix in WORKBOOKS else suffix


def _holds_a_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
