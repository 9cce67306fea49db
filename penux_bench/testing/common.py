"""The cohort and the checks that every kind of plugin shares."""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from cloudpickle import dumps

from penux_bench.errors import describe

T = TypeVar("T")


class BrokenContract(AssertionError):
    """A plugin does not do what its description promises."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise BrokenContract(otherwise)


def easy_cohort(rows: int = 240, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The first two columns predict the event well, and the last is a 0/1 flag."""
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 4 == 0).astype(int)
    X = rng.normal(size=(rows, 6))
    X[:, :2] += 1.5 * y[:, None]
    X[:, -1] = X[:, -1] > 0
    return X.astype(np.float32), y


def round_trip(thing: T, what: str) -> T:
    try:
        return pickle.loads(dumps(thing))
    except Exception as error:
        raise BrokenContract(f"{what} cannot be pickled: {describe(error)}") from error


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, tuple):
        return all(_same(*pair) for pair in zip(a, b, strict=True))
    return np.array_equal(a, b, equal_nan=True)


def repeatable(call: Callable[..., T], *arrays: np.ndarray) -> T:
    """Call twice: the results must match, and the arrays must come back as they went."""
    results = []
    for _ in range(2):
        copies = tuple(array.copy() for array in arrays)
        results.append(call(*copies))
        require(_same(copies, arrays), "it changed its input")
    require(_same(*results), "it is not deterministic: draw all randomness from the seed")
    return results[0]
