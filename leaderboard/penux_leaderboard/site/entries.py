"""The runs and validations on a site, each with a name and an address."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from penux_bench.phrases import first_unused
from penux_bench.plugin_api.registry import Registry
from penux_bench.plugin_api.steps import Dataset
from penux_bench.results.manifest import UNNAMED_TABLE
from penux_bench.results.predictions import BLENDS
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
DESCRIPTIVE = ("baseline", "validation", "left_out")
"""What else the front page reads, to say who was studied and with what cautions."""


def evidence(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Only what `EVIDENCE` names. A table or column that is absent comes back empty."""
    metrics = list(tables["metrics"]["metric"]) if "metrics" in tables else ["auc"]
    found = {
        name: tables.get(name, pd.DataFrame()).reindex(
            columns=[
                each for column in columns for each in (metrics if column == METRIC else [column])
            ]
        )
        for name, columns in EVIDENCE.items()
    }
    board = found["leaderboard"]
    if board["model"][(board["kind"] == "model") & (board["status"] == "ok")].nunique() > 1:
        return found
    # Over one model, `auto` and `ensemble` are only that model again, whatever joins it later.
    return {
        name: table[~table["pipeline"].isin(BLENDS)] if "pipeline" in table else table
        for name, table in found.items()
    }


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    slug: str
    run: Run
    """It holds only the tables that the front page reads."""
    standing: Standing | None = None

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return evidence((self.standing or self.run).tables)

    @property
    def folder(self) -> str:
        return f"runs/{self.slug}"

    @property
    def stored(self) -> frozenset[str]:
        return self.standing.stored if self.standing else frozenset()

    @cached_property
    def size(self) -> int:
        return int(self.tables["overview"]["n"].iloc[0])

    @cached_property
    def event_rate(self) -> float:
        return float(self.tables["overview"]["events"].iloc[0] / self.size)

    @property
    def is_reserved(self) -> bool:
        dataset = self.run.manifest["dataset"]
        return bool(dataset and dataset.get("reserved"))

    @property
    def outcome(self) -> str:
        return self.run.dictionary.event


def slug_of(folder: Path, taken: Iterable[str]) -> str:
    """A folder's name, fit for an address."""
    plain = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-")[:60]
    return first_unused(plain or "run", taken, "-{}")


def _name(run: Run) -> str:
    settings, dataset = run.manifest["settings"], run.manifest["dataset"]
    data = settings["data"]
    if data in (UNNAMED_TABLE, "new cohort"):
        data = run.path.resolve().name
    elif dataset and not run.is_validation:
        data = dataset.get("title") or data
    name = settings["title"] or data
    simulated = run.is_simulated and "simulated" not in name.lower()
    return f"{name} (simulated)" if simulated else name


def _slim(folder: str | Path, registry: Registry) -> Run:
    """Curves and SHAP values are most of a run, and would make memory grow with the cohorts."""
    run, wanted = Run(folder), (*EVIDENCE, *DESCRIPTIVE)
    if run.manifest["format"] == 1:
        # Its tables are mended together as they are read.
        run.tables = {name: table for name, table in run.tables.items() if name in wanted}
    else:
        held = (name for name in wanted if name in run.manifest["tables"])
        run.tables = {name: run.read(f"tables/{name}.parquet") for name in held}
    named = (d for d in registry.all(Dataset) if d.name == run.manifest["settings"]["data"])
    if (facts := run.manifest["dataset"]) and (dataset := next(named, None)):
        # An older run did not record these.
        facts.setdefault("title", dataset.title)
        facts.setdefault("outcome_name", dataset.outcome_name)
        facts.setdefault("reserved", dataset.reserved)
    return run


def read_entries(
    folders: Iterable[str | Path],
    registry: Registry,
    standing: Callable[[Run], Standing | None] | None,
) -> list[Entry]:
    runs = [
        _slim(path, registry)
        for path in {Path(f).expanduser().resolve(): f for f in folders}.values()
    ]
    names = [_name(run) for run in runs]
    entries: list[Entry] = []
    for run, name in zip(runs, names, strict=True):
        folder = run.path.resolve().name
        shown = f"{name}: {folder}" if names.count(name) > 1 else name
        # The matrix's first column has this heading.
        shown = first_unused(shown, ["pipeline", *(entry.name for entry in entries)], " {}")
        slug = slug_of(run.path, (entry.slug for entry in entries))
        entries.append(Entry(shown, slug, run, standing(run) if standing else None))
    return entries
