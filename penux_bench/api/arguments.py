"""Refuse an argument of the wrong type before any work is done."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any

from penux_bench.errors import InputError

FOLDER = (str, PathLike, type(None)), "a path"
NAMES = (Iterable,), "a column's name, or a list of them"
WANTED: dict[str, tuple[tuple[type, ...], str]] = {
    "out": FOLDER,
    "runs": FOLDER,
    "store": FOLDER,
    "dictionary": FOLDER,
    "pipeline": ((str, type(None)), "a pipeline's name, such as 'auto'"),
    "ids": NAMES,
    "accept_shift": NAMES,
    "contributions": ((Integral, type(None)), "a number of predictors"),
    "mapping": ((str, PathLike, Mapping, type(None)), "a dict, or the path of a TOML file"),
    "title": ((str, type(None)), "text"),
}


def require_types(**given: Any) -> None:
    for name, value in given.items():
        kinds, wanted = WANTED[name]
        if not isinstance(value, kinds):
            raise InputError(f"{name} must be {wanted}, not {value!r:.60}.")
