"""The best split of many nodes at once, by Gini impurity, among each node's drawn columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Nodes:
    """Nodes that hold both classes. `rows` lists each one's non-events, then its events."""

    rows: np.ndarray
    sizes: np.ndarray
    events: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From one value for each node to one for each of its rows."""
        return np.repeat(values, self.sizes, axis=-1)


class Splitter:
    """Tries one random threshold for each column, as extremely randomised trees do."""

    def __init__(self, X: np.ndarray, y: np.ndarray, event_weight: float, leaf: int) -> None:
        self.columns, self.y = np.ascontiguousarray(X.T), y
        self.surplus, self.leaf = np.float32(event_weight - 1), leaf

    def __call__(
        self, nodes: Nodes, drawn: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each of `drawn`'s columns is a node's. For each of its cells: the gain, which is 0 if
        there is no split, the threshold, and whether the node's rows vary."""
        values = self._cells(self.columns, nodes, drawn)
        low, high = (f.reduceat(values, nodes.starts, axis=1) for f in (np.minimum, np.maximum))
        cuts = low + rng.random(low.shape, np.float32) * (high - low)
        classes = np.column_stack([nodes.starts, nodes.starts + nodes.sizes - nodes.events]).ravel()
        goes_left = (values <= nodes.spread(cuts)).view(np.uint8)
        counts = np.add.reduceat(goes_left, classes, axis=1, dtype=np.int32).astype(np.float32)
        left, events = counts[:, ::2] + counts[:, 1::2], counts[:, 1::2]
        return self._gains(left, events, nodes.sizes, nodes.events), cuts, high > low

    def _cells(self, table: np.ndarray, nodes: Nodes, drawn: np.ndarray) -> np.ndarray:
        places = nodes.spread(drawn * table.shape[1])
        places += nodes.rows
        return table.take(places, mode="clip")

    def _gains(
        self, left: np.ndarray, left_events: np.ndarray, sizes: np.ndarray, events: np.ndarray
    ) -> np.ndarray:
        """In proportion to the fall in impurity within a node, and above 0 for any split."""
        sizes, events = sizes.astype(np.float32), events.astype(np.float32)
        allowed = (left >= self.leaf) & (sizes - left >= self.leaf)
        whole = sizes + self.surplus * events
        mass = left + self.surplus * left_events if self.surplus else left
        gains = np.square(left_events - mass * (events / whole))
        gains += 1e-12
        gains *= allowed / np.maximum(mass * (whole - mass), np.float32(1e-12))
        return gains


class Searcher(Splitter):
    """Tries every threshold. One sort of whole numbers orders every node's rows."""

    def __init__(self, X: np.ndarray, y: np.ndarray, event_weight: float, leaf: int) -> None:
        super().__init__(X, y, event_weight, leaf)
        order = self.columns.argsort(axis=1)
        self.ordered = np.take_along_axis(self.columns, order, axis=1)
        ranks = np.zeros(order.shape, np.int32)
        ranks[:, 1:] = (self.ordered[:, 1:] > self.ordered[:, :-1]) * np.arange(1, len(y))
        self.codes = np.empty_like(ranks)
        """Twice a value's first place in its ordered column, plus the outcome."""
        np.put_along_axis(self.codes, order, 2 * np.maximum.accumulate(ranks, axis=1), axis=1)
        self.codes += y.astype(np.int32)

    def __call__(
        self, nodes: Nodes, drawn: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count, span, starts = len(nodes.sizes), 2 * len(self.y), nodes.starts
        kind = np.int32 if count * span < 2**31 else np.int64
        floors, places = np.arange(count, dtype=kind) * span, np.arange(len(nodes.rows))
        keys = self._cells(self.codes, nodes, drawn) + nodes.spread(floors)
        keys.sort(axis=1)
        events = keys & 1
        events[:, starts[1:]] -= nodes.events[:-1].astype(kind)
        gains = self._gains(
            (places + 1 - nodes.spread(starts)).astype(np.float32),
            events.cumsum(axis=1, dtype=kind).astype(np.float32),
            nodes.spread(nodes.sizes),
            nodes.spread(nodes.events),
        )
        gains[:, :-1] *= (keys[:, :-1] ^ keys[:, 1:]) > 1
        best = np.maximum.reduceat(gains, starts, axis=1)
        # Only each node's winning column needs its threshold.
        winner = best.argmax(axis=0)
        hits = np.flatnonzero(gains[nodes.spread(winner), places] == nodes.spread(best.max(axis=0)))
        last, column = hits[hits.searchsorted(starts)], drawn[winner, np.arange(count)]
        low, high = (self.ordered[column, (keys[winner, last + i] - floors) // 2] for i in (0, 1))
        varies = (keys[:, starts] ^ keys[:, starts + nodes.sizes - 1]) > 1
        return best, np.broadcast_to((low.astype(float) + high) / 2, best.shape), varies
