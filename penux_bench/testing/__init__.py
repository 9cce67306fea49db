"""A test kit for plugin authors: `check_plugin(description)` holds a plugin to its contract."""

import warnings

from penux_bench.plugin_api.decisions import Blender, Calibrator, ThresholdRule
from penux_bench.plugin_api.extractor import Extractor
from penux_bench.plugin_api.metric import Metric
from penux_bench.plugin_api.model import Model
from penux_bench.plugin_api.registry import checked, discover
from penux_bench.plugin_api.specs import Plugin
from penux_bench.plugin_api.steps import Dataset, Imbalance, Imputer, Selector, Splitter
from penux_bench.testing import decisions, models, steps
from penux_bench.testing.common import BrokenContract, require, round_trip

__all__ = ["BrokenContract", "check_plugin", "installed_plugins"]


def check_plugin(plugin: Plugin) -> None:
    """Raise `BrokenContract`, saying which promise the plugin breaks."""
    plugin = round_trip(checked(plugin), "its description")
    with warnings.catch_warnings(action="ignore"):
        match plugin:
            case Model(images=None):
                models.check_model(plugin)
            case Model():
                require(not (plugin.path or plugin.shap), "a model of images can take no shortcut")
            case Extractor():
                steps.check_extractor(plugin)
            case Dataset():
                steps.check_dataset(plugin)
            case Splitter():
                steps.check_splitter(plugin)
            case Imputer():
                steps.check_imputer(plugin)
            case Imbalance():
                steps.check_imbalance(plugin)
            case Selector():
                steps.check_selector(plugin)
            case Metric():
                steps.check_metric(plugin)
            case ThresholdRule():
                decisions.check_threshold_rule(plugin)
            case Calibrator():
                decisions.check_calibrator(plugin)
            case Blender():
                decisions.check_blender(plugin)


def installed_plugins(package: str) -> list[Plugin]:
    """Everything that one installed distribution registers."""
    registry = discover()

    def is_ours(name: str) -> bool:
        return name.lower().replace("_", "-") == package.lower().replace("_", "-")

    for source, reason in registry.broken.items():
        if is_ours(source.split()[0]):
            raise BrokenContract(f"{source} failed to load: {reason}")
    plugins = [entry.plugin for entry in registry.entries.values() if is_ours(entry.package)]
    if not plugins:
        raise BrokenContract(f"{package} registers no plugin: is it installed?")
    return plugins
