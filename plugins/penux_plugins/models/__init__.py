"""The built-in models. Each module imports its library only when it fits."""

from penux_bench import Model, hookimpl
from penux_plugins.models import boosting, foundation, linear, others, trees


@hookimpl
def register_models() -> list[Model]:
    return [*linear.MODELS, *trees.MODELS, *others.MODELS, *boosting.MODELS, *foundation.MODELS]
