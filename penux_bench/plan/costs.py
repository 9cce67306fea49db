"""Rough costs in CPU seconds. They order the tasks and estimate the time; no result uses them."""

from optuna.distributions import CategoricalDistribution

from penux_bench.model.pipeline import Inputs, Pipeline
from penux_bench.model.search import grid_size
from penux_bench.plan.plan import Plan

# Dropped trials and shared fits leave about this share of the inner fits to be made.
SHARE_FITTED = 0.25
REFIT = 3
FORWARD_STEP = 3
EXPLANATION = 14
OVERHEAD_SECONDS = 3
MOST_DESCRIBED = 120


def fit_seconds(plan: Plan, pipeline: Pipeline) -> float:
    model, columns = pipeline.model, pipeline.inputs.most or len(pipeline.inputs.columns)
    if model.images:
        return model.cost / 1000 * 0.6 * len(plan.cohort.y) / 1000
    cells = 0.6 * len(plan.cohort.y) * min(columns, model.most_columns or columns)
    return model.cost / 1000 * (0.3 + 0.7 * cells / 50_000)


def inner_fits(plan: Plan, pipeline: Pipeline) -> int:
    """For one outer fold, before any saving."""
    model, trials = pipeline.model, plan.search.count(pipeline.model)
    # Settings that are tried again are not fitted again.
    if all(isinstance(span, CategoricalDistribution) for span in model.space.values()):
        trials = min(trials, grid_size(model))
    return trials * len(plan.splits.outer[0].inner)


def evaluation_seconds(plan: Plan, pipeline: Pipeline) -> float:
    return fit_seconds(plan, pipeline) * (SHARE_FITTED * inner_fits(plan, pipeline) + REFIT)


def locking_seconds(plan: Plan, pipeline: Pipeline) -> float:
    return fit_seconds(plan, pipeline) * REFIT


def explanation_seconds(plan: Plan, pipeline: Pipeline) -> float:
    return 0 if pipeline.model.images else fit_seconds(plan, pipeline) * EXPLANATION


def description_seconds(plan: Plan) -> float:
    return min(len(plan.cohort.table_columns), MOST_DESCRIBED) * (0.004 + len(plan.cohort.y) / 1e6)


def selection_seconds(plan: Plan, inputs: Inputs) -> float:
    """For one training set."""
    cells = 0.6 * len(plan.cohort.y) * len(inputs.columns)
    cost = sum(selector.cost for selector in inputs.selectors) + FORWARD_STEP * (inputs.most or 0)
    return cost / 1000 * (0.5 + cells / 100_000)


def most_fits(plan: Plan) -> int:
    return len(plan.splits.all) * sum(inner_fits(plan, p) + 1 for p in plan.runnable)


def _explained(plan: Plan, pipeline: Pipeline) -> float:
    """How many of its model's pipelines: the best and, if that is another, the blend's member."""
    name = pipeline.model.name
    rivals = sum(other.model.name == name for other in plan.runnable)
    return 2 - 1 / rivals if name in plan.blend_shares else 1


def total_seconds(plan: Plan) -> float:
    folds = len(plan.splits.all)
    explained = len(plan.splits.first_repeat) * plan.experiment.explain
    one_each = {pipeline.model.name: pipeline for pipeline in plan.runnable}.values()
    selections = {p.inputs.name: selection_seconds(plan, p.inputs) for p in plan.runnable}
    return (
        sum(selections.values()) * len(plan.splits.fits)
        + description_seconds(plan)
        + sum(folds * evaluation_seconds(plan, p) for p in plan.runnable)
        + sum(locking_seconds(plan, p) for p in one_each)
        + sum(explained * _explained(plan, p) * explanation_seconds(plan, p) for p in one_each)
    )


def wall_seconds(plan: Plan) -> float:
    return OVERHEAD_SECONDS + (plan.extraction_seconds + total_seconds(plan)) / plan.jobs
