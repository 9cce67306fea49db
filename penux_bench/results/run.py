"""A finished run, as read from its folder. Reading it never unpickles."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow.parquet as pq

from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.errors import InputError
from penux_bench.results import row_labels
from penux_bench.results.figure_files import Figures
from penux_bench.results.former_decisions import BY_AUC, former_decisions
from penux_bench.results.manifest import FORMAT, Manifest
from penux_bench.results.metric_text import metric_text
from penux_bench.results.notebook import Shown, run_html

if TYPE_CHECKING:
    from penux_bench.results.decision_facts import DecisionFacts, MetricFacts

MANIFEST = "manifest.json"
DEVELOPMENT = "development"
HEADLINE = ("auc", "sensitivity", "specificity", "ppv", "npv")


def refuse_newer_format(manifest: dict[str, Any], path: Path) -> None:
    if manifest.get("format", FORMAT) > FORMAT:
        raise InputError(f"{path} was written by a newer penux-bench. Upgrade to open it.")


def _read_manifest(path: Path) -> Manifest:
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        finished, _ = manifest["finished"], int(manifest["format"])
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{path} is not a penux-bench run: it has no readable manifest. Give the folder that "
            "run or validate wrote, which holds manifest.json."
        ) from None
    refuse_newer_format(manifest, path)
    if not finished:
        raise InputError(f"The run in {path} has not finished. Repeat its command to resume it.")
    if manifest["format"] == 1:
        from penux_bench.results import format_1

        manifest = format_1.manifest(manifest, path)
    manifest.setdefault("recommended", "auto")
    if "decisions" not in manifest["plan"]:
        manifest["plan"]["decisions"] = former_decisions(manifest["settings"])
    return manifest


class Run:
    def __init__(self, path: str | Path, manifest: Manifest | None = None) -> None:
        """`manifest` stands in for the folder's own while the run is being finished."""
        self.path = Path(path)
        self.manifest = manifest or _read_manifest(self.path)

    @property
    def is_validation(self) -> bool:
        return "validation" in self.manifest

    @property
    def is_of_export(self) -> bool:
        """Whether it validates an export, which holds no patient of development."""
        notes = self.manifest["validation"]["notes"] if self.is_validation else []
        return any(note["code"] == "exported" for note in notes)

    @cached_property
    def development(self) -> Run | None:
        """The shareable part of the run that a validation is of, from the validation's own folder.

        None for a run, for the validation of an export, and for one by an earlier version.
        """
        if not self.is_validation or "development" not in self.manifest["validation"]:
            return None
        return Run(self.path / DEVELOPMENT, self.manifest["validation"]["development"])

    @property
    def is_simulated(self) -> bool:
        dataset = self.manifest["dataset"]
        return bool(dataset and dataset["simulated"])

    @property
    def recommended(self) -> str:
        return self.manifest["recommended"]

    @cached_property
    def dictionary(self) -> Dictionary:
        """The reader's words for the columns in use. It is safe to share, and may be empty."""
        dataset = self.manifest["dataset"]
        known_as = dataset.get("outcome_name", "") if dataset else ""
        if about := self.manifest.get("validation"):
            found = Dictionary(**about.get("dictionary", {}))
            events = about["event"].split(" or ")
            return found if found.event else found.with_event(about["outcome"], events, known_as)
        audit = self.manifest["audit"]
        return Dictionary.of(audit).with_event(audit["outcome"], audit["event_values"], known_as)

    @property
    def decisions(self) -> DecisionFacts:
        return self.manifest["plan"]["decisions"]

    @property
    def rank_by(self) -> MetricFacts:
        """A validation falls back on AUC where it lacks the plugin that ranked its run."""
        asked = self.decisions["rank_by"]
        return asked if asked["name"] in self.leaderboard else BY_AUC

    @property
    def headline(self) -> list[str]:
        """The leaderboard's first metrics. The one that ranks it leads."""
        names = dict.fromkeys([self.rank_by["name"], *HEADLINE])
        return [name for name in names if name in self.leaderboard]

    def copy(self) -> Run:
        """One that can be changed without changing this one."""
        other = Run(self.path, json.loads(json.dumps(self.manifest)))
        other.tables = {name: table.copy(deep=False) for name, table in self.tables.items()}
        return other

    def read(self, file: str) -> pd.DataFrame:
        try:
            return (
                pq.ParquetFile(self.path / file)
                .read(use_threads=False)
                .to_pandas(use_threads=False)
            )
        except (OSError, ValueError):
            raise InputError(
                f"{self.path / file} is missing or damaged. Repeat the run's command to rewrite it."
            ) from None

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The aggregate tables behind the page. A table with no rows is absent."""
        tables = {name: self.read(f"tables/{name}.parquet") for name in self.manifest["tables"]}
        if self.manifest["format"] != 1:
            return tables
        from penux_bench.results import format_1

        return format_1.tables(tables, self.path)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.tables["leaderboard"]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Out-of-fold predictions, indexed as the cohort's table was. These are patient-level."""
        table = self.read("private/predictions.parquet")
        if (self.path / row_labels.FILE).exists():
            return table.set_axis(self.read(row_labels.FILE).index)
        return table.set_axis(table["row"].to_numpy())

    @property
    def page(self) -> Path:
        return self.path / "leaderboard.html"

    @property
    def figures(self) -> Figures:
        """The paper's figures by name, such as `roc`. Each draws itself in a notebook."""
        return Figures.of(self.path)

    def side_by_side(self) -> pd.DataFrame | None:
        """Each locked pipeline's AUC as text, in development and in each hold-out or new cohort."""
        if (table := self.tables.get("validation")) is None:
            return None
        texts = table.assign(auc=[metric_text(row, "auc") for row in table.to_dict("records")])
        wide = texts.pivot(index="pipeline", columns="cohort", values="auc")
        return wide.loc[table["pipeline"].unique(), table["cohort"].unique()]

    def ranking(self, intervals: bool = True) -> pd.DataFrame:
        """The headline metrics as text, each with its interval."""
        rows = []
        for row in self.leaderboard.to_dict("records"):
            ranked = row["status"] == "ok"
            cells = {
                name: metric_text(row, name, intervals) if ranked else "" for name in self.headline
            }
            rank = str(int(row["rank"])) if ranked and pd.notna(row["rank"]) else ""
            note = "" if ranked else f"{row['status']}: {row['reason']}"
            rows.append({"rank": rank, "pipeline": row["pipeline"], **cells, "note": note})
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        return f"{self.ranking().to_string(index=False)}\nPage: {self.page}"

    def _repr_html_(self) -> str:
        shown = Shown(self.manifest, self.tables, self.headline)
        return run_html(shown, self.dictionary.event, self.figures, self.page)


RunLike = str | Path | Run


def opened(run: object) -> Run:
    if isinstance(run, Run):
        return run
    if not isinstance(run, str | Path):
        raise InputError(
            f"Give a run's folder, or what `run` returned, not a {type(run).__name__}."
        )
    return Run(Path(run).expanduser())
