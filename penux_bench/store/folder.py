"""Claim a run folder for one experiment and one writer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from filelock import FileLock, Timeout

from penux_bench.errors import InputError
from penux_bench.store.files import is_partial, write_csv, write_json, write_parquet, write_text
from penux_bench.store.results import Results
from penux_bench.store.run import Run, refuse_newer_format

LOCK = "private/.lock"
IDENTITY = "private/identity.json"


class Identity(NamedTuple):
    fixed: dict[str, Any]
    """What makes an experiment this one."""
    pipelines: list[str]
    """These may grow in number."""
    asked: str = ""
    """A hash of how they were asked for. Where it is the same, one that is gone was uninstalled
    or has broken, and the others still run."""


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def results(self) -> Results:
        return Results(self.path / "private" / "fits")

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        write_json(manifest, self.path / "manifest.json")

    def write_private(self, name: str, table: pd.DataFrame) -> None:
        write_parquet(table, self.path / "private" / f"{name}.parquet")

    def write_tables(self, tables: dict[str, pd.DataFrame]) -> None:
        for name, table in tables.items():
            write_parquet(table, self.path / "tables" / f"{name}.parquet")
        for file in (self.path / "tables").glob("*.parquet"):
            if file.stem not in tables:
                file.unlink()
        for name in tables.keys() & {"leaderboard", "validation"}:
            write_csv(tables[name], self.path / f"{name}.csv")


def draw_pages(folder: Folder) -> Run:
    """Core knows no page: whoever registers here draws it from the stored tables."""
    run = Run(folder.path)
    for writer in entry_points(group="penux_bench.pages"):
        writer.load()(run)
    return run


@contextmanager
def claim(path: Path, identity: Identity, manifest: dict[str, Any]) -> Iterator[Folder]:
    """`manifest` is written at once into a new folder, to mark it as a run."""
    path = path.expanduser()
    _refuse_if_taken(path, identity)
    try:
        path.mkdir(parents=True, exist_ok=True)
        (path / "private").mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(path / LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {path}. Wait, or choose another --out."
        ) from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Choose another --out."
        ) from None
    with lock:
        # Another run may have come and gone since the first look.
        _refuse_if_taken(path, identity)
        for leftover in filter(is_partial, path.rglob(".*")):
            leftover.unlink()
        write_text("*\n", path / "private" / ".gitignore")
        write_json({"identity": identity._asdict()}, path / IDENTITY)
        folder = Folder(path)
        if not (path / "leaderboard.csv").exists():
            folder.write_manifest(manifest)
        yield folder


def _stored_identity(path: Path) -> Identity | None:
    """It is kept twice, so that one damaged file does not orphan the fits."""
    for file in (path / "manifest.json", path / IDENTITY):
        stored = None
        with suppress(OSError, ValueError, LookupError, TypeError):
            content = json.loads(file.read_bytes())
            stored = Identity(**content["identity"])
        if stored:
            refuse_newer_format(content, path)
            return stored
    return None


def _is_blank(path: Path) -> bool:
    """Empty, but for what a run that was killed at its very start leaves."""
    ours = {path / "private", path / LOCK, path / "private" / ".gitignore"}
    return all(entry in ours or is_partial(entry) for entry in path.rglob("*"))


def _refuse_if_taken(path: Path, identity: Identity) -> None:
    if not path.exists():
        return
    if (stored := _stored_identity(path)) is None:
        if path.is_dir() and _is_blank(path):
            return
        raise InputError(f"{path} exists and is not a penux-bench run. Choose another --out.")
    changed = [
        key
        for key in stored.fixed | identity.fixed
        if stored.fixed.get(key) != identity.fixed.get(key)
    ]
    if changed:
        raise InputError(
            f"{path} holds a different experiment (it differs in: {', '.join(changed)}). "
            "Choose another --out."
        )
    lost = sorted(set(stored.pipelines) - set(identity.pipelines))
    if lost and stored.asked != identity.asked and (path / "leaderboard.csv").exists():
        raise InputError(
            f"{path} holds a different experiment: its leaderboard also has {', '.join(lost[:4])}"
            f"{' and more' * (len(lost) > 4)}, which this run would remove. Choose another --out."
        )
