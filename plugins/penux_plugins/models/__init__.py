"""The built-in models. Each module imports its library only when it fits."""

from dataclasses import replace

from penux_bench import Model, hookimpl
from penux_plugins.models import additive, boosting, foundation, linear, others, points, trees

# Chosen on the suite's cohorts that are not reserved. Models that err alike split one share. The
# rest have none: they cannot be exported or, like `points`, are a coarser copy of another.
BLEND_SHARES = {
    "additive": 2.5,
    "logistic": 0.7,
    "elastic_net": 0.5,
    "mlp": 0.7,
    "random_forest": 1.3,
    "extra_trees": 1.0,
    "catboost": 0.7,
    "lightgbm": 0.3,
    "xgboost": 0.3,
    "naive_bayes": 0.05,
    "linear_svm": 0.05,
    "decision_tree": 0.05,
}


@hookimpl
def register_models() -> list[Model]:
    modules = linear, additive, points, trees, others, boosting, foundation
    models = [model for module in modules for model in module.MODELS]
    return [replace(model, blend_share=BLEND_SHARES.get(model.name, 0)) for model in models]
