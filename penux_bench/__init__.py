"""Compare clinical prediction models by nested cross-validation.

The names below are the public interface. They load on first use, so that `--help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from penux_bench.api import check as check
    from penux_bench.api import run as run
    from penux_bench.description.group_tests import chi_squared_p as chi_squared_p
    from penux_bench.description.group_tests import group_tests as group_tests
    from penux_bench.description.group_tests import rank_sum_p as rank_sum_p
    from penux_bench.errors import InputError as InputError
    from penux_bench.experiment import Experiment as Experiment
    from penux_bench.hooks.images import Examples as Examples
    from penux_bench.hooks.images import Extractor as Extractor
    from penux_bench.hooks.images import ImageFiles as ImageFiles
    from penux_bench.hooks.images import Weights as Weights
    from penux_bench.hooks.metric import Metric as Metric
    from penux_bench.hooks.model import Gains as Gains
    from penux_bench.hooks.model import Model as Model
    from penux_bench.hooks.model import Path as Path
    from penux_bench.hooks.model import Shap as Shap
    from penux_bench.hooks.model import Training as Training
    from penux_bench.hooks.model import Tree as Tree
    from penux_bench.hooks.specs import hookimpl as hookimpl
    from penux_bench.hooks.steps import Dataset as Dataset
    from penux_bench.hooks.steps import Imbalance as Imbalance
    from penux_bench.hooks.steps import Imputer as Imputer
    from penux_bench.hooks.steps import Selection as Selection
    from penux_bench.hooks.steps import Selector as Selector
    from penux_bench.hooks.steps import SplitRequest as SplitRequest
    from penux_bench.hooks.steps import Splitter as Splitter
    from penux_bench.locked.api import load as load
    from penux_bench.locked.api import predict as predict
    from penux_bench.locked.api import validate as validate
    from penux_bench.planning.dealing import deal as deal
    from penux_bench.scoring import score as score
    from penux_bench.stats.auc import auc as auc
    from penux_bench.stats.logistic import fit_logistic as fit_logistic
    from penux_bench.store.run import Run as Run

_HOMES = {
    "Dataset": "hooks.steps",
    "Examples": "hooks.images",
    "Experiment": "experiment",
    "Extractor": "hooks.images",
    "Gains": "hooks.model",
    "ImageFiles": "hooks.images",
    "Imbalance": "hooks.steps",
    "Imputer": "hooks.steps",
    "InputError": "errors",
    "Metric": "hooks.metric",
    "Model": "hooks.model",
    "Path": "hooks.model",
    "Run": "store.run",
    "Selection": "hooks.steps",
    "Selector": "hooks.steps",
    "Shap": "hooks.model",
    "SplitRequest": "hooks.steps",
    "Splitter": "hooks.steps",
    "Training": "hooks.model",
    "Tree": "hooks.model",
    "Weights": "hooks.images",
    "auc": "stats.auc",
    "check": "api",
    "chi_squared_p": "description.group_tests",
    "deal": "planning.dealing",
    "fit_logistic": "stats.logistic",
    "group_tests": "description.group_tests",
    "hookimpl": "hooks.specs",
    "load": "locked.api",
    "predict": "locked.api",
    "rank_sum_p": "description.group_tests",
    "run": "api",
    "score": "scoring",
    "validate": "locked.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
