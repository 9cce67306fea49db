"""Time whole commands, start-up included, and print the results as Markdown."""

import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

AUTOGLUON = Path(__file__).with_name("peer_autogluon.py")
PLAIN_SCRIPT = Path(__file__).with_name("peer_plain.py")
PENUX_BENCH = Path(sys.executable).with_name("penux-bench")
OUTCOME = ["--outcome", "y", "--positive", "1"]


class CommandFailed(Exception):
    """Holds what the command wrote to its standard error."""


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    """Of the command and its workers."""
    stdout: str
    worker_gb: float
    """The peak resident memory of the largest child process, where it was watched."""

    @property
    def json(self) -> dict:
        return json.loads(self.stdout.splitlines()[-1])


def timed(*command: object, watch_memory: bool = False) -> Measured:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started, spent, peak = time.perf_counter(), _children_cpu_seconds(), 0
        process = psutil.Popen([str(word) for word in command], stdout=out, stderr=errors)
        while watch_memory and process.poll() is None:
            peak = max([peak, *map(_peak_bytes, process.children())])
            time.sleep(0.5)
        status = process.wait()
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if status:
            raise CommandFailed(errors.read())
        return Measured(seconds, _children_cpu_seconds() - spent, out.read(), peak / 2**30)


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps each process's high-water mark, so no spike falls between two looks."""
    try:
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    except (OSError, IndexError):
        return 0


def penux(source: Path, out: Path, *flags: object, **options: bool) -> tuple[Measured, pd.Series]:
    """The run's time, and each pipeline's AUC."""
    measured = timed(PENUX_BENCH, "run", source, *flags, "--out", out, **options)
    board = pd.read_csv(out / "leaderboard.csv").set_index("pipeline")
    if (board.status == "failed").any():
        raise SystemExit(f"Pipelines failed on {source.name}:\n{board.reason.dropna()}")
    return measured, board.auc


def saved(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path


def grouping(table: pd.DataFrame) -> list[str]:
    return ["--group", "Patient"] if "Patient" in table else []


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    show(*cells)
    show(*["---"] * len(cells))
