"""Each boosting library's fitted trees, as plain arrays."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from penux_bench import Tree


def xgboost_trees(fitted: Any) -> list[Tree]:
    saved = json.loads(fitted.get_booster().save_raw("json"))
    return [_xgboost_tree(tree) for tree in saved["learner"]["gradient_booster"]["model"]["trees"]]


def _xgboost_tree(tree: dict[str, Any]) -> Tree:
    left, right, column = (
        np.array(tree[key]) for key in ("left_children", "right_children", "split_indices")
    )
    # One list holds both thresholds and leaf values, and a row at the threshold goes right.
    numbers = np.array(tree["split_conditions"], np.float32)
    return Tree(left, right, column, np.nextafter(numbers, -np.inf), numbers.astype(float))


def lightgbm_trees(fitted: Any) -> list[Tree]:
    trees = fitted.booster_.dump_model()["tree_info"]
    return [_lightgbm_tree(tree["tree_structure"]) for tree in trees]


def _lightgbm_tree(root: dict[str, Any]) -> Tree:
    nodes, rows = [root], []
    for node in nodes:
        if "leaf_value" in node:
            rows.append((-1, -1, 0, 0, node["leaf_value"]))
        else:
            rows.append((len(nodes), len(nodes) + 1, node["split_feature"], node["threshold"], 0))
            nodes += [node["left_child"], node["right_child"]]
    return Tree(*map(np.array, zip(*rows, strict=True)))


def catboost_trees(fitted: Any) -> list[Tree]:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "trees.json"
        fitted.booster_.save_model(str(file), format="json")
        return [_catboost_tree(tree) for tree in json.loads(file.read_bytes())["oblivious_trees"]]


def _catboost_tree(tree: dict[str, Any]) -> Tree:
    """All nodes of a level ask the same question, and the root's is listed last."""
    splits, leaves = (tree["splits"] or [])[::-1], tree["leaf_values"]
    asked = [split for depth, split in enumerate(splits) for _ in range(2**depth)]
    left, ends = 2 * np.arange(len(asked)) + 1, [-1] * len(leaves)
    return Tree(
        np.append(left, ends),
        np.append(left + 1, ends),
        np.array([split["float_feature_index"] for split in asked] + ends),
        np.array([split["border"] for split in asked] + ends, np.float32),
        np.append(np.zeros(len(asked)), leaves),
    )
