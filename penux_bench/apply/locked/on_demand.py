"""Lock a pipeline that the run tuned but did not fit. Nothing is written to the run's folder."""

from collections.abc import Collection
from pathlib import Path

from penux_bench.apply.locked.refitting import refit
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError, describe, suggestion
from penux_bench.model.estimators import FittedPipeline
from penux_bench.notes import notify
from penux_bench.phrases import listing
from penux_bench.plugin_api.extractor import Weights
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.recipe import RESERVE, Recipe, Reserve

MOST_LISTED = 30


def add_from_reserve(
    path: Path, recipe: Recipe, registry: Registry, name: str, known: Collection[str]
) -> None:
    """Give the recipe this pipeline. `known` are the names that it already answers to."""
    try:
        reserve = Reserve.model_validate_json((path / RESERVE).read_bytes()).pipelines
    except FileNotFoundError:
        raise InputError(
            f"No locked pipeline is called {name!r}.{suggestion(name, known)} This run kept only "
            f"{listing(recipe.decisions, MOST_LISTED)}: earlier versions did not store what it "
            "takes to lock the others. Repeat the run's command to use any pipeline."
        ) from None
    except (OSError, ValueError):
        raise InputError(
            f"{path / RESERVE} is damaged. Repeat the run's command to write it again."
        ) from None
    if name not in reserve:
        raise InputError(
            f"No pipeline that finished is called {name!r}.{suggestion(name, [*known, *reserve])} "
            f"Give a model's name, or one of {listing([*recipe.decisions, *reserve], MOST_LISTED)}."
        )
    recipe.members[name] = reserve[name].member
    recipe.decisions[name] = reserve[name].decision.with_plugins(registry)


def first_fit(
    recipe: Recipe,
    name: str,
    registry: Registry,
    development: Cohort,
    weights: Weights | None,
    changes: list[str],
) -> FittedPipeline:
    """The fit that the run would have made. `changes` are those to the libraries since."""
    try:
        fitted = refit(
            recipe, recipe.members[name], registry, development, recipe.fit, None, weights
        )
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} could not be locked. {describe(error)}") from error
    if changes:
        notify([f"Locked {name} with other libraries than the run had: {'; '.join(changes)}."])
    return fitted
