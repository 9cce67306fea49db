"""Objects where a plugin's name would stand. Only such objects make scikit-learn load."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from penux_bench.errors import InputError
from penux_bench.phrases import first_unused
from penux_bench.plugin_api.specs import Plugin
from penux_bench.settings.experiment import PRESETS

# By setting: the method that marks an object as fit for it, and what to say otherwise.
KINDS = {
    "models": ("fit", "a scikit-learn classifier, or a pair of one and its space"),
    "imbalance": ("fit_resample", "an imbalanced-learn sampler"),
    "selectors": ("get_support", "a scikit-learn feature selector"),
    "imputer": ("transform", "a scikit-learn imputer"),
    "splitter": ("split", "a scikit-learn splitter; for a number of folds, use folds"),
}
SEVERAL = ("models", "imbalance", "selectors", "imputer")


def _name(thing: Any, taken: set[str]) -> str:
    """Its class in snake case. A bare acronym could be a built-in's name, as `smote` is."""
    from penux_bench.api.objects.estimators import final_step

    kind = type(final_step(thing)).__name__.strip("_")
    base = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", "_", kind).lower()
    return first_unused(re.sub(r"[^a-z0-9_]", "", base) or "own", taken, "_{}")


def _entries(key: str, value: Any) -> list[tuple[Any, ...]]:
    """Each is an object, perhaps after its name and before its space."""
    if key == "splitter" and isinstance(value, Iterable) and not isinstance(value, Mapping):
        from sklearn.model_selection import check_cv

        return [(check_cv(value),)]
    if key not in SEVERAL:
        return [(value,)]
    if isinstance(value, Mapping):
        return [(name, *(v if isinstance(v, tuple) else [v])) for name, v in value.items()]
    is_pair = isinstance(value, tuple) and bool(value) and isinstance(value[-1], Mapping)
    items = value if isinstance(value, list | tuple) and not is_pair else [value]
    return [item if isinstance(item, tuple) and item else (item,) for item in items]


def _plugin(key: str, entry: tuple[Any, ...], settings: Mapping[str, Any], taken: set[str]) -> Any:
    if len(entry) == 1 and isinstance(entry[0], str | Plugin):
        return entry[0]
    name = entry[0] if isinstance(entry[0], str) else None
    thing, *rest = entry[name is not None :]
    method, wanted = KINDS[key]
    if isinstance(thing, type):
        raise InputError(f"{key}: {thing.__name__} is a class. Give an object: {thing.__name__}().")
    has_space = key == "models" and len(rest) == 1 and isinstance(rest[0], Mapping)
    if isinstance(thing, str) or not hasattr(thing, method) or (rest and not has_space):
        given = ", ".join(type(part).__name__ for part in entry)
        raise InputError(f"{key} cannot take ({given}). Give a name, a plugin, or {wanted}.")
    from penux_bench.api.objects import estimators, steps

    estimators.refuse_if_frozen(key, thing)
    taken.add(name := name or _name(thing, taken))
    if key == "models":
        return estimators.as_model(name, thing, rest[0] if rest else {})
    if key == "splitter":
        return steps.as_splitter(name, thing, settings)
    ways = {
        "imbalance": steps.as_imbalance,
        "selectors": steps.as_selector,
        "imputer": steps.as_imputer,
    }
    return ways[key](name, thing)


def with_plugins(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings with a plugin's description for each such object."""
    settings = dict(settings)
    for key in KINDS:
        if (value := settings.get(key)) is None or isinstance(value, str):
            continue
        entries, taken = _entries(key, value), _registered_names()
        found = [_plugin(key, entry, settings, taken) for entry in entries]
        settings[key] = found if key in SEVERAL else found[0]
        searches = any(isinstance(entry[-1], Mapping) and entry[-1] for entry in entries)
        if searches and settings.get("preset") == "quick":
            # As with `spaces`: one trial would leave it unsearched.
            settings.setdefault("trials", PRESETS["standard"].trials)
    if isinstance(spaces := settings.get("spaces"), Mapping):
        settings["spaces"] = {model: _plain_space(model, space) for model, space in spaces.items()}
    return settings


def _registered_names() -> set[str]:
    from penux_bench.plugin_api.registry import discover

    return {name for _, name in discover().entries}


def _plain_space(model: str, space: Any) -> Any:
    """Distributions and arrays, as an experiment file would write them."""

    def plain(key: str, given: Any) -> Any:
        if isinstance(given, list | tuple | Mapping | str | int | float | None):
            return given
        if getattr(given, "shape", None) == ():
            return given.item()
        from penux_bench.api.objects.estimators import distribution

        span: Any = distribution(f"spaces.{model}.{key}", given)
        if hasattr(span, "choices"):
            return list(span.choices)
        return {"low": span.low, "high": span.high, "log": span.log, "step": span.step}

    return {k: plain(k, v) for k, v in space.items()} if isinstance(space, Mapping) else space


def as_plugins(given: Any) -> list[object]:
    """For `plugins=`: one description or several, or the objects that `run` was given."""
    several = (
        isinstance(given, Iterable) and not hasattr(given, "fit") and not isinstance(given, str)
    )
    found: list[object] = []
    taken: set[str] = set()
    for entry in _entries(
        "models", given if isinstance(given, Mapping) else list(given) if several else [given]
    ):
        thing = entry[isinstance(entry[0], str) and len(entry) > 1]
        suited = [
            key
            for key, (method, _) in KINDS.items()
            if hasattr(thing, method) and key != "splitter"
        ]
        if isinstance(thing, Plugin | str) or not suited:
            found.append(thing)
            continue
        is_classifier = hasattr(thing, "predict")
        key = "models" if is_classifier else next((k for k in suited if k != "models"), "models")
        taken = taken or _registered_names()
        found.append(_plugin(key, entry, {}, taken))
    return found
