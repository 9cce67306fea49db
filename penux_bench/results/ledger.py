"""A record of what we wrote in a folder, so that no file of the user's is replaced or deleted."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from penux_bench.errors import InputError
from penux_bench.files import csv_text, move, replacing

LEDGER = ".penux-written"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class Ledger:
    """It is only added to, and before a file is written, so an interruption loses no entry."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        record = folder / LEDGER
        lines = record.read_text("utf-8", "replace").splitlines() if record.is_file() else []
        self._written = {tuple(line.partition(" ")[::2]) for line in lines}

    @property
    def names(self) -> set[str]:
        return {name for _, name in self._written}

    def is_ours(self, name: str) -> bool:
        """Whether the file is there, just as we once left it."""
        path = self.folder / name
        return path.is_file() and (_digest(path.read_bytes()), name) in self._written

    def record(self, files: Mapping[str, bytes]) -> None:
        new = {(_digest(content), name) for name, content in files.items()} - self._written
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / LEDGER).open("a", encoding="utf-8") as record:
            record.writelines(f"{digest} {name}\n" for digest, name in sorted(new))
        self._written |= new

    def replace(self, files: Mapping[str, bytes], owned: Iterable[str] = ()) -> list[Path]:
        """Gives the changed files that it set aside. Others of ours that match `owned` go."""
        self.record(files)
        set_aside = []
        for name, content in files.items():
            path = self.folder / name
            if path.is_file() and not self.is_ours(name):
                aside = path.with_stem(f"{path.stem}-edited-{_digest(path.read_bytes())[:8]}")
                move(path, aside)
                set_aside.append(aside)
            with replacing(path) as file:
                file.write(content)
        others = self.names - files.keys()
        for name in {name for glob in owned for name in others if fnmatchcase(name, glob)}:
            inside = (self.folder / name).resolve().is_relative_to(self.folder.resolve())
            if inside and self.is_ours(name):
                (self.folder / name).unlink()
        return set_aside


@dataclass(frozen=True)
class Output:
    """A CSV file that the user named with `--out`."""

    path: Path

    @classmethod
    def claim(cls, out: str | Path, source: object) -> "Output":
        """Refuses before any work is done. Only our own, unchanged output is replaced."""
        path = Path(out).expanduser()
        if path.is_dir():
            raise InputError(f"--out: {path} is a folder. Name a CSV file.")
        if not path.exists():
            return cls(path)
        given = Path(source).expanduser() if isinstance(source, str | Path) else None
        if given and given.exists() and path.samefile(given):
            raise InputError(
                f"--out would overwrite {path}, which is the input. Choose another name."
            )
        if not path.is_file() or (
            path.stat().st_size and not Ledger(path.parent).is_ours(path.name)
        ):
            raise InputError(
                f"--out would overwrite {path}, which has been changed or holds something else. "
                "Choose another name, or delete it first."
            )
        return cls(path)

    def write(self, table: pd.DataFrame) -> None:
        content = csv_text(table).encode()
        try:
            # The file may have been edited while the table was computed.
            self.claim(self.path, None)
            Ledger(self.path.parent).record({self.path.name: content})
            with replacing(self.path) as file:
                file.write(content)
        except OSError as error:
            raise InputError(f"--out: cannot write {self.path}: {error.strerror}.") from None
