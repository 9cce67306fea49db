"""Apply an experiment's `spaces` to a model's description."""

import warnings
from dataclasses import replace
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from penux_bench.errors import InputError, suggestion
from penux_bench.plugin_api.model import Model
from penux_bench.settings.experiment import Range

OWN_LIMIT = "most_predictors"
"""The parameter by which a model limits its own predictors. The run's limit takes its place."""


def _distribution(span: Range) -> BaseDistribution:
    if (
        isinstance(span.low, int)
        and isinstance(span.high, int)
        and not isinstance(span.step, float)
    ):
        return IntDistribution(span.low, span.high, log=span.log, step=span.step or 1)
    return FloatDistribution(span.low, span.high, log=span.log, step=span.step)


def _refuse_unknown(model: Model, name: str) -> None:
    """Some libraries ignore a parameter that they do not know, or read it as another's alias."""
    path = [model.path.name] if model.path else []
    known = sorted({*model.space, *model.defaults, *path, *(model.other_parameters or ())})
    if model.other_parameters is not None and name not in known:
        raise InputError(
            f"{model.name} has no parameter {name!r}.{suggestion(name, known)} "
            f"Parameters: {', '.join(known)}."
        )


def sized(model: Model, rows: int, most: int | None, stated: dict[str, Any]) -> Model:
    """With the defaults for this many rows and predictors, where the experiment states none."""
    found = model.for_rows(rows) if model.for_rows else {}
    if most and OWN_LIMIT in model.defaults:
        found = {**found, OWN_LIMIT: most}
    unstated = {name: value for name, value in found.items() if name not in stated}
    return replace(model, defaults={**model.defaults, **unstated})


def with_space(model: Model, changes: dict[str, Any]) -> Model:
    """A value fixes a parameter, a list gives its choices and a `Range` its span."""
    if not changes:
        return model
    space, defaults, path = dict(model.space), dict(model.defaults), model.path
    for name, change in changes.items():
        _refuse_unknown(model, name)
        space.pop(name, None)
        defaults.pop(name, None)
        on_path = path is not None and name == path.name
        if isinstance(change, Range):
            try:
                space[name] = _distribution(change)
            except ValueError as error:
                raise InputError(f"spaces.{model.name}.{name} is no range: {error}") from None
            path = None if on_path else path
        elif path and on_path:
            path = replace(path, values=tuple(change) if isinstance(change, list) else (change,))
        elif isinstance(change, list):
            # Optuna warns that it could not store a list as a choice; it stores nothing here.
            with warnings.catch_warnings(action="ignore"):
                space[name] = CategoricalDistribution(change)
        else:
            defaults[name] = change
    # Stated settings are fitted as stated.
    return replace(model, space=space, defaults=defaults, path=path, refit=None, glimpse={})


def space_rows(model: Model, is_searched: bool) -> list[dict[str, Any]]:
    """Each parameter that is set or searched, with its values in words. Unless the space
    `is_searched`, the defaults stand."""
    found = {name: (str(value), False) for name, value in model.defaults.items()}
    for name, span in model.space.items():
        if is_searched or name not in found:
            found[name] = _words(span), not span.single()
    if path := model.path:
        found[path.name] = ", ".join(map(str, path.values)), len(path.values) > 1
    return [
        {"model": model.name, "parameter": name, "values": values, "searched": searched}
        for name, (values, searched) in found.items()
    ]


def _words(span: BaseDistribution) -> str:
    if isinstance(span, CategoricalDistribution):
        return ", ".join(map(str, span.choices))
    assert isinstance(span, IntDistribution | FloatDistribution)
    step = f" in steps of {span.step:g}" if span.step not in (None, 1) else ""
    return f"{span.low:g} to {span.high:g}{step}{', log scale' * span.log}"
