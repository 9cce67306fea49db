"""Descriptions of the plugins that come before a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from penux_bench.plugin_api.filling import Filling

if TYPE_CHECKING:
    import pandas as pd

Resample = Callable[[np.ndarray, np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Dataset:
    """A named cohort. `load(**options)` gets the experiment's `dataset_options`."""

    name: str
    load: Callable[..., pd.DataFrame]
    _: KW_ONLY
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Defaults for the experiment, such as `outcome` and `positive`."""
    about: str = ""
    credit: str = ""
    simulated: bool = False
    title: str = ""
    """A few words by which a site lists it."""
    outcome_name: str = ""
    """In plain words, as in "Death within 30 days"."""
    outcome_definition: str = ""
    """How the yes/no outcome was made, where follow-up varies."""
    dictionary: Path | None = None
    """A file of labels, units and level names, as `--dictionary` takes. The user's own wins."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The source's columns that `load` leaves out, each with the reason."""
    suite: str | None = None
    """The suite that it belongs to."""
    reserved: bool = False
    """It is never used to choose a default, so results on it are results on unseen data."""
    development_rows: int | None = None
    """For a large cohort: the size of a small draw, whose model the other patients can test."""
    libraries: tuple[str, ...] = ()
    """The distributions that `load` needs."""
    extra: str | None = None
    """The extra that installs them."""


@dataclass(frozen=True)
class SplitRequest:
    """What a splitter may see. It gets no predictor."""

    y: np.ndarray
    patient: np.ndarray
    column: pd.Series | None
    """The column named by the setting that the splitter `needs`."""
    folds: int
    test_fraction: float
    seed: int


Folds = Sequence[tuple[np.ndarray, np.ndarray]]
"""For each fold, the positions of its training rows and of its test rows."""


@dataclass(frozen=True)
class Splitter:
    """`split(request)` gives `Folds`, or each row's test fold from 0, with -1 to only train on it.

    A fold that is given by number trains on all the other rows.
    """

    name: str
    split: Callable[[SplitRequest], np.ndarray | Folds]
    _: KW_ONLY
    needs: str | None = None
    """The setting that names its column: `site`, `time` or `folds_from`."""
    repeatable: bool = False
    about: str = ""


@dataclass(frozen=True)
class Imputer:
    """`build(seed)` gives a scikit-learn transformer that fills the gaps in numeric columns."""

    name: str
    build: Callable[[int], Any]
    _: KW_ONLY
    indicators: bool = False
    """Add a 0/1 column for each column that has gaps in the training rows."""
    complete_cases: bool = False
    """Leave rows with a gap out of the cohort or, beside other imputers, out of training."""
    filling: Callable[[Any], Filling] | None = None
    """`filling(fitted)`, for an imputer that can be exported."""
    about: str = ""


@dataclass(frozen=True)
class Imbalance:
    """A way to treat a rare outcome: by resampling the training rows, by weights, or neither."""

    name: str
    _: KW_ONLY
    resample: Resample | None = None
    """`resample(X, y, categorical, seed) -> (X, y)`; `categorical` marks columns of codes."""
    former_resamples: tuple[Resample, ...] = ()
    """Its earlier versions, oldest first. A locked model is refitted with the one that it had."""
    weigh: Callable[[np.ndarray], np.ndarray] | None = None
    """`weigh(y)` gives each row's weight."""
    rows: Callable[[np.ndarray, int], np.ndarray] | None = None
    """For models of images, in place of `resample`: `rows(y, seed)` gives the rows to train on.
    A row that comes again is distorted."""
    about: str = ""

    @property
    def is_plain(self) -> bool:
        """It leaves the training rows as they are."""
        return self.resample is None and self.weigh is None and self.rows is None


@dataclass(frozen=True)
class Selection:
    """The columns that a selector keeps, and any curves that show why."""

    keep: np.ndarray
    """One flag for each column of the X that the selector was given."""
    tables: Mapping[str, Mapping[str, Sequence[Any] | np.ndarray]] = field(default_factory=dict)
    """Named tables of JSON values. Core turns a `column` of indices into X into names."""


@dataclass(frozen=True)
class Selector:
    """`select(X, y, patient, seed, **options)` sees imputed, scaled, encoded training rows."""

    name: str
    select: Callable[..., Selection]
    _: KW_ONLY
    options: Mapping[str, Any] = field(default_factory=dict)
    """Defaults, which an experiment's `selector_options` can change."""
    cost: float = 30.0
    """Rough milliseconds on 1,000 rows by 50 columns. It orders tasks and estimates time."""
    about: str = ""
