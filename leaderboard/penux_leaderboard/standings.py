"""Who is who on a run's leaderboard, and its tables cut up by pipeline."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from penux_bench.plugin_api.metric import AUC
from penux_bench.results.best_of_models import best_of_models
from penux_bench.results.predictions import BLENDS, score_name
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Cell
from penux_leaderboard.decisions import main_test
from penux_leaderboard.plots import PALETTE
from penux_leaderboard.wording import Row, estimate

AUTO, ENSEMBLE = BLENDS
# Curves take most of the file, so this bounds its size.
MOST_DETAILED = 64
# One colour each.
MOST_FEATURED = len(PALETTE)
BLENDED = {AUTO: "Best single pipeline", ENSEMBLE: "Blend of models"}


def as_title(pipeline: str) -> str:
    """Other stored names are put into words as the page is written."""
    return BLENDED.get(pipeline, pipeline)


def in_prose(pipeline: str) -> str:
    return f"the {BLENDED[pipeline].lower()}" if pipeline in BLENDED else pipeline


def records(table: pd.DataFrame | None) -> list[dict[Any, Any]]:
    if table is None:
        return []
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist()]


def metric_labels(tables: dict[str, pd.DataFrame]) -> dict[str, str]:
    return {row["metric"]: row["label"] for row in records(tables.get("metrics"))}


def imputers(run: Run) -> dict[str, str]:
    """Each one's description, the main one first."""
    plan, named = run.manifest["plan"], run.manifest["settings"]["imputer"].split(",")
    return plan.get("imputers") or dict.fromkeys(named, "") | {named[0]: plan["imputer_about"]}


def score_column(row: str) -> str:
    """The cohort's column behind a clinical score's row."""
    return row.removeprefix(score_name(""))


