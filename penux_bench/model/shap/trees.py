"""Exact Shapley values of a sum of trees, against background rows.

Mix a row with a background row, and a leaf is reached only if no player on its path strays from
it in both. If `a` players stray in the background row alone and `c` in the row alone, they share
1 / binomial(a + c, a) of the leaf's value: the first as a gain, the others as a loss.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from penux_bench.plugin_api.formula import Tree

NODES_AT_ONCE = 4000
ROWS_AT_ONCE = 2000
CELLS_AT_ONCE = 400_000
# A path's players are the bits of one integer.
DEEPEST = 63


class Grove:
    """Some trees, with their nodes numbered level by level so that all are walked at once."""

    def __init__(self, trees: Sequence[Tree], player: np.ndarray) -> None:
        left, right, column, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("left", "right", "column", "threshold", "value")
        )
        sizes = np.array([len(tree.left) for tree in trees])
        level = np.cumsum(sizes) - sizes
        offset = np.repeat(level, sizes)
        path = np.empty((len(trees), 0), int)
        self.trees, self.players = len(trees), player.max() + 1
        self.splits: list[tuple[np.ndarray, ...]] = []
        leaves, paths = [], []
        while len(level):
            forks = left[level] >= 0
            leaves.append(level[~forks])
            paths.append(path[~forks])
            nodes, asked = level[forks], player[column[level[forks]]]
            path = np.column_stack([path[forks], np.full(len(nodes), -1)])
            # A player who is asked again keeps their place on the path.
            place = ((path == asked[:, None]) | (path < 0)).argmax(axis=1)
            path[np.arange(len(nodes)), place] = asked
            self.splits.append((forks, column[nodes], threshold[nodes, None], place[:, None]))
            level = np.concatenate([left[nodes], right[nodes]]) + np.tile(offset[nodes], 2)
            path = np.vstack([path, path])
        self.value = value[np.concatenate(leaves)]
        self.path = np.vstack(
            [np.pad(p, ((0, 0), (0, len(paths) - p.shape[1])), constant_values=-1) for p in paths]
        )
        self.depth = (self.path >= 0).sum(axis=1)

    def strays(self, X: np.ndarray) -> np.ndarray:
        """Leaves by rows: a bit for each player on the leaf's path who sends the row elsewhere."""
        kind = np.min_scalar_type(2 ** int(self.depth.max()) - 1)
        columns, found = np.ascontiguousarray(X.T), []
        level = np.zeros((self.trees, len(X)), kind)
        for forks, column, threshold, place in self.splits:
            found.append(level[~forks])
            bit, above = (1 << place).astype(kind), level[forks]
            not_left = (columns[column] > threshold) * bit
            level = np.vstack([above | not_left, above | (not_left ^ bit)])
        return np.vstack(found)

    def total(self, X: np.ndarray) -> np.ndarray:
        return self.value @ (self.strays(X) == 0)

    def values(self, X: np.ndarray, background: np.ndarray) -> np.ndarray:
        from scipy.sparse import csr_array

        theirs, values = self.strays(background), np.zeros((len(X), self.players))
        for start in range(0, len(X), ROWS_AT_ONCE):
            ours = self.strays(X[start : start + ROWS_AT_ONCE])
            for depth, leaves in self._batches(ours.shape[1], len(background)):
                shares = _shares(ours[leaves], theirs[leaves], depth)
                players, count = self.path[leaves, :depth].ravel(), len(leaves) * depth
                credit = csr_array(
                    (np.repeat(self.value[leaves], depth), players, np.arange(count + 1)),
                    (count, self.players),
                )
                values[start : start + ROWS_AT_ONCE] += (credit.T @ shares.reshape(count, -1)).T
        return values

    def _batches(self, rows: int, others: int) -> Iterator[tuple[int, np.ndarray]]:
        for depth in np.unique(self.depth[self.depth > 0]).tolist():
            leaves = np.flatnonzero(self.depth == depth)
            cells = min(2**depth, rows) * min(2**depth, others) + depth * rows + others
            step = max(1, CELLS_AT_ONCE // cells)
            for start in range(0, len(leaves), step):
                yield depth, leaves[start : start + step]


def groves(trees: Sequence[Tree], player: np.ndarray) -> list[Grove]:
    """`player` gives the player behind each column."""
    batch = np.cumsum([len(tree.left) for tree in trees]) // NODES_AT_ONCE
    edges = [0, *np.flatnonzero(np.diff(batch)) + 1, len(trees)]
    return [Grove(trees[start:end], player) for start, end in pairwise(edges)]


def _shares(ours: np.ndarray, theirs: np.ndarray, depth: int) -> np.ndarray:
    """Leaves by places on the path by rows: each player's share of the leaf's value."""
    from scipy.special import binom

    (leaves, rows), others, patterns = ours.shape, theirs.shape[1], 2**depth
    leaf, every = np.arange(leaves)[:, None], np.arange(min(patterns, max(rows, others)))
    # A short path has fewer patterns than there are rows, so each pattern is worked out once.
    weight = np.full((1, 1), 1 / others)
    if patterns < others:
        counts = np.bincount((theirs + leaf * patterns).ravel(), minlength=leaves * patterns)
        weight, theirs = counts.reshape(leaves, patterns) / others, every[None].astype(ours.dtype)
    asked = every[None].astype(ours.dtype) if patterns < rows else ours
    a, c, sizes = np.bitwise_count(theirs), np.bitwise_count(asked), np.arange(depth + 1)
    stakes = (1 / binom(sizes[:, None] + sizes, sizes)).astype(np.float32).take(a, axis=1)
    stake = stakes[c, np.arange(len(a))[:, None]]
    stake *= (asked[:, :, None] & theirs[:, None, :]) == 0
    # A row for each place's part of the gain, then one for the whole stake.
    takers = np.empty((leaves, depth + 1, theirs.shape[1]), np.float32)
    takers[:, -1] = weight
    np.multiply(_parts(theirs, depth), takers[:, -1:], out=takers[:, :-1])
    sums = takers @ stake.swapaxes(1, 2)
    shares = sums[:, :-1] - _parts(asked, depth) * sums[:, -1:]
    return shares[leaf, :, ours].swapaxes(1, 2) if patterns < rows else shares


def _parts(strays: np.ndarray, depth: int) -> np.ndarray:
    """Leaves by places by patterns: an equal part for each player who strays."""
    bits = strays[:, None] >> np.arange(depth, dtype=strays.dtype)[:, None] & 1
    return (bits > 0) / np.maximum(np.bitwise_count(strays), 1).astype(np.float32)[:, None]
