"""The built-in models. Each module imports its library only when it fits."""

from penux_bench import Model, hookimpl
from penux_plugins.models import boosting, foundation, linear, others, points, trees


@hookimpl
def register_models() -> list[Model]:
    modules = linear, points, trees, others, boosting, foundation
    return [model for module in modules for model in module.MODELS]
