"""Grow a forest's trees together, a level at a time, into scikit-learn's own structure."""

from dataclasses import dataclass

import numpy as np
from sklearn.tree._tree import NODE_DTYPE, Tree

from penux_plugins.models.splitting import Nodes, Splitter

CELLS_AT_ONCE = 400_000
SHUFFLES = 16
# A node draws again if none of its columns varies, as is common with rare flags.
MOST_DRAWS = 4


@dataclass(frozen=True)
class Grower:
    splitter: Splitter
    max_features: int
    min_samples_split: int
    max_depth: float
    rng: np.random.Generator

    def trees(self, samples: np.ndarray) -> list[Tree]:
        """A tree for each row of `samples`, which lists non-events and then events."""
        batches = min(len(samples), -(-samples.size * self.max_features // CELLS_AT_ONCE))
        return [tree for part in np.array_split(samples, batches) for tree in self._grown(part)]

    def _drawn(self, count: int) -> np.ndarray:
        """Distinct columns for each node: a stretch of one of a few fresh shuffles."""
        width = len(self.splitter.columns)
        shuffles = np.tile(self.rng.random((SHUFFLES, width)).argsort(axis=1), 2)
        shuffle, start = np.divmod(self.rng.integers(SHUFFLES * width, size=count), width)
        return shuffles[shuffle, start + np.arange(self.max_features)[:, None]]

    def _grown(self, samples: np.ndarray) -> list[Tree]:
        y, rows, count = self.splitter.y, samples.ravel(), len(samples)
        room = 2 * count * max(1, samples.shape[1] // self.splitter.leaf)
        tree, sizes, events, depth, draws, column = np.zeros((6, room), int)
        left, cut, live = np.full(room, -1), np.zeros(room), np.arange(count)
        tree[live], sizes[live], events[live] = live, samples.shape[1], y[samples].sum(axis=1)
        while True:
            size, hits = sizes[live], events[live]
            is_open = (hits > 0) & (hits < size) & (size >= self.min_samples_split)
            is_open &= (depth[live] < self.max_depth) & (draws[live] < MOST_DRAWS)
            if not len(live := live[is_open]):
                break
            nodes = Nodes(rows[np.repeat(is_open, size)], size[is_open], hits[is_open])
            drawn, each = self._drawn(len(live)), np.arange(len(live))
            gains, cuts, varies = self.splitter(nodes, drawn, self.rng)
            best = gains.argmax(axis=0), each
            forks = gains[best] > 0
            column[live], cut[live] = drawn[best], np.where(forks, cuts[best], np.inf)
            draws[live] += np.where(varies.any(axis=0), MOST_DRAWS, 1)

            # A node that did not fork keeps all its rows, on the left.
            values = self.splitter.columns[nodes.spread(column[live]), nodes.rows]
            side = nodes.spread(2 * each) + (values > nodes.spread(cut[live]))
            group = (2 * side + y[nodes.rows]).astype(np.min_scalar_type(4 * len(live)))
            rows = nodes.rows[group.argsort(kind="stable")]
            classes = np.bincount(group, minlength=4 * len(live)).reshape(-1, 2)
            parents, filled = live[forks], classes.any(axis=1)
            left[parents] = count + 2 * np.arange(len(parents))
            count += 2 * len(parents)
            for child in (left[parents], left[parents] + 1):
                tree[child], depth[child] = tree[parents], depth[parents] + 1
            live = np.column_stack([np.where(forks, left[live], live), left[live] + 1]).ravel()
            live, classes = live[filled], classes[filled]
            sizes[live], events[live] = classes.sum(axis=1), classes[:, 1]
        return self._packed(*(a[:count] for a in (tree, left, column, cut, sizes, events, depth)))

    def _packed(self, tree: np.ndarray, *facts: np.ndarray) -> list[Tree]:
        order, counts = tree.argsort(kind="stable"), np.bincount(tree)
        left, column, cut, sizes, events, depth = (fact[order] for fact in facts)
        starts, place, forks = np.cumsum(counts) - counts, np.empty_like(order), left >= 0
        place[order] = np.arange(len(order)) - np.repeat(starts, counts)
        nodes, surplus = np.zeros(len(order), NODE_DTYPE), float(self.splitter.surplus)
        nodes["left_child"] = np.where(forks, place[left], -1)
        nodes["right_child"] = np.where(forks, place[left] + 1, -1)
        nodes["feature"], nodes["threshold"] = np.where(forks, column, -2), np.where(forks, cut, -2)
        nodes["n_node_samples"], nodes["weighted_n_node_samples"] = sizes, sizes + surplus * events
        risks = ((1 + surplus) * events / nodes["weighted_n_node_samples"])[:, None, None]
        trees, deepest = [], depth.max()
        for start, count in zip(starts.tolist(), counts.tolist(), strict=True):
            own = {"nodes": nodes[start : start + count], "values": risks[start : start + count]}
            trees.append(Tree(len(self.splitter.columns), np.ones(1, np.intp), 1))
            trees[-1].__setstate__({"max_depth": deepest, "node_count": count, **own})
        return trees
