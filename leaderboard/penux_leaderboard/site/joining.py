"""Rank a run's methods among the stored results of the standing leaderboard."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from penux_bench.notes import notify
from penux_bench.results.predictions import BLENDS
from penux_bench.results.run import Run
from penux_leaderboard.site.entries import evidence
from penux_leaderboard.site.standing import Standing
from penux_leaderboard.site.submission import ABOUT, Submission, Tables

PACKAGE = Path(__file__).parents[1]
# The wheel carries a copy of the repository's folder.
FOLDERS = (PACKAGE / "results", PACKAGE.parent / "results")


def _pipelines(tables: Tables) -> pd.DataFrame:
    return tables["leaderboard"].query("kind == 'model'")


def _with_rows(own: Tables, stored: Tables, pipelines: Iterable[str]) -> Tables:
    def joined(name: str, table: pd.DataFrame) -> pd.DataFrame:
        if "pipeline" not in table:
            return table
        parts = table[~table["pipeline"].isin(pipelines)], stored[name]
        parts = parts[0], parts[1][parts[1]["pipeline"].isin(pipelines)]
        return pd.concat([part for part in parts if len(part)] or [table], ignore_index=True)

    tables = {name: joined(name, table) for name, table in own.items()}
    reference = stored["overview"]["reference"].iloc[0]
    if reference in pipelines and not own["overview"]["reference"].fillna("").iloc[0]:
        tables["overview"] = own["overview"].assign(reference=reference)
    return tables


class StandingResults:
    def __init__(self) -> None:
        found = (file for folder in FOLDERS for file in sorted(folder.glob(f"*/{ABOUT}")))
        self._submissions = [Submission(file.parent) for file in found]
        self._has_hinted = False

    def _hint(self, run: Run) -> None:
        name = run.manifest["settings"]["data"]
        made = [s.about["command"] for s in self._submissions if name in s.about["cohorts"]]
        if made and not self._has_hinted:
            self._has_hinted = True
            notify([f"No stored result has this run's settings. Use those of: {'; '.join(made)}"])

    def __call__(self, run: Run) -> Standing | None:
        """A model that the run fitted stays the run's own."""
        tables, origins = evidence(run.tables), []
        taken: set[str] = set()
        handlers = set(_pipelines(tables)["imbalance"])
        most_models = _pipelines(tables)["model"].nunique()
        matches = [
            (each, found)
            for each in self._submissions
            if (found := each.like(run)) and _pipelines(found)["imbalance"].isin(handlers).any()
        ]
        if not matches and run.manifest["settings"]["models"]:
            self._hint(run)
        for submission, stored in matches:
            offered, known = _pipelines(stored), _pipelines(tables)["model"]
            # More handlers to choose from would be a larger budget.
            is_fair = offered["imbalance"].isin(handlers)
            new = set(offered["pipeline"][is_fair & ~offered["model"].isin(known)])
            # `auto` over one new model is only that model again.
            if is_fair.all() and offered["model"].nunique() > most_models:
                new, most_models = new | set(BLENDS), offered["model"].nunique()
            if new:
                tables, taken = _with_rows(tables, stored, new), taken | new
                origins.append(submission.origin)
        return Standing(tables, frozenset(taken), origins) if taken else None
