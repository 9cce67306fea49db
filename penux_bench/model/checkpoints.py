"""Files of pretrained weights: read them, and lend them to the models that declare one."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from penux_bench.errors import InputError
from penux_bench.plugin_api.extractor import Weights
from penux_bench.plugin_api.model import Model

_lent: dict[str, Weights] = {}


def load_checkpoint(path: Path) -> Weights:
    try:
        content = np.memmap(path, np.uint8, "r")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the weights in {path}: {error}") from None
    return Weights(hashlib.sha256(content.data).hexdigest(), content)


def stored_checkpoint(file: Path, digest: str) -> Weights:
    """A locked run's own copy."""
    if file.is_file() and (found := load_checkpoint(file)).digest == digest:
        return found
    raise InputError(f"{file} is missing or damaged. Repeat the run's command to write it.")


class _Lent(Weights):
    """Pickled as its digest alone, or each of a range's refits would store a copy."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _borrowed, (self.digest,)


def _borrowed(digest: str) -> Weights:
    return _lent[digest]


def lend(weights: Weights) -> Weights:
    """From now on, this process can unpickle the models that hold these weights."""
    _lent[weights.digest] = _Lent(weights.digest, weights.content)
    return _lent[weights.digest]


def with_weights(model: Model, weights: Weights) -> Model:
    """The model as one that needs no checkpoint."""
    build = model.build
    return replace(
        model, build=lambda params, seed: build(params, seed, lend(weights)), checkpoint=None
    )
