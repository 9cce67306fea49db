"""Fit a locked pipeline again from its recipe, through the code that fitted it first."""

import warnings
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError
from penux_bench.model.checkpoints import with_weights
from penux_bench.model.estimators import FittedPipeline
from penux_bench.model.outputs import Selected
from penux_bench.model.pipeline import Fit, Inputs, Pipeline
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.extractor import Weights
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import P, Registry, kind_name, lacking_library
from penux_bench.plugin_api.steps import Imbalance, Imputer, Selection, Selector
from penux_bench.results.recipe import Member, Recipe


def needed(registry: Registry, kind: type[P], name: str) -> P:
    if (kind, name) not in registry.entries:
        raise InputError(
            f"Refitting needs the {kind_name(kind)} {name!r}. Install its plugin or, in Python, "
            "pass the object that the run was given in `plugins`."
        )
    return registry.get(kind, name)


def refit(
    recipe: Recipe,
    member: Member,
    registry: Registry,
    rows: Cohort,
    name: str,
    chosen: np.ndarray | None = None,
    weights: Weights | None = None,
) -> FittedPipeline:
    """`name` seeds the fit. On other rows than the development ones, `chosen` gives the
    predictors that the member's selectors chose: selection is never repeated."""
    # The selectors' names are part of the pipeline's name, and so of its seed.
    selectors = tuple(Selector(selector, Selection) for selector in member.selectors)
    inputs = Inputs(member.feature_set, np.array(member.columns, int), selectors)
    if selectors and chosen is not None:
        inputs = replace(inputs, columns=chosen, selectors=())
    model = needed(registry, Model, member.model)
    if lacking := lacking_library(model.name, model.libraries, model.extra):
        raise InputError(lacking)
    handler = needed(registry, Imbalance, member.imbalance)
    if since := handler.former_resamples[member.imbalance_version :]:
        handler = replace(handler, resample=since[0])
    pipeline = Pipeline(with_weights(model, weights) if weights else model, handler, inputs)
    imputer = needed(registry, Imputer, recipe.imputer_of(member))
    workspace = Workspace(
        rows, imputer, recipe.scaling or member.scaling, recipe.seed, recipe.discreet_scaling
    )
    kept = np.array(member.kept or [], int)
    workspace.selections[inputs.name, name] = Selected(kept, inputs.columns, [])
    everyone = np.arange(len(rows))
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        return workspace.fitted(pipeline, Fit(name, everyone, everyone[:0]), member.params)
