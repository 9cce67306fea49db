"""Everything that is drawn from a folder's stored tables."""

from pathlib import Path

import pandas as pd

from penux_bench.results.folder import Folder
from penux_bench.results.run import FORMAT, Run, RunLike, opened


def _draw(run: Run) -> None:
    from penux_leaderboard.manuscript.files import write_files
    from penux_leaderboard.page import write_page

    write_page(run)
    write_files(run)


def finish(folder: Folder, tables: dict[str, pd.DataFrame], manifest: dict) -> Run:
    with folder.finishing(tables, manifest) as run:
        _draw(run)
    return Run(folder.path)


def report(run: RunLike) -> Run:
    """Redraw a run's page and manuscript files from its stored tables. Nothing is fitted."""
    run = Run(opened(run).path)
    if run.manifest["format"] != FORMAT:
        return finish(Folder(run.path), run.tables, run.manifest)
    _draw(run)
    return run


def publish(
    *runs: RunLike, out: str | Path = "penux-site", title: str = "Methods compared across cohorts"
) -> Path:
    """Turn runs and validations into a static site, and give its front page."""
    from penux_leaderboard.site.build import build_site

    return build_site([opened(run).path for run in runs], out, title)
