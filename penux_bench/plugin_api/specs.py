"""The hooks. Each only registers: it returns a list of frozen descriptions."""

import pluggy

from penux_bench.plugin_api.decisions import Blender, Calibrator, ThresholdRule
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.plugin_api.metric import Metric
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.page import PageSection
from penux_bench.plugin_api.steps import Dataset, Imbalance, Imputer, Selector, Splitter

GROUP = "penux_bench"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)

Plugin = (
    Dataset
    | Extractor
    | Splitter
    | Imputer
    | Imbalance
    | Selector
    | Model
    | Calibrator
    | Blender
    | ThresholdRule
    | Metric
    | PageSection
)


@hookspec
def register_datasets() -> None:
    """Return a list of `Dataset`."""


@hookspec
def register_extractors() -> None:
    """Return a list of `Extractor`."""


@hookspec
def register_splitters() -> None:
    """Return a list of `Splitter`."""


@hookspec
def register_imputers() -> None:
    """Return a list of `Imputer`."""


@hookspec
def register_imbalance() -> None:
    """Return a list of `Imbalance`."""


@hookspec
def register_selectors() -> None:
    """Return a list of `Selector`."""


@hookspec
def register_models() -> None:
    """Return a list of `Model`."""


@hookspec
def register_metrics() -> None:
    """Return a list of `Metric`."""


@hookspec
def register_calibrators() -> None:
    """Return a list of `Calibrator`."""


@hookspec
def register_blenders() -> None:
    """Return a list of `Blender`."""


@hookspec
def register_thresholds() -> None:
    """Return a list of `ThresholdRule`."""


@hookspec
def register_sections() -> None:
    """Return a list of `PageSection`."""


HOOKS: dict[type, str] = {
    Dataset: "register_datasets",
    Extractor: "register_extractors",
    Splitter: "register_splitters",
    Imputer: "register_imputers",
    Imbalance: "register_imbalance",
    Selector: "register_selectors",
    Model: "register_models",
    Calibrator: "register_calibrators",
    Blender: "register_blenders",
    ThresholdRule: "register_thresholds",
    Metric: "register_metrics",
    PageSection: "register_sections",
}
