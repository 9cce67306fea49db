"""The built-in models. Each module imports its library only when it fits."""

from dataclasses import replace

from penux_bench import Model, hookimpl
from penux_plugins.models import boosting, foundation, linear, others, points, trees
from penux_plugins.models.formulas import FORMULAS


@hookimpl
def register_models() -> list[Model]:
    modules = linear, points, trees, others, boosting, foundation
    models = [model for module in modules for model in module.MODELS]
    return [replace(model, formula=model.formula or FORMULAS.get(model.name)) for model in models]
