"""Cohorts, commands and installed packages for the tests."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [str(Path(sys.executable).with_name("penux-bench"))]
WITHOUT_PAPER = [sys.executable, str(ROOT / "tests/without_paper.py")]


def cohort(rows=200, seed=0):
    """Two real predictors, noise, a category, gaps, and patients with two admissions."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["crp", "calcium", "noise", "urea"])
    log_odds = 1.4 * table.crp - table.calcium - 1.8
    table["cause"] = rng.choice(["alcohol", "gallstone", "other"], rows)
    table["severe"] = (rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)
    table["patient"] = [f"P{number:04d}" for number in rng.integers(0, rows * 3 // 2, rows)]
    table.loc[rng.random(rows) < 0.1, "urea"] = np.nan
    table.loc[rng.random(rows) < 0.05, "cause"] = None
    return table.round(4)


def environment(*paths):
    inherited = os.environ.get("PYTHONPATH", "")
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([*map(str, paths), inherited]).strip(os.pathsep),
    }


def cli(*words, path=(), **options):
    return subprocess.run(
        [*WITHOUT_PAPER, *map(str, words)],
        capture_output=True,
        text=True,
        env=environment(*path),
        timeout=400,
        **options,
    )


def install(folder, name, source):
    """Lay out a one-module distribution as pip would. Put `folder` on the path to use it."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[penux_bench]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(source)
    return folder


def predictions(folder):
    return pd.read_parquet(Path(folder) / "private" / "predictions.parquet")


def leaderboard(folder):
    return pd.read_csv(Path(folder) / "leaderboard.csv").set_index("pipeline")


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}
