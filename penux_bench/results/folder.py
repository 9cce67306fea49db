"""Claim a run folder for one experiment and one writer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from penux_bench.data.census import Census
from penux_bench.errors import InputError
from penux_bench.execute.stored_results import StoredResults
from penux_bench.files import (
    csv_text,
    is_partial,
    json_text,
    replacing,
    write_json,
    write_parquet,
    write_text,
)
from penux_bench.results import format_1
from penux_bench.results.disclosure import shareable_manifest, shareable_tables
from penux_bench.results.ledger import Ledger
from penux_bench.results.manifest import FORMAT, Identity, Manifest
from penux_bench.results.run import DEVELOPMENT, MANIFEST, Run, refuse_newer_format
from penux_bench.results.superseded import keep_superseded, without_rules

LOCK = "private/.lock"
IDENTITY = "private/identity.json"


@dataclass(frozen=True)
class Folder:
    """Whatever it writes outside `private/` has passed the disclosure rule."""

    path: Path
    census: Census | None = None
    """Of the cohort's own table, if the results could quote it."""

    @property
    def results(self) -> StoredResults:
        return StoredResults(self.path / "private" / "fits")

    def write_private(self, name: str, table: pd.DataFrame) -> None:
        write_parquet(table, self.path / "private" / f"{name}.parquet")

    def mark_unfinished(self, manifest: Manifest) -> None:
        format_1.take_over(self.path)
        unfinished = {**manifest, "finished": False}
        write_json(shareable_manifest(unfinished, self.census), self.path / MANIFEST)

    def begin(self, predictions: pd.DataFrame, manifest: Manifest) -> None:
        """From the first result that is replaced until `finish`, old and new ones are mixed."""
        with replacing(self.path / "private" / "predictions.parquet") as file:
            predictions.to_parquet(file, index=False)
            self.mark_unfinished(manifest)

    def keep_development(self, tables: dict[str, pd.DataFrame]) -> None:
        """A validation's copy of its run's shared tables. With no manifest beside them, they
        cannot be taken for a second run."""
        files = _table_files(f"{DEVELOPMENT}/tables", tables)
        Ledger(self.path).replace(files, owned=(f"{DEVELOPMENT}/*",))

    @contextmanager
    def finishing(self, tables: dict[str, pd.DataFrame], manifest: Manifest) -> Iterator[Run]:
        """Gives the run, for its pages to be drawn. The manifest is written last, so that a full
        disk leaves the folder as it was marked."""
        if manifest["format"] == FORMAT and "problems" in tables:
            self.write_private("problems", tables["problems"])
        format_1.take_over(self.path)
        tables = shareable_tables(tables, self.census)
        files = _table_files("tables", tables)
        for name in tables.keys() & {"leaderboard", "validation"}:
            files[f"{name}.csv"] = csv_text(tables[name]).encode()
        Ledger(self.path).replace(files, owned=("tables/*", "*.csv"))
        done = {"format": FORMAT, "finished": True, "tables": sorted(tables)}
        shared = shareable_manifest(manifest, self.census) | done
        yield Run(self.path, json.loads(json_text(shared)))
        write_json(shared, self.path / MANIFEST)


def _table_files(folder: str, tables: dict[str, pd.DataFrame]) -> dict[str, bytes]:
    return {f"{folder}/{name}.parquet": t.to_parquet(index=False) for name, t in tables.items()}


@contextmanager
def writing_to(path: Path, fix: str = "Choose another --out.") -> Iterator[None]:
    """A place that cannot be written is the user's to change. A full disk is not caught."""
    try:
        yield
    except (PermissionError, NotADirectoryError, FileNotFoundError, FileExistsError) as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. {fix}") from None


@contextmanager
def claim(
    path: Path, identity: Identity, manifest: Manifest, census: Census | None = None
) -> Iterator[Folder]:
    """`manifest` is written at once into a new folder, to mark it as a run."""
    path = path.expanduser()
    _refuse_if_taken(path, identity)
    with writing_to(path):
        path.mkdir(parents=True, exist_ok=True)
        (path / "private").mkdir(mode=0o700, exist_ok=True)
        try:
            lock = FileLock(path / LOCK, blocking=False).acquire()
        except Timeout:
            raise InputError(
                f"Another run is writing to {path}. Wait, or choose another --out."
            ) from None
    with lock:
        # Another run may have come and gone since the first look.
        _refuse_if_taken(path, identity)
        if (stored := _stored_identity(path)) and stored.fixed != identity.fixed:
            keep_superseded(path)
        for leftover in filter(is_partial, path.rglob(".*")):
            leftover.unlink()
        write_text("*\n", path / "private" / ".gitignore")
        write_json({"identity": identity._asdict()}, path / IDENTITY)
        folder = Folder(path, census)
        if not (path / "leaderboard.csv").exists():
            folder.mark_unfinished(manifest)
        yield folder


def _stored_identity(path: Path) -> Identity | None:
    """It is kept twice, so that one damaged file does not orphan the fits."""
    stored = None
    # The private copy wins, since the manifest's may have a label withheld.
    for file in (path / MANIFEST, path / IDENTITY):
        content = {}
        with suppress(OSError, ValueError, LookupError, TypeError):
            found = json.loads(file.read_bytes())
            stored, content = Identity(**found["identity"]), found
        refuse_newer_format(content, path)
    return stored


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
        for key in without_rules(stored.fixed | identity.fixed)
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
