"""Write files whole or not at all."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from penux_bench.errors import InputError

PARTIAL = ".partial"
# A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
FORMULA = re.compile(r"(?![+-]?[\d.]+$)(\s*[=+\-@]|[\t\r])")


def is_partial(path: Path) -> bool:
    """Whether `replacing` left this file, when its process was killed."""
    return bool(re.fullmatch(rf"\..+\.\d+\{PARTIAL}", path.name))


def move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError:
        held = target if target.exists() else source
        raise InputError(
            f"Cannot replace {held}. If it is open in Excel or another program, close it and "
            "repeat the command. Nothing was lost."
        ) from None


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """The old file stays until the new one is on the disk or, if it need not be `durable`, until
    it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def json_text(value: Any) -> str:
    text = json.dumps(value, indent=1, ensure_ascii=False)
    # JSON has no infinity, but every parser reads this as one.
    return re.sub(r"(?m)Infinity(?=,?$)", "1e999", text) + "\n"


def write_json(value: Any, path: Path) -> None:
    write_text(json_text(value), path)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        table.to_parquet(file, index=False)


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        # Long tables repeat a few names.
        if any(_inert(value) is not value for value in table[name].unique()):
            safe[name] = table[name].astype(object).map(_inert)
    return safe.rename(columns=_inert)


def csv_text(table: pd.DataFrame) -> str:
    return inert(table).to_csv(index=False, lineterminator="\n")
