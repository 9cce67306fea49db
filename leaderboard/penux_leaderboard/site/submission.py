"""One folder of the standing leaderboard: a suite's aggregate results, and how they were made."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from penux_bench.errors import InputError
from penux_bench.files import write_json, write_text
from penux_bench.phrases import listing
from penux_bench.results.outline import conditions
from penux_bench.results.run import Run
from penux_leaderboard.site.entries import EVIDENCE, evidence

ABOUT = "about.json"
# AUCs keep every digit, so that a tie with a new run stays a tie.
DECIMALS = 5
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Submission:
    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return json.loads((self.folder / ABOUT).read_bytes())

    @cached_property
    def _tables(self) -> Tables:
        files = {name: self.folder / f"{name}.csv" for name in EVIDENCE}
        return {name: pd.read_csv(file, dtype={"cohort": str}) for name, file in files.items()}

    def like(self, run: Run) -> Tables | None:
        """Its results on the run's very data, folds and settings, if it has any."""
        own, changed = conditions(run.manifest), run.manifest["identity"]["fixed"].keys()
        for cohort, stored in self.about["cohorts"].items():
            # A setting that is newer than the results must be at its default.
            names = stored.keys() | (own.keys() & changed)
            if all(stored.get(name) == own.get(name) for name in names):
                return {
                    name: table[table["cohort"] == cohort].drop(columns="cohort")
                    for name, table in self._tables.items()
                }
        return None

    @property
    def origin(self) -> str:
        versions = ", ".join(f"{name} {number}" for name, number in self.about["versions"].items())
        return f"Made on {self.about['date']} by “{self.about['command']}”, with {versions}."


def claim_submission(folder: Path, cohorts: Collection[str]) -> None:
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_free and not (folder / ABOUT).is_file():
        raise InputError(f"{folder} exists and holds no stored results. Choose another --store.")
    if not is_free and (lost := Submission(folder).about["cohorts"].keys() - {*cohorts}):
        raise InputError(
            f"{folder} also holds results on {listing(sorted(lost))}, which would be lost. "
            "Choose another --store."
        )


def write_submission(runs: Iterable[Run], command: str, folder: Path) -> None:
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in EVIDENCE}
    about: dict[str, Any] = {"command": command, "date": "", "versions": {}, "cohorts": {}}
    for run in runs:
        cohort = run.manifest["settings"]["data"]
        about["cohorts"][cohort] = conditions(run.manifest)
        about["versions"] |= run.manifest["versions"]
        about["date"] = max(about["date"], run.manifest["date"])
        for name, table in evidence(run.tables).items():
            parts[name].append(table.drop_duplicates().assign(cohort=cohort))
    claim_submission(folder, about["cohorts"])
    # A folder with no description is not read, so a write that stops leaves nothing half-true.
    (folder / ABOUT).unlink(missing_ok=True)
    for name, tables in parts.items():
        table = pd.concat(tables, ignore_index=True)
        table = table.round({c: DECIMALS for c in table if c not in ("auc", "inner_auc")})
        table.insert(0, "cohort", table.pop("cohort"))
        write_text(table.to_csv(index=False, lineterminator="\n"), folder / f"{name}.csv")
    write_json(about, folder / ABOUT)
