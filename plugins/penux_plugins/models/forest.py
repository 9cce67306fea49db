"""A forest of scikit-learn's trees, without the checks that it repeats for each tree."""

from collections.abc import Sequence
from math import ceil
from numbers import Integral
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from penux_bench import Tree
from penux_plugins.models.growing import Grower
from penux_plugins.models.sampling import draw_by_class, draw_many
from penux_plugins.models.splitting import Searcher, Splitter

# A larger table leaves the processor's cache, and scikit-learn is then as quick.
MOST_LEVELWISE_CELLS = 750_000


def _event_weight(y: np.ndarray, weights: np.ndarray | None) -> float | None:
    """Against a non-event's. None if the rows of a class differ."""
    if weights is None:
        return 1.0
    others, events = weights[y == 0], weights[y == 1]
    return None if np.ptp(others) or np.ptp(events) or not others[0] else events[0] / others[0]


class Forest(ClassifierMixin, BaseEstimator):
    """For a 0/1 outcome, squared error picks the same splits as Gini impurity, and costs less.

    `shrinkage` damps each split's effect by 1 + shrinkage / rows in the node (hierarchical
    shrinkage). It acts after the trees are grown, so one forest scores every value.

    `levelwise` grows the trees in a few passes over all their rows, by the same rule. It needs
    weights that depend on the class alone.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: float | str = "sqrt",
        min_samples_leaf: int = 1,
        min_samples_split: int = 2,
        max_depth: int | None = None,
        max_samples: float = 0.5,
        most_per_class: int = 1000,
        shrinkage: float = 0,
        extra: bool = False,
        levelwise: bool = False,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.min_samples_split = min_samples_split
        self.max_depth = max_depth
        self.max_samples = max_samples
        self.most_per_class = most_per_class
        self.shrinkage = shrinkage
        self.extra = extra
        self.levelwise = levelwise
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        X, target = np.asarray(X, np.float32), np.asarray(y, float)
        rng = np.random.default_rng(self.random_state)
        grower = (ExtraTreeRegressor if self.extra else DecisionTreeRegressor)(
            max_features=self.max_features,
            min_samples_leaf=self.min_samples_leaf,
            min_samples_split=self.min_samples_split,
            max_depth=self.max_depth,
            random_state=np.random.RandomState(self.random_state),
        )
        self.classes_, self.trees_ = np.array([0, 1]), []
        if (
            self.levelwise
            and X.size <= MOST_LEVELWISE_CELLS
            and (ratio := _event_weight(y, sample_weight))
        ):
            samples, undone = draw_many(
                y, self.max_samples, self.most_per_class, self.n_estimators, rng
            )
            # A tree on one row checks the settings, and counts the columns to draw.
            tried = grower.fit(X[:1], target[:1], check_input=False).max_features_
            leaf, split = (
                size if isinstance(size, Integral) else ceil(size * samples.shape[1])
                for size in (self.min_samples_leaf, self.min_samples_split)
            )
            splitter = (Splitter if self.extra else Searcher)(X, y, ratio * undone, leaf)
            limits = min(tried, X.shape[1]), max(split, 2 * leaf), self.max_depth or np.inf
            self.trees_ = Grower(splitter, *limits, rng).trees(samples)
            return self
        for index in range(self.n_estimators):
            rows, weights = draw_by_class(
                y, sample_weight, self.max_samples, self.most_per_class, rng
            )
            with config_context(skip_parameter_validation=index > 0):
                grower.fit(X[rows], target[rows], weights, check_input=False)
            self.trees_.append(grower.tree_)
        return self

    def _node_risks(self, shrinkages: Sequence[float]) -> list[np.ndarray]:
        """For each tree, nodes by shrinkages. All trees are walked at once, level by level."""
        counts = [tree.node_count for tree in self.trees_]
        roots = np.cumsum(counts) - counts
        left, right, mean, rows = (
            np.concatenate([getattr(tree, name).ravel() for tree in self.trees_])
            for name in ("children_left", "children_right", "value", "n_node_samples")
        )
        offset = np.repeat(roots, counts)
        risks = np.repeat(mean[:, None], len(shrinkages), axis=1)
        level = roots
        while len(parents := level[left[level] >= 0]):
            level = np.concatenate([left[parents], right[parents]]) + np.tile(offset[parents], 2)
            parents = np.tile(parents, 2)
            damping = 1 + np.asarray(shrinkages) / rows[parents, None]
            risks[level] = risks[parents] + (mean[level] - mean[parents])[:, None] / damping
        return np.split(risks, roots[1:])

    def risks(self, X: np.ndarray, shrinkages: Sequence[float]) -> np.ndarray:
        """One row for each shrinkage."""
        X = np.ascontiguousarray(X, np.float32)
        total = np.zeros((len(X), len(shrinkages)))
        for tree, nodes in zip(self.trees_, self._node_risks(shrinkages), strict=True):
            total += nodes.take(tree.apply(X), axis=0)
        return (total.T / len(self.trees_)).clip(0, 1)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = self.risks(X, [self.shrinkage])[0]
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def described(self) -> list[Tree]:
        values = (risks[:, 0] / len(self.trees_) for risks in self._node_risks([self.shrinkage]))
        return [
            Tree(tree.children_left, tree.children_right, tree.feature, tree.threshold, value)
            for tree, value in zip(self.trees_, values, strict=True)
        ]
