"""Tell whoever is watching when a plugin's code starts and when it returns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Step = Literal["model", "handler", "imputer", "selector"]
listener: ContextVar[Callable[[Step | None], None]] = ContextVar("listener", default=lambda _: None)
_current: ContextVar[Step | None] = ContextVar("step", default=None)


@contextmanager
def timed(step: Step) -> Iterator[None]:
    """The time limit applies to what runs inside, and starts anew at each `timed` within."""
    token = _current.set(step)
    listener.get()(step)
    try:
        yield
    finally:
        _current.reset(token)
        listener.get()(_current.get())
