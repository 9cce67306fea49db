"""The plugins that a run's settings name for deciding and choosing, settled before any fit."""

from dataclasses import dataclass
from inspect import signature
from typing import get_args

from penux_bench.errors import InputError
from penux_bench.plugin_api.decisions import Blender, BlendScale, Calibrator, ThresholdRule
from penux_bench.plugin_api.metric import Metric
from penux_bench.plugin_api.registry import Registry
from penux_bench.settings.experiment import Experiment
from penux_bench.settings.threshold import Threshold


@dataclass(frozen=True)
class Rules:
    threshold: ThresholdRule
    values: tuple[float, ...]
    """The numbers that follow the threshold rule's name."""
    calibrator: Calibrator
    calibrate: bool
    """If not, only a score that is no probability goes through the calibrator."""
    blender: Blender
    rank_by: Metric
    tune_by: Metric

    @property
    def target_sensitivity(self) -> float | None:
        return self.values[0] if self.threshold.targets_sensitivity and self.values else None

    @property
    def assurance(self) -> float | None:
        return self.values[1] if self.threshold.assures and len(self.values) > 1 else None


def chosen_rules(experiment: Experiment, registry: Registry) -> Rules:
    """Refuses a name that no plugin has, and a value that the threshold rule cannot use."""
    blender = registry.get(Blender, experiment.blender)
    if blender.scale not in get_args(BlendScale):
        raise InputError(f"The scale of the blender {blender.name!r} must be risk or log-odds.")
    return Rules(
        threshold_rule(experiment.alert, registry),
        experiment.alert.values,
        registry.get(Calibrator, experiment.calibrator),
        experiment.calibrate,
        blender,
        registry.get(Metric, experiment.rank_by),
        registry.get(Metric, experiment.tune_by),
    )


def threshold_rule(written: Threshold, registry: Registry) -> ThresholdRule:
    names = {rule.name.lower(): rule.name for rule in registry.all(ThresholdRule)}
    try:
        rule = registry.get(ThresholdRule, names.get(written.rule, written.rule))
    except InputError as error:
        raise InputError(f"threshold cannot be {str(written)!r}. {error}") from None
    if not can_use(rule, written.values):
        usage = rule.usage or ":".join([rule.name, *map(str.upper, _value_names(rule))])
        raise InputError(f"threshold cannot be {str(written)!r}: use {usage}.")
    return rule


def _value_names(rule: ThresholdRule) -> list[str]:
    return list(signature(rule.choose).parameters)[2:]


def can_use(rule: ThresholdRule, values: tuple[float, ...]) -> bool:
    try:
        signature(rule.choose).bind("y", "risk", *values)
        return not values or rule.accepts is None or bool(rule.accepts(*values))
    except (TypeError, ValueError, ArithmeticError):
        return False
