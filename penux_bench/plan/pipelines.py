"""List the pipelines that an experiment asks for, and those that cannot run."""

from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError, suggestion
from penux_bench.model.imputation import rows_to_learn_from
from penux_bench.model.pipeline import Inputs, Pipeline
from penux_bench.model.search import MOST_GRID_POINTS, grid_size
from penux_bench.plan.extractors import default_sets
from penux_bench.plan.spaces import sized, with_space
from penux_bench.plan.splits import FEWEST_IN_FOLD, Splits, has_both
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import Registry, lacking_library
from penux_bench.plugin_api.steps import Imbalance, Imputer, Selector
from penux_bench.settings.experiment import PRESETS, Experiment


def list_pipelines(
    cohort: Cohort, models: list[Model], experiment: Experiment, registry: Registry
) -> list[Pipeline]:
    everything = PRESETS[experiment.preset].every_plugin
    handlers = [registry.get(Imbalance, name) for name in experiment.imbalance] or [
        handler for handler in registry.all(Imbalance) if everything or handler.is_plain
    ]
    imputers = [None, *(registry.get(Imputer, name) for name in experiment.imputers[1:])]
    inputs = [
        Inputs(feature_set, columns, _chain(chain, experiment, registry))
        for feature_set, columns in _feature_sets(cohort, experiment).items()
        for chain in experiment.selectors or ["none"]
    ]
    rows, most = len(cohort.y), experiment.max_predictors
    models = [sized(m, rows, most, experiment.spaces.get(m.name, {})) for m in models]
    pipelines = [
        Pipeline(model, handler, _limited(replace(each, imputer=imputer), most))
        for model in models
        for handler in handlers
        if model.images or handler.resample or not handler.rows
        for each in ([_image_inputs(cohort, model, experiment)] if model.images else inputs)
        for imputer in imputers
    ]
    first = registry.get(Imputer, experiment.imputers[0])
    pipelines = [pipeline for pipeline in pipelines if not _repeats_the_first(pipeline, first)]
    for name in set(experiment.imbalance) - {p.imbalance.name for p in pipelines} if inputs else ():
        raise InputError(f"{name} suits only models that train on images, and --models names none.")
    if not pipelines:
        raise InputError("No column is left to predict from. See --keep and --extractors.")
    return pipelines


def _limited(inputs: Inputs, most: int | None) -> Inputs:
    return replace(inputs, most=most) if most and len(inputs.columns) > most else inputs


def _repeats_the_first(pipeline: Pipeline, first: Imputer) -> bool:
    """Another imputer would change only the name of a pipeline that fills no gap."""
    model, inputs = pipeline.model, pipeline.inputs
    if inputs.imputer is None:
        return False
    thins = first.complete_cases or inputs.imputer.complete_cases
    fills = not model.takes_table or inputs.selectors or pipeline.imbalance.resample
    return not (len(inputs.columns) and (thins or fills))


def _image_inputs(cohort: Cohort, model: Model, experiment: Experiment) -> Inputs:
    label, table = "image_and_table" if model.with_table else "image", cohort.derived_by(None)
    if label in experiment.feature_sets:
        raise InputError(f"{model.name} has inputs called {label}, so rename that feature set.")
    columns = table if model.with_table else table[:0]
    return Inputs(label, columns)


def skip_reason(pipeline: Pipeline, cohort: Cohort, splits: Splits, first: Imputer) -> str | None:
    """`first` is the run's first imputer."""
    model, training_rows = pipeline.model, len(splits.final.outer.train)
    if lacking := lacking_library(model.name, model.libraries, model.extra):
        return lacking
    if pipeline.imbalance.weigh and not model.takes_weights:
        return f"{model.name} does not take class weights"
    if model.images and pipeline.imbalance.resample and not pipeline.imbalance.rows:
        return f"{pipeline.imbalance.name} cannot make up images"
    if model.with_table and not len(pipeline.inputs.columns):
        return f"{model.name} needs predictors in the table too"
    if model.most_rows and training_rows > model.most_rows:
        return (
            f"{model.name} takes at most {model.most_rows:,} training rows, not {training_rows:,}"
        )
    imputer = pipeline.inputs.imputer or first
    for fit in splits.fits.values() if imputer.complete_cases else ():
        rows = rows_to_learn_from(cohort, fit.train, pipeline.inputs.columns, imputer)
        if len(rows) < len(fit.train) and not has_both(cohort, rows, FEWEST_IN_FOLD):
            return "a training set has too few rows with no gap"
    return None


def list_models(experiment: Experiment, registry: Registry) -> list[Model]:
    everything = PRESETS[experiment.preset].every_plugin
    for name in experiment.spaces:
        registry.get(Model, name)
    models = [registry.get(Model, name) for name in experiment.models] or [
        model
        for model in registry.all(Model)
        if everything or model.quick or registry.entry(model).package != "penux-bench"
        if not model.only_when_named
    ]
    for model in models if experiment.models else ():
        if lacking := lacking_library(model.name, model.libraries, model.extra):
            raise InputError(lacking)
    models = [with_space(model, experiment.spaces.get(model.name, {})) for model in models]
    for model in models if experiment.search == "grid" else []:
        if (size := grid_size(model)) > MOST_GRID_POINTS:
            raise InputError(
                f"The grid for {model.name} has {size:,} points, over {MOST_GRID_POINTS:,}. "
                f"List fewer values under [spaces.{model.name}], or search by tpe or random."
            )
    return models


def _chain(chain: str, experiment: Experiment, registry: Registry) -> tuple[Selector, ...]:
    for name, options in experiment.selector_options.items():
        known = registry.get(Selector, name).options
        if unknown := sorted(set(options) - set(known)):
            raise InputError(
                f"The selector {name} has no option {unknown[0]!r}. Options: {', '.join(known)}."
            )
        for option, value in options.items():
            _check_option(f"selector_options.{name}.{option}", value, known[option])
    selectors = [registry.get(Selector, n.strip()) for n in chain.split("+") if n.strip() != "none"]
    return tuple(
        replace(s, options={**s.options, **experiment.selector_options.get(s.name, {})})
        for s in selectors
    )


def _is_positive(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value > 0


def _check_option(key: str, value: object, default: object) -> None:
    """An option that is a positive number by default must stay one."""
    if _is_positive(default) and not _is_positive(value):
        raise InputError(f"{key} cannot be {value!r}: it is a positive number, such as {default}.")


def _feature_sets(cohort: Cohort, experiment: Experiment) -> dict[str | None, np.ndarray]:
    names = [column.name for column in cohort.columns]
    sets: dict[str | None, np.ndarray] = {}
    for label, patterns in experiment.feature_sets.items():
        chosen: set[int] = set()
        for pattern in patterns:
            matched = [i for i, name in enumerate(names) if name.strip() == pattern.strip()] or [
                i for i, name in enumerate(names) if fnmatchcase(name.strip(), pattern)
            ]
            if not matched:
                raise InputError(
                    f"{pattern!r} in the feature set {label} matches no predictor."
                    f"{suggestion(pattern, names)}"
                )
            chosen.update(matched)
        if not chosen:
            raise InputError(f"The feature set {label} lists no predictor.")
        sets[label] = np.array(sorted(chosen))
    return sets or (default_sets(cohort) if experiment.image else {None: np.arange(len(names))})