class Standings:
    def __init__(self, run: Run) -> None:
        self.main_test = main_test(run)
        self.tables = run.tables
        self.plan = run.manifest["plan"]
        self.rank_by = run.rank_by
        self.by_auc = self.rank_by["name"] == AUC
        self.rows = {row["pipeline"]: row for row in records(run.leaderboard)}
        self.finished = [name for name, row in self.rows.items() if row["status"] == "ok"]
        self.ranked = [name for name in self.finished if pd.notna(self.rows[name]["rank"])]
        self.overview: Row = next(iter(self.records("overview")), {})
        self.leader = next(iter(self.ranked), None)
        self.reference = self.plan["reference"] if self.plan["reference"] in self.ranked else None
        self.recommended, self.dictionary = run.recommended, run.dictionary
        self.limits_predictors = bool(run.manifest["settings"].get("max_predictors"))
        self.is_validation = run.is_validation
        self.locked = next(iter(self.members(AUTO)), None)
        """The final single pipeline."""

    def members(self, row: str) -> list[str]:
        """The pipelines in the final model of `auto` or `ensemble`."""
        choices = (each for each in self.records("choices") if each["pipeline"] == row)
        return [each["member"] for each in choices if each["locked"]]

    def selects(self, pipeline: str) -> bool:
        return self.rows[pipeline]["selector"] != "none" or self.limits_predictors

    @cached_property
    def final(self) -> dict[str, Row]:
        """Each locked model's `threshold` and `predictors`, as far as the run stored them."""
        return {row["pipeline"]: row for row in self.records("locked") or self.records("stability")}

    @property
    def recommends_blend(self) -> bool:
        return self.recommended != AUTO and self.has_blend

    @property
    def locked_by_test_folds(self) -> bool:
        """Version 0.1, which recorded no facts about models, locked each one's top row."""
        return "model_facts" not in self.plan and not self.plan["holdout"]

    def records(self, table: str) -> list[dict[Any, Any]]:
        return records(self.tables.get(table))

    def of_kind(self, kind: str) -> list[str]:
        return [name for name in self.ranked if self.rows[name]["kind"] == kind]

    def against(self, baseline: str) -> dict[str, Row]:
        """Each pipeline's comparison with the `leader` or the `reference`."""
        if self.leader == self.reference:
            # One pair must not get two verdicts, and the reference was named in advance.
            baseline = "reference"
        rows = self.records("comparisons")
        return {row["pipeline"]: row for row in rows if row["against"] == baseline}

    @cached_property
    def echoes(self) -> list[str]:
        """With one pipeline, `auto` and `ensemble` only repeat it."""
        alone = len(self.of_kind("model")) == 1
        return self.of_kind("auto") + self.of_kind("ensemble") if alone else []

    @property
    def has_rivals(self) -> bool:
        return len(self.of_kind("model") + self.of_kind("score")) > 1

    @property
    def has_blend(self) -> bool:
        """Not every model has a share in `ensemble`, and those that have may fail."""
        chosen = {row["member"] for row in self.records("choices") if row["pipeline"] == ENSEMBLE}
        offered = (name for name in self.of_kind("model") if name in chosen or not chosen)
        return len({self.rows[name]["model"] for name in offered}) > 1

    @property
    def baselines(self) -> dict[str, str]:
        """The name behind `reference` and behind `leader`, each once."""
        names = {"reference": self.reference}
        if self.leader != self.reference:
            names["leader"] = self.leader
        return {key: name for key, name in names.items() if name and self.has_rivals}

    @property
    def reference_in_words(self) -> str:
        name = str(self.plan["reference"])
        if name == score_name(column := score_column(name)):
            label = self.dictionary.label(column)
            return f"the {'clinical score ' * ('score' not in label.casefold())}{label}"
        return name

    @property
    def quoted(self) -> str:
        """The recommended row or, where that only repeats it, the one pipeline."""
        return self.of_kind("model")[0] if self.recommended in self.echoes else self.recommended

    @property
    def best_by_test_folds(self) -> bool:
        """An older run did not record which of a model's pipelines its inner folds chose."""
        return "best_of_model" not in self.tables.get("hyperparameters", ())

    @cached_property
    def best_of_models(self) -> list[str]:
        """One pipeline of each model, in order of rank."""
        chosen = best_of_models(self.tables)
        return [name for name in self.of_kind("model") if name in chosen]

    @cached_property
    def best_rows(self) -> list[str]:
        """What a paper reports, in order of rank."""
        kept = {self.quoted, AUTO, self.reference, *self.of_kind("score"), *self.best_of_models}
        return self._shown(name for name in self.finished if name in kept)

    @cached_property
    def shortlist(self) -> list[str]:
        """What the page opens with. A validation has only locked pipelines, and shows them all."""
        kept = {*self.best_rows, self.leader, *self._best_by_features}
        return self._shown(name for name in self.finished if name in kept or self.is_validation)

    @property
    def _best_by_features(self) -> list[str]:
        best: dict[str, str] = {}
        for name in self.of_kind("model"):
            best.setdefault(self.rows[name]["features"], name)
        return list(best.values())

    @cached_property
    def learners(self) -> list[str]:
        """Those with a learning curve: the recommended one, the reference, then by rank."""
        drawn = set(
            self.tables["learning_curve"]["pipeline"] if "learning_curve" in self.tables else ()
        )
        names = self._shown([self.quoted, self.reference, *self.of_kind("model")])
        return [name for name in names if name in drawn]

    @cached_property
    def featured(self) -> list[str]:
        """What a figure shows before the reader chooses."""
        sets = self._best_by_features
        names = [self.quoted, self.reference, *self.of_kind("score"), *sets * (len(sets) > 1)]
        return self._shown(names)[:MOST_FEATURED]

    @cached_property
    def detailed(self) -> list[str]:
        """The pipelines that get figures: the one to quote, then by rank."""
        final = [self.locked, *self.members(self.recommended)]
        kept = self._shown([*self.featured, *self.shortlist, *final, *self.finished])
        return self._shown([self.quoted, *(n for n in self.finished if n in kept[:MOST_DETAILED])])

    def _shown(self, names: Iterable[Any]) -> list[str]:
        drawn = set(self.finished) - set(self.echoes)
        return [name for name in dict.fromkeys(names) if name in drawn]

    def shortened(self, table: str) -> pd.DataFrame | None:
        """A table's rows for the detailed pipelines."""
        if (whole := self.tables.get(table)) is None:
            return None
        return whole[whole["pipeline"].isin(self.detailed)]

    def by_pipeline(self, table: str) -> dict[str, pd.DataFrame]:
        if (whole := self.tables.get(table)) is None:
            return {}
        rows = whole.groupby("pipeline", sort=False).indices
        return {name: whole.take(rows[name]) for name in self.detailed if name in rows}

    def metric(self, row: Row, name: str) -> Cell:
        """The metric that ranks needs a third decimal to show the order."""
        return estimate(row, name, digits=3 if name == self.rank_by["name"] else 2)

    def labels(self) -> dict[str, str]:
        """Each metric's heading, by column."""
        known, columns = metric_labels(self.tables), self.tables["leaderboard"].columns
        return {name: known.get(name, name) for name in columns if f"{name}_low" in columns}
