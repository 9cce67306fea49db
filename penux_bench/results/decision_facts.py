"""How a run decided and chose, as data for the manifest. The page writes the sentences."""

from typing import TypedDict

from penux_bench.model.rules import chosen_rules
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.decisions import BlendScale
from penux_bench.plugin_api.metric import Metric


class PluginFacts(TypedDict):
    name: str
    about: str
    """A sentence, or nothing if the plugin gives none."""


class ThresholdFacts(PluginFacts):
    values: list[float]
    """The numbers that follow the rule's name."""
    fixed: bool
    """It was set in advance, not learned from inner predictions."""
    target_sensitivity: float | None
    assurance: float | None
    """The chance that was asked for of reaching the target in new patients."""


class CalibratorFacts(PluginFacts):
    probabilities: bool
    """Whether probabilities were recalibrated. Other scores always are."""
    linear: bool
    """It is a slope and an intercept on the log-odds scale."""


class BlenderFacts(PluginFacts):
    scale: BlendScale


class MetricFacts(TypedDict):
    name: str
    label: str
    ideal: float | None
    """Nearer is better. With none, higher is better."""


class DecisionFacts(TypedDict):
    threshold: ThresholdFacts
    calibrator: CalibratorFacts
    blender: BlenderFacts
    rank_by: MetricFacts
    tune_by: MetricFacts


def _metric(metric: Metric) -> MetricFacts:
    ideal = None if metric.ideal is None else float(metric.ideal)
    return {"name": metric.name, "label": metric.label or metric.name, "ideal": ideal}


def decision_facts(plan: Plan) -> DecisionFacts:
    rules = chosen_rules(plan.experiment, plan.registry)
    rule, calibrator, blender = rules.threshold, rules.calibrator, rules.blender
    return {
        "threshold": {
            "name": rule.name,
            "about": rule.about,
            "values": list(rules.values),
            "fixed": not rule.learned,
            "target_sensitivity": rules.target_sensitivity,
            "assurance": rules.assurance,
        },
        "calibrator": {
            "name": calibrator.name,
            "about": calibrator.about,
            "probabilities": rules.calibrate,
            "linear": calibrator.line is not None,
        },
        "blender": {"name": blender.name, "about": blender.about, "scale": blender.scale},
        "rank_by": _metric(rules.rank_by),
        "tune_by": _metric(rules.tune_by),
    }
