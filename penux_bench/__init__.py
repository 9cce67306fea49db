"""Compare clinical prediction models by nested cross-validation.

The names below are the public interface. They load on first use, so that `--help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from penux_bench.api.experiments import check as check
    from penux_bench.api.experiments import run as run
    from penux_bench.api.exports import export as export
    from penux_bench.api.new_patients import load as load
    from penux_bench.api.new_patients import predict as predict
    from penux_bench.api.pages import publish as publish
    from penux_bench.api.pages import report as report
    from penux_bench.api.suites.command import suite as suite
    from penux_bench.api.validating import validate as validate
    from penux_bench.errors import InputError as InputError
    from penux_bench.plan.dealing import deal as deal
    from penux_bench.plugin_api.decisions import Blender as Blender
    from penux_bench.plugin_api.decisions import Calibrator as Calibrator
    from penux_bench.plugin_api.decisions import ThresholdRule as ThresholdRule
    from penux_bench.plugin_api.extractor import Examples as Examples
    from penux_bench.plugin_api.extractor import Extractor as Extractor
    from penux_bench.plugin_api.extractor import ImageFiles as ImageFiles
    from penux_bench.plugin_api.extractor import Weights as Weights
    from penux_bench.plugin_api.filling import Filling as Filling
    from penux_bench.plugin_api.formula import Curve as Curve
    from penux_bench.plugin_api.formula import Formula as Formula
    from penux_bench.plugin_api.formula import Layer as Layer
    from penux_bench.plugin_api.formula import Tree as Tree
    from penux_bench.plugin_api.metric import Metric as Metric
    from penux_bench.plugin_api.model import Gains as Gains
    from penux_bench.plugin_api.model import Model as Model
    from penux_bench.plugin_api.model import Path as Path
    from penux_bench.plugin_api.model import Shap as Shap
    from penux_bench.plugin_api.model import Training as Training
    from penux_bench.plugin_api.page import PageSection as PageSection
    from penux_bench.plugin_api.specs import hookimpl as hookimpl
    from penux_bench.plugin_api.steps import Dataset as Dataset
    from penux_bench.plugin_api.steps import Imbalance as Imbalance
    from penux_bench.plugin_api.steps import Imputer as Imputer
    from penux_bench.plugin_api.steps import Selection as Selection
    from penux_bench.plugin_api.steps import Selector as Selector
    from penux_bench.plugin_api.steps import SplitRequest as SplitRequest
    from penux_bench.plugin_api.steps import Splitter as Splitter
    from penux_bench.results.run import Run as Run
    from penux_bench.results.scoring import score as score
    from penux_bench.settings.experiment import Experiment as Experiment
    from penux_bench.stats.auc import auc as auc
    from penux_bench.stats.group_tests import chi_squared_p as chi_squared_p
    from penux_bench.stats.group_tests import group_tests as group_tests
    from penux_bench.stats.group_tests import rank_sum_p as rank_sum_p
    from penux_bench.stats.logistic import fit_logistic as fit_logistic

_HOMES = {
    "Blender": "plugin_api.decisions",
    "Calibrator": "plugin_api.decisions",
    "Curve": "plugin_api.formula",
    "Dataset": "plugin_api.steps",
    "Examples": "plugin_api.extractor",
    "Experiment": "settings.experiment",
    "Extractor": "plugin_api.extractor",
    "Filling": "plugin_api.filling",
    "Formula": "plugin_api.formula",
    "Gains": "plugin_api.model",
    "ImageFiles": "plugin_api.extractor",
    "Imbalance": "plugin_api.steps",
    "Imputer": "plugin_api.steps",
    "InputError": "errors",
    "Layer": "plugin_api.formula",
    "Metric": "plugin_api.metric",
    "Model": "plugin_api.model",
    "PageSection": "plugin_api.page",
    "Path": "plugin_api.model",
    "Run": "results.run",
    "Selection": "plugin_api.steps",
    "Selector": "plugin_api.steps",
    "Shap": "plugin_api.model",
    "SplitRequest": "plugin_api.steps",
    "Splitter": "plugin_api.steps",
    "ThresholdRule": "plugin_api.decisions",
    "Training": "plugin_api.model",
    "Tree": "plugin_api.formula",
    "Weights": "plugin_api.extractor",
    "auc": "stats.auc",
    "check": "api.experiments",
    "chi_squared_p": "stats.group_tests",
    "deal": "plan.dealing",
    "export": "api.exports",
    "fit_logistic": "stats.logistic",
    "group_tests": "stats.group_tests",
    "hookimpl": "plugin_api.specs",
    "load": "api.new_patients",
    "predict": "api.new_patients",
    "publish": "api.pages",
    "report": "api.pages",
    "rank_sum_p": "stats.group_tests",
    "run": "api.experiments",
    "score": "results.scoring",
    "suite": "api.suites.command",
    "validate": "api.validating",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
