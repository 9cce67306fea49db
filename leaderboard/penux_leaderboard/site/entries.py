"""The runs and validations on a site, each with a name and an address."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from penux_bench.results.manifest import UNNAMED_TABLE
from penux_bench.results.run import Run
from penux_leaderboard.site.standing import Standing

METRIC = "{metric}"
"""In a column's name, it stands for each metric of the table `metrics`."""
EVIDENCE = {
    "leaderboard": (
        *("pipeline", "model", "imbalance", "kind", "status", "seconds"),
        *(METRIC, "auc_low", "auc_high"),
    ),
    "fold_metrics": ("pipeline", "repeat", "fold", "n", METRIC),
    "hyperparameters": ("pipeline", "repeat", "fold", "inner_auc"),
    "handlers": ("pipeline", "baseline", "raw_mean_risk", "raw_brier"),
    "metrics": ("metric", "label", "about", "ideal", "lowest", "highest"),
    "overview": ("n", "events", "exploratory", "reference"),
}
"""The tables and columns that comparisons across cohorts read."""


def evidence(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Only what `EVIDENCE` names. A table or column that is absent comes back empty."""
    metrics = list(tables["metrics"]["metric"]) if "metrics" in tables else ["auc"]
    return {
        name: tables.get(name, pd.DataFrame()).reindex(
            columns=[
                each for column in columns for each in (metrics if column == METRIC else [column])
            ]
        )
        for name, columns in EVIDENCE.items()
    }


@dataclass(frozen=True)
class Entry:
    name: str
    slug: str
    run: Run
    standing: Standing | None = None

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return evidence((self.standing or self.run).tables)

    @property
    def is_validation(self) -> bool:
        return self.run.is_validation

    @property
    def folder(self) -> str:
        return f"runs/{self.slug}"


def _unique(name: str, taken: Iterable[str], joint: str) -> str:
    used = {other.casefold() for other in taken}
    options = (name if n == 1 else f"{name}{joint}{n}" for n in range(1, len(used) + 2))
    return next(option for option in options if option.casefold() not in used)


def _name(run: Run) -> str:
    settings = run.manifest["settings"]
    data = settings["data"]
    unnamed = data in (UNNAMED_TABLE, "new cohort")
    name = settings["title"] or (run.path.resolve().name if unnamed else data)
    simulated = run.is_simulated and "simulated" not in name.lower()
    return f"{name} (simulated)" if simulated else name


def read_entries(
    folders: Iterable[str | Path], standing: Callable[[Run], Standing | None] | None = None
) -> list[Entry]:
    runs = [Run(path) for path in {Path(f).expanduser().resolve(): f for f in folders}.values()]
    names = [_name(run) for run in runs]
    entries: list[Entry] = []
    for run, name in zip(runs, names, strict=True):
        folder = run.path.resolve().name
        shown = f"{name}: {folder}" if names.count(name) > 1 else name
        slug = re.sub(r"[^a-z0-9]+", "-", folder.lower()).strip("-")[:60] or "run"
        # The matrix's first column has this heading.
        shown = _unique(shown, ["pipeline", *(entry.name for entry in entries)], " ")
        slug = _unique(slug, (entry.slug for entry in entries), "-")
        entries.append(Entry(shown, slug, run, standing(run) if standing else None))
    return entries


def all_results(entries: list[Entry]) -> pd.DataFrame:
    """Every leaderboard, one under another."""
    boards = [
        entry.run.leaderboard.assign(cohort=entry.name, validation=entry.is_validation)
        for entry in entries
    ]
    table = pd.concat(boards, ignore_index=True)
    return table[list(dict.fromkeys(["cohort", "validation", *table.columns]))]


def independent(entries: list[Entry]) -> list[str]:
    """The runs that count towards the ranks: a cohort that was run twice counts once."""
    first: dict[str, str] = {}
    for entry in entries:
        if not entry.is_validation:
            first.setdefault(entry.run.manifest["data_hash"], entry.name)
    return list(first.values())
