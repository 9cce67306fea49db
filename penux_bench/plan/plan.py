"""The plan: everything that a run will do, settled before any fit."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from joblib import cpu_count

from penux_bench.data.cohort import Cohort
from penux_bench.data.source import Source, SourceLike, resolve
from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_bench.model.pipeline import Inputs, Pipeline
from penux_bench.model.rules import chosen_rules
from penux_bench.model.search import Search
from penux_bench.plan.extractors import (
    check_images,
    choose_extractors,
    derived_columns,
    extractors_behind,
    with_columns,
)
from penux_bench.plan.holdouts import load_parts
from penux_bench.plan.job import Job
from penux_bench.plan.pipelines import list_models, list_pipelines, skip_reason
from penux_bench.plan.reference import named_reference, plainest, with_reference_score
from penux_bench.plan.splits import Splits, make_splits
from penux_bench.plugin_api.extractor import Extractor, Weights
from penux_bench.plugin_api.fingerprint import core_fingerprint, fingerprint, versions_of
from penux_bench.plugin_api.metric import AUC
from penux_bench.plugin_api.registry import Registry, discover
from penux_bench.plugin_api.specs import Plugin
from penux_bench.plugin_api.steps import Imputer, Splitter
from penux_bench.settings.experiment import Experiment


@dataclass(frozen=True, repr=False)
class Plan:
    experiment: Experiment
    source: Source
    cohort: Cohort
    registry: Registry
    splitter: Splitter
    imputers: tuple[Imputer, ...]
    splits: Splits
    pipelines: dict[str, Pipeline]
    skipped: dict[str, str]
    """The pipelines that cannot run, each with the reason."""
    holdouts: dict[str, Cohort]
    """The named hold-outs. They are no part of `cohort`."""
    extractors: dict[str, Extractor]
    reference: str | None = None
    """The pipeline or clinical score that the others are compared with."""
    checkpoints: dict[str, Weights] = field(default_factory=dict)
    """By extractor. Like the derived columns and the scans, they are filled in by the run."""

    def __repr__(self) -> str:
        return (
            f"<Plan: {len(self.runnable)} pipelines on {len(self.splits.outer)} outer folds of "
            f"{self.source.name}, {len(self.cohort.y)} rows with {self.cohort.y.sum()} events>"
        )

    @property
    def runnable(self) -> list[Pipeline]:
        return [pipeline for name, pipeline in self.pipelines.items() if name not in self.skipped]

    @property
    def imputer(self) -> Imputer:
        """The main one, which the names of pipelines leave out."""
        return self.imputers[0]

    @property
    def default_reference(self) -> str | None:
        return plainest([p for p in self.runnable if p.model.reference], self.cohort)

    @property
    def recommended(self) -> str:
        """Fixed before any fit, so its figure owes nothing to being picked."""
        blended = {p.model.name for p in self.runnable if p.model.blend_share}
        return "ensemble" if len(blended) > 1 else "auto"

    @property
    def blend_shares(self) -> dict[str, float]:
        """By model. Those that have no share join only where there would be no blend without."""
        shares = {p.model.name: p.model.blend_share for p in self.runnable}
        if self.recommended == "auto":
            return dict.fromkeys(shares, 1.0)
        return {name: share for name, share in shares.items() if share}

    def extractors_of(self, pipeline: Pipeline) -> list[str]:
        if not self.extractors:
            return []
        columns = (self.cohort.columns[at] for at in pipeline.inputs.columns)
        return [pipeline.model.images] if pipeline.model.images else extractors_behind(columns)

    @property
    def extractors_of_columns(self) -> list[str]:
        """Those whose columns some pipeline takes."""
        taken = {n for p in self.runnable if not p.model.images for n in self.extractors_of(p)}
        return [name for name in self.extractors if name in taken]

    @property
    def extraction_seconds(self) -> float:
        rows = sum(len(cohort.y) for cohort in (self.cohort, *self.holdouts.values()))
        return rows * sum(self.extractors[name].cost for name in self.extractors_of_columns) / 1000

    @property
    def jobs(self) -> int:
        return self.experiment.jobs or cpu_count()

    @property
    def packages(self) -> list[str]:
        """The installed distributions whose plugins the workers will run."""
        used: list[Plugin] = [*self.imputers, *self.extractors.values()]
        for pipeline in self.runnable:
            used += [pipeline.model, pipeline.imbalance, *pipeline.inputs.selectors]
        if self.experiment.tune_by != AUC:
            rules = chosen_rules(self.experiment, self.registry)
            used += [rules.tune_by, rules.rank_by, rules.calibrator, rules.threshold, rules.blender]
        entries = [self.registry.entry(plugin) for plugin in used]
        return sorted({"penux-bench", *(entry.package for entry in entries if entry.module)})

    @property
    def model_libraries(self) -> list[str]:
        """The optional distributions that the models declare."""
        return sorted({name for pipeline in self.runnable for name in pipeline.model.libraries})

    @property
    def search(self) -> Search:
        settings = self.experiment
        trials = settings.trials if settings.search == "grid" else settings.trial_count
        return Search(settings.search, trials, settings.prune)

    @cached_property
    def job(self) -> Job:
        pipelines = {pipeline.name: pipeline for pipeline in self.runnable}
        steps = self.imputer, self.experiment.scaling, self.experiment.seed
        return Job(self.cohort.for_workers(), self.splits.all, pipelines, *steps)

    @cached_property
    def data_hash(self) -> str:
        """Of the table and its images, whatever is derived from them."""
        cohort, given = self.cohort, self.cohort.table_columns
        # NaN has many bit patterns, and file formats do not agree on one.
        values = np.nan_to_num(cohort.X[:, : len(given)] + 0.0, nan=np.inf)
        images = (image.key for image in cohort.images)
        return digest(values, cohort.y, cohort.patient, cohort.rows, given, *images)

    @cached_property
    def splits_hash(self) -> str:
        return digest({name: [fit.train, fit.scored] for name, fit in self.splits.fits.items()})

    @cached_property
    def _shared_key(self) -> str:
        parts = self.experiment.seed, self.experiment.scaling, self._plugin_key(self.imputer)
        rows = self.data_hash, self.splits_hash, self.cohort.person
        return digest(*rows, core_fingerprint(), parts)

    def _plugin_key(self, plugin: Plugin) -> list[str]:
        return [plugin.name, fingerprint(self.registry.entry(plugin))]

    def extractor_key(self, name: str) -> str:
        extractor, checkpoint = self.extractors[name], self.checkpoints.get(name)
        parts = dict(extractor.options), checkpoint and checkpoint.digest
        return digest(self._plugin_key(extractor), parts, versions_of(extractor.libraries))

    def inputs_key(self, inputs: Inputs) -> str:
        selectors = [(self._plugin_key(s), dict(s.options)) for s in inputs.selectors]
        columns = (self.cohort.columns[at] for at in inputs.columns if self.extractors)
        derived = [self.extractor_key(name) for name in extractors_behind(columns)]
        steps = selectors, derived, inputs.most, inputs.imputer and self._plugin_key(inputs.imputer)
        return digest(self._shared_key, inputs.name, inputs.columns, steps)

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each pipeline, a hash of all that its results depend on."""
        return {
            pipeline.name: digest(
                self.inputs_key(pipeline.inputs),
                self._plugin_key(pipeline.model),
                self._plugin_key(pipeline.imbalance),
                self.experiment.spaces.get(pipeline.model.name),
                self.search,
                self.experiment.max_predictors,
                pipeline.model.images and self.extractor_key(pipeline.model.images),
                pipeline.checkpoint and pipeline.checkpoint.digest,
                versions_of(pipeline.model.libraries),
                pipeline.model.own_dtypes and [column.dtype for column in self.cohort.columns],
            )
            for pipeline in self.runnable
        }


