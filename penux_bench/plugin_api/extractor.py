"""What plugins get to see of a cohort's images. Core itself decodes no image."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class ImageFiles:
    """One row's image."""

    image: Path
    mask: Path | None = None
    pixel_size: float | None = None
    """In millimetres, where the cohort states it."""


@dataclass(frozen=True)
class Weights:
    """A file of pretrained weights. It travels with the work, so workers need no shared disk."""

    digest: str
    content: np.ndarray = field(repr=False)
    """The file's bytes."""


@dataclass(frozen=True)
class Extractor:
    """Derives predictors from one image. It sees no outcome and no other row."""

    name: str
    read: Callable[..., Any]
    """`read(files, **options)` gives the image, or raises ValueError with what is wrong."""
    extract: Callable[[Any, Weights | None], np.ndarray]
    """`extract(image, weights)` gives one number for each column; NaN is a gap."""
    columns: Callable[[], Sequence[str]]
    _: KW_ONLY
    options: Mapping[str, Any] = field(default_factory=dict)
    """Defaults, which an experiment's `extractor_options` can change."""
    needs_mask: bool = False
    identify: Callable[[Path], str] | None = None
    """`identify(path)` hashes an image's decoded pixels, or raises ValueError if it cannot."""
    former_options: Mapping[str, Any] = field(default_factory=dict)
    """For an option that was added later, its value for models that were locked without it."""
    former_hashes: Callable[[Path], Sequence[str]] | None = None
    """The hashes that an earlier `identify` may have stored for this image."""
    weights: Callable[[Path | None], Path] | None = None
    """`weights(folder)` finds its file in the user's folder or, with no folder, downloads it."""
    libraries: tuple[str, ...] = ()
    """The distributions that it needs. Their versions are part of each result's key."""
    extra: str | None = None
    """The extra that installs them."""
    default: bool = False
    """Used when an experiment has images and names no extractor."""
    cost: float = 50.0
    """Rough milliseconds an image."""
    about: str = ""


@dataclass(frozen=True)
class Examples:
    """The rows that a model of images trains on or predicts."""

    images: np.ndarray
    """What its extractor's `read` gave for each row, stacked."""
    X: np.ndarray
    """The table's imputed, scaled and encoded columns, if the model takes them."""
    weights: Weights | None
