"""Write files whole or not at all."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

PARTIAL = ".partial"
# A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
FORMULA = re.compile(r"(?![+-]?[\d.]+$)(\s*[=+\-@]|[\t\r])")


def is_partial(path: Path) -> bool:
    """Whether `replacing` left this file, when its process was killed."""
    return bool(re.fullmatch(rf"\..+\.\d+\{PARTIAL}", path.name))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The old file stays until the new one is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_json(value: Any, path: Path) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False)
    # JSON has no infinity, but every parser reads this as one.
    write_text(re.sub(r"(?m)Infinity(?=,?$)", "1e999", text) + "\n", path)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        table.to_parquet(file, index=False)


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_text(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = table[name].astype(object).map(_inert)
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    write_text(csv_text(table), Path(path))
