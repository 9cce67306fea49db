"""A cache that stays within a number of bytes."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    def __init__(self, megabytes: int, size_of: Callable[[T], int]) -> None:
        self._room = megabytes * 2**20
        self._size_of = size_of
        self._items: dict[Hashable, T] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key in self._items:
            item = self._items.pop(key)
        else:
            item = make()
            self._room -= self._size_of(item)
            while self._room < 0 and self._items:
                self._room += self._size_of(self._items.pop(next(iter(self._items))))
        self._items[key] = item
        return item
