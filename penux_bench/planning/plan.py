"""The plan: everything that a run will do, settled before any fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from joblib import cpu_count

from penux_bench.cohort.cohort import Cohort
from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_bench.experiment import Experiment
from penux_bench.fitting.pipeline import Inputs, Pipeline
from penux_bench.fitting.search import Search
from penux_bench.fitting.workspace import Job
from penux_bench.hooks.fingerprint import core_fingerprint, fingerprint
from penux_bench.hooks.registry import Registry, discover
from penux_bench.hooks.specs import Plugin
from penux_bench.hooks.steps import Imputer, Splitter
from penux_bench.locked.holdouts import load_parts
from penux_bench.planning.pipelines import is_plain, list_pipelines, skip_reason
from penux_bench.planning.splits import Splits, make_splits
from penux_bench.source import Source, SourceLike, resolve


@dataclass(frozen=True, repr=False)
class Plan:
    experiment: Experiment
    source: Source
    cohort: Cohort
    registry: Registry
    splitter: Splitter
    imputer: Imputer
    splits: Splits
    pipelines: dict[str, Pipeline]
    skipped: dict[str, str]
    """The pipelines that cannot run, each with the reason."""
    holdouts: dict[str, Cohort]
    """The named hold-outs. They are no part of `cohort`."""

    def __repr__(self) -> str:
        return (
            f"<Plan: {len(self.runnable)} pipelines on {len(self.splits.outer)} outer folds of "
            f"{self.source.name}, {len(self.cohort.y)} rows with {self.cohort.y.sum()} events>"
        )

    @property
    def runnable(self) -> list[Pipeline]:
        return [pipeline for name, pipeline in self.pipelines.items() if name not in self.skipped]

    @property
    def reference(self) -> str | None:
        plain = [p for p in self.runnable if p.model.reference and is_plain(p.imbalance)]
        plain.sort(key=lambda p: (len(p.inputs.selectors), -len(p.inputs.columns)))
        return plain[0].name if plain else None

    @property
    def jobs(self) -> int:
        return self.experiment.jobs or cpu_count()

    @property
    def packages(self) -> list[str]:
        """The installed distributions whose plugins the workers will run."""
        used: list[Plugin] = [self.imputer]
        for pipeline in self.runnable:
            used += [pipeline.model, pipeline.imbalance, *pipeline.inputs.selectors]
        entries = [self.registry.entry(plugin) for plugin in used]
        return sorted({"penux-bench", *(entry.package for entry in entries if entry.module)})

    @cached_property
    def job(self) -> Job:
        """What the workers get. It holds no identifier."""
        settings, cohort = self.experiment, self.cohort
        trials = settings.trials if settings.search == "grid" else settings.trial_count
        return Job(
            X=cohort.X,
            y=cohort.y,
            patient=cohort.patient,
            categorical=np.array([column.levels is not None for column in cohort.columns]),
            splits=self.splits.all,
            pipelines={pipeline.name: pipeline for pipeline in self.runnable},
            imputer=self.imputer,
            scaling=settings.scaling,
            search=Search(settings.search, trials, settings.prune),
            seed=settings.seed,
        )

    @cached_property
    def data_hash(self) -> str:
        cohort = self.cohort
        # NaN has many bit patterns, and file formats do not agree on one.
        values = np.nan_to_num(cohort.X + 0.0, nan=np.inf)
        return digest(values, cohort.y, cohort.patient, cohort.rows, cohort.columns)

    @cached_property
    def splits_hash(self) -> str:
        return digest({name: [fit.train, fit.scored] for name, fit in self.splits.fits.items()})

    @cached_property
    def _shared_key(self) -> str:
        job = self.job
        parts = job.seed, job.scaling, self._plugin_key(self.imputer)
        return digest(self.data_hash, self.splits_hash, core_fingerprint(), parts)

    def _plugin_key(self, plugin: Plugin) -> list[str]:
        return [plugin.name, fingerprint(self.registry.entry(plugin))]

    def inputs_key(self, inputs: Inputs) -> str:
        selectors = [(self._plugin_key(s), dict(s.options)) for s in inputs.selectors]
        return digest(self._shared_key, inputs.name, inputs.columns, selectors)

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each pipeline, a hash of all that its results depend on."""
        return {
            pipeline.name: digest(
                self.inputs_key(pipeline.inputs),
                self._plugin_key(pipeline.model),
                self._plugin_key(pipeline.imbalance),
                self.experiment.spaces.get(pipeline.model.name),
                self.job.search,
            )
            for pipeline in self.runnable
        }


def make_plan(source: SourceLike, settings: dict[str, Any], plugins: Iterable[object] = ()) -> Plan:
    settings, objects = _names_for_objects(settings)
    registry = discover([*plugins, *objects])
    found, experiment = resolve(source, settings, registry)
    imputer = registry.get(Imputer, experiment.imputer)
    default_splitter = "column" if experiment.folds_from else "stratified"
    splitter = registry.get(Splitter, experiment.splitter or default_splitter)
    cohort, holdouts = load_parts(found, experiment, imputer.complete_cases)
    splits = make_splits(cohort, splitter, experiment)
    pipelines = {p.name: p for p in list_pipelines(cohort, experiment, registry)}
    reasons = {name: skip_reason(p, len(splits.final.outer.train)) for name, p in pipelines.items()}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    if len(skipped) == len(pipelines):
        raise InputError(f"No pipeline can run: {'; '.join(dict.fromkeys(skipped.values()))}.")
    return Plan(
        experiment, found, cohort, registry, splitter, imputer, splits, pipelines, skipped, holdouts
    )


def _names_for_objects(settings: dict[str, Any]) -> tuple[dict[str, Any], list[Plugin]]:
    """In Python, a plugin object can stand wherever its name can."""
    objects: list[Plugin] = []

    def named(value: Any) -> Any:
        if isinstance(value, Plugin):
            objects.append(value)
            return value.name
        return [named(item) for item in value] if isinstance(value, list | tuple) else value

    return {key: named(value) for key, value in settings.items()}, objects