def make_plan(source: SourceLike, settings: dict[str, Any], plugins: Iterable[object] = ()) -> Plan:
    settings, objects = _names_for_objects(settings)
    registry = discover([*plugins, *objects])
    found, experiment = resolve(source, settings, registry)
    chosen_rules(experiment, registry)
    imputers = tuple(registry.get(Imputer, name) for name in experiment.imputers)
    default_splitter = "column" if experiment.folds_from else "stratified"
    splitter = registry.get(Splitter, experiment.splitter or default_splitter)
    models = list_models(experiment, registry)
    extractors, giving = choose_extractors(experiment, registry, models)
    experiment = with_reference_score(experiment, found, models)
    complete_cases = all(imputer.complete_cases for imputer in imputers)
    cohort, holdouts = load_parts(found, experiment, complete_cases, registry.all(Extractor))
    if experiment.image:
        check_images(
            [i for c in (cohort, *holdouts.values()) for i in c.images], extractors.values()
        )
        added = [column for name in giving for column in derived_columns(extractors[name])]
        cohort = with_columns(cohort, added)
        holdouts = {name: with_columns(part, added) for name, part in holdouts.items()}
    splits = make_splits(cohort, splitter, experiment)
    pipelines = {p.name: p for p in list_pipelines(cohort, models, experiment, registry)}
    reasons = {name: skip_reason(p, cohort, splits, imputers[0]) for name, p in pipelines.items()}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    if len(skipped) == len(pipelines):
        raise InputError(f"No pipeline can run: {'; '.join(dict.fromkeys(skipped.values()))}.")
    plan = Plan(
        experiment,
        found,
        cohort,
        registry,
        splitter,
        imputers,
        splits,
        pipelines,
        skipped,
        holdouts,
        extractors,
    )
    if experiment.reference is None:
        return replace(plan, reference=plan.default_reference)
    named = named_reference(experiment.reference, pipelines.values(), skipped, cohort)
    return replace(plan, reference=named)


def _names_for_objects(settings: dict[str, Any]) -> tuple[dict[str, Any], list[Plugin]]:
    """In Python, a plugin object can stand wherever its name can."""
    objects: list[Plugin] = []

    def named(value: Any) -> Any:
        if isinstance(value, Plugin):
            objects.append(value)
            return value.name
        return [named(item) for item in value] if isinstance(value, list | tuple) else value

    return {key: named(value) for key, value in settings.items()}, objects
