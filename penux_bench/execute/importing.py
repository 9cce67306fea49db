"""Imports make many objects and no garbage, so collecting during them is wasted."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    collects, has_frozen = gc.isenabled(), gc.get_freeze_count()
    gc.disable()
    try:
        yield
    finally:
        if not has_frozen:
            # This moves the new objects to the oldest generation without looking at them.
            gc.freeze()
            gc.unfreeze()
        if collects:
            gc.enable()
