"""Other decision rules reuse a folder's fits, but replace its locked models. Someone may have
validated or published those, so the run that they came from is kept."""

import shutil
from pathlib import Path
from typing import Any

from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_bench.files import PARTIAL, move
from penux_bench.notes import notify
from penux_bench.results.recipe import RECIPE
from penux_bench.results.run import Run

SUPERSEDED = "private/superseded"
RULES = ("threshold", "calibrate", "calibrator", "blender", "rank_by")
"""Settings that act after the fits. They tell results apart, but not folders."""
KEPT = ("manifest.json", "leaderboard.*", "tables/*", "private/*.parquet", "private/locked/*")


def without_rules(fixed: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fixed.items() if name not in RULES}


def keep_superseded(path: Path) -> None:
    """The copy is a run folder of its own, without the fits."""
    try:
        Run(path)
        kept = path / SUPERSEDED / digest((path / RECIPE).read_bytes())[:8]
    except (InputError, FileNotFoundError):
        # Nothing is locked, or the run is unfinished and so holds nothing that could be used.
        return
    if not kept.exists():
        partial = kept.with_suffix(PARTIAL)
        for file in (file for pattern in KEPT for file in path.glob(pattern) if file.is_file()):
            copy = partial / file.relative_to(path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        move(partial, kept)
    notify([f"This run decides by other rules. The former results and models are kept in {kept}."])
