"""A sum of trees as two flat arrays. Nodes are in preorder, so no tree can hold a loop."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from penux_bench.model.plain.checked import Checked, require
from penux_bench.plugin_api.formula import Tree

LEAF = -1
DEEPEST = 300
WIDEST = np.iinfo(np.int16).max
# For many rows and small trees, a pass over all rows for each split beats walking each row down.
SWEPT_ROWS, SWEPT_NODES = 4000, 500
# Deeper than this, walkers that have arrived are worth dropping.
SHALLOW = 6
WALKED_CELLS = 30_000


def _levels(roots: np.ndarray, left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    """The splits at each depth."""
    levels, nodes, seen = [], roots, 0
    while len(splits := nodes[left[nodes] >= 0]):
        levels.append(splits)
        nodes, seen = np.concatenate([left[splits], right[splits]]), seen + len(splits)
        require(len(levels) <= DEEPEST and seen <= len(left), "a tree is too deep")
    return levels


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """To 32 bits. A design's values have no more, so each still goes the same way."""
    nearest = thresholds.clip(-3e38, 3e38).astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)


class Trees(Checked):
    columns: str
    numbers: str
    """Both in base64: each node's column, or `LEAF`, and its threshold or its leaf's value."""

    @classmethod
    def of(cls, trees: Sequence[Tree], places: np.ndarray) -> Self:
        """`places` renumbers the columns."""
        left, right, column, threshold, value = (
            np.concatenate([getattr(tree, part) for tree in trees])
            for part in ("left", "right", "column", "threshold", "value")
        )
        counts = [len(tree.left) for tree in trees]
        roots, is_split = np.cumsum(counts) - counts, left >= 0
        left, right = (
            np.where(is_split, to + np.repeat(roots, counts), -1) for to in (left, right)
        )
        levels, size, place = (
            _levels(roots, left, right),
            np.ones_like(left),
            np.full_like(left, -1),
        )
        for splits in reversed(levels):
            size[splits] += size[left[splits]] + size[right[splits]]
        place[roots] = np.cumsum(size[roots]) - size[roots]
        for splits in levels:
            place[left[splits]] = place[splits] + 1
            place[right[splits]] = place[splits] + 1 + size[left[splits]]
        order = np.argsort(place)[np.count_nonzero(place < 0) :]
        require(places.max(initial=0) <= WIDEST, "its trees read too many columns")
        columns = np.full(len(left), LEAF, "<i2")
        columns[is_split] = places[column[is_split]]
        numbers = np.where(is_split, _rounded_down(threshold), value).astype("<f4")
        texts = [b64encode(each[order].tobytes()).decode() for each in (columns, numbers)]
        return cls(columns=texts[0], numbers=texts[1])

    @cached_property
    def column(self) -> np.ndarray:
        return np.frombuffer(b64decode(self.columns, validate=True), "<i2").astype(np.intp)

    @cached_property
    def number(self) -> np.ndarray:
        return np.frombuffer(b64decode(self.numbers, validate=True), "<f4")

    @cached_property
    def _shape(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each tree starts and the last one ends, and each node's children."""
        is_split = self.column != LEAF
        # A whole branch has one leaf more than it has splits, so it lowers this count by one.
        height = np.append(0, np.cumsum(np.where(is_split, 1, -1)))
        starts = np.flatnonzero(np.diff(np.minimum.accumulate(height), prepend=1))
        require(len(is_split) and starts[-1] == len(is_split), "a tree is cut short")
        order, right = np.argsort(height, kind="stable"), np.zeros_like(height)
        right[order[:-1]] = order[1:]
        left = np.where(is_split, np.arange(len(is_split)) + 1, -1)
        return starts, left, np.where(is_split, right[:-1], -1)

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        starts, left, right = self._shape
        return _levels(starts[:-1], left, right)

    def check(self, width: int) -> None:
        require(len(self.column) == len(self.number), "its trees' arrays differ in length")
        require(np.isfinite(self.number).all(), "a tree holds NaN or infinity")
        inside = (self.column >= LEAF) & (self.column < width)
        require(inside.all(), "a tree reads a column that is not there")
        _ = self._levels

    def listed(self) -> list[Tree]:
        starts, left, right = self._shape
        first = np.repeat(starts[:-1], np.diff(starts))
        left, right = (np.where(to < 0, -1, to - first) for to in (left, right))
        parts = left, right, self.column, self.number, self.number.astype(float)
        return [Tree(*(part[a:b] for part in parts)) for a, b in pairwise(starts.tolist())]

    def total(self, design: np.ndarray) -> np.ndarray:
        if len(design) >= SWEPT_ROWS and np.diff(self._shape[0]).mean() <= SWEPT_NODES:
            return self._swept(design)
        total = np.empty(len(design))
        for first in range(0, len(design), SWEPT_ROWS):
            rows = slice(first, first + SWEPT_ROWS)
            total[rows] = self.number.take(self.leaves(design[rows])).cumsum(1, float)[:, -1]
        return total

    def leaves(self, design: np.ndarray) -> np.ndarray:
        """Rows by trees: the node at which each row ends."""
        trees = len(self._shape[0]) - 1
        found, size = np.empty((len(design), trees), np.intp), WALKED_CELLS // trees + 1
        for first in range(0, len(design), size):
            self._walk(design[first : first + size], found[first : first + size].reshape(-1))
        return found

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each node's column, threshold and jump to the right. A leaf leads back to itself."""
        is_split, nodes = self.column != LEAF, np.arange(len(self.column))
        threshold = np.where(is_split, self.number, -np.inf).astype(np.float32)
        return self.column.clip(0), threshold, np.where(is_split, self._shape[2] - nodes - 1, -1)

    def _walk(self, design: np.ndarray, ends: np.ndarray) -> None:
        (column, threshold, jump), cells = self._steps, design.ravel()
        roots = self._shape[0][:-1]
        nodes, walking = np.tile(roots, len(design)), np.arange(len(ends))
        rows = np.repeat(np.arange(len(design)) * design.shape[1], len(roots))
        for depth in range(len(self._levels)):
            if depth >= SHALLOW and depth % 2 == 0:
                ends[walking] = nodes
                going = np.flatnonzero(self.column.take(nodes) != LEAF)
                nodes, walking, rows = nodes.take(going), walking.take(going), rows.take(going)
            beyond = cells.take(rows + column.take(nodes)) > threshold.take(nodes)
            nodes += beyond * jump.take(nodes) + 1
        ends[walking] = nodes

    def lean(self, some: np.ndarray, everyone: np.ndarray) -> np.ndarray:
        """By column, how much more it adds for `some` rows than for `everyone`, roughly: each
        split is credited with the change in everyone's mean along a row's path."""
        _, left, right = self._shape
        few, many = (
            np.bincount(self.leaves(rows).ravel(), minlength=len(left)) / len(rows)
            for rows in (some, everyone)
        )
        weight, mean = many + 1e-9, self.number.astype(float)
        credit = np.zeros(len(left))
        for splits in reversed(self._levels):
            sides = np.array([left[splits], right[splits]])
            weight[splits], few[splits] = weight[sides].sum(axis=0), few[sides].sum(axis=0)
            mean[splits] = (weight[sides] * mean[sides]).sum(axis=0) / weight[splits]
            credit[splits] = (few[sides] * (mean[sides] - mean[splits])).sum(axis=0)
        return np.bincount(self.column.clip(0), credit, minlength=some.shape[1])

    def _swept(self, design: np.ndarray) -> np.ndarray:
        """From the leaves up, each branch gives every row the number of the leaf it would reach."""
        values, total = np.ascontiguousarray(design.T), np.zeros(len(design))
        for start, end in pairwise(self._shape[0].tolist()):
            column, number = self.column[start:end], self.number[start:end]
            leaves = number[column == LEAF][::-1].astype(float)
            codes = iter(np.arange(len(leaves), dtype=np.min_scalar_type(len(leaves))))
            branches = []
            for at, threshold in zip(column[::-1].tolist(), number[::-1], strict=True):
                if at == LEAF:
                    branches.append(next(codes))
                    continue
                left, right = branches.pop(), branches.pop()
                reached = (values[at] <= threshold).view(np.uint8) * (left - right)
                reached += right
                branches.append(reached)
            total += leaves.take(branches[0])
        return total
