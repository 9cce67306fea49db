"""A single tree, and forests."""

from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution, IntDistribution

from penux_bench import Model, Path, Training, Tree
from penux_plugins.models import formulas

MOST_COLUMNS = 1000
TREES_TO_TUNE = 60
TREES_TO_SCORE = 200


def decision_tree(params: dict[str, Any], seed: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(**{"random_state": seed, **params})


def forest(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.models.forest import Forest

    return Forest(**{"random_state": seed, **params})


def shrinkage_path(
    training: Training, params: dict[str, Any], seed: int, values: tuple[Any, ...], X: np.ndarray
) -> np.ndarray:
    return forest(params, seed).fit(training.X, training.y, training.weights).risks(X, values)


def more_trees(params: dict[str, Any]) -> dict[str, Any]:
    return {**params, "n_estimators": TREES_TO_SCORE}


def larger_leaves(rows: int) -> dict[str, Any]:
    return {"min_samples_leaf": 10} if rows > 2500 else {}


def forest_trees(fitted: Any) -> list[Tree]:
    return fitted.described()


FOREST: dict[str, Any] = {
    "path": Path("shrinkage", (1000, 200, 50, 10, 0), shrinkage_path),
    "other_parameters": ("max_depth", "max_samples", "min_samples_split", "most_per_class"),
    "for_rows": larger_leaves,
    "glimpse": {"n_estimators": 20},
    "refit": more_trees,
    "trees": forest_trees,
    "takes_weights": True,
    "most_columns": MOST_COLUMNS,
    "quick": True,
    "refit_about": f"{TREES_TO_SCORE} trees in place of {TREES_TO_TUNE}",
    "traits": {
        "each tree grown on a subsample drawn without replacement": (),
        "hierarchical shrinkage": ("shrinkage",),
    },
}

MODELS = [
    Model(
        "decision_tree",
        decision_tree,
        space={
            "max_depth": IntDistribution(2, 8, step=2),
            "min_samples_leaf": CategoricalDistribution((5, 15, 40)),
        },
        defaults={"max_depth": 4, "min_samples_leaf": 15},
        scaling="none",
        takes_weights=True,
        most_columns=MOST_COLUMNS,
        other_parameters=(
            "ccp_alpha",
            "criterion",
            "max_features",
            "max_leaf_nodes",
            "min_samples_split",
        ),
        formula=formulas.decision_tree,
        cost=8,
        about="One classification tree",
    ),
    Model(
        "random_forest",
        forest,
        space={
            "max_features": CategoricalDistribution(("sqrt", 0.05)),
            "min_samples_leaf": CategoricalDistribution((1, 4, 10)),
        },
        defaults={
            "max_features": "sqrt",
            "min_samples_leaf": 4,
            "n_estimators": TREES_TO_TUNE,
            "levelwise": True,
        },
        scaling="none",
        formula=formulas.forest,
        cost=25,
        about="Random forest",
        **FOREST,
    ),
    Model(
        "extra_trees",
        forest,
        space={
            "max_features": CategoricalDistribution(("sqrt", 0.35)),
            "min_samples_leaf": CategoricalDistribution((1, 3, 10)),
        },
        defaults={
            "max_features": 0.35,
            "min_samples_leaf": 3,
            "extra": True,
            "n_estimators": TREES_TO_TUNE,
            "levelwise": True,
        },
        scaling="robust",
        formula=formulas.forest,
        cost=28,
        about="Extremely randomised trees",
        **FOREST,
    ),
]
