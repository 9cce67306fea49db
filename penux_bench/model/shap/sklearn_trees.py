"""scikit-learn's own trees, forests and boosters need no description from their plugin."""

from typing import Any

import numpy as np

from penux_bench.plugin_api.formula import Tree


def sklearn_trees(estimator: Any) -> list[Tree]:
    """Empty for any other model. The caller checks that the trees add up to the output."""
    if hasattr(estimator, "n_trees_per_iteration_") and hasattr(estimator, "_predictors"):
        return [_histogram_tree(trees[0].nodes) for trees in estimator._predictors]
    members = np.ravel(np.array(getattr(estimator, "estimators_", None), object))
    grown = [each.tree_ for each in (estimator, *members) if hasattr(each, "tree_")]
    weight = getattr(estimator, "learning_rate", 1 / max(len(grown), 1))
    return [
        Tree(t.children_left, t.children_right, t.feature, t.threshold, weight * t.value[:, 0, -1])
        for t in grown
        if hasattr(t, "children_left")
    ]


def _histogram_tree(nodes: np.ndarray) -> Tree:
    left, right = (np.where(nodes["is_leaf"], -1, nodes[s].astype(int)) for s in ("left", "right"))
    return Tree(left, right, nodes["feature_idx"], nodes["num_threshold"], nodes["value"])
