"""How a run decided, for a manifest from before rules, calibrators and blenders were plugins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from penux_bench.plugin_api.metric import AUC
from penux_bench.settings.threshold import FIXED, Threshold

if TYPE_CHECKING:
    from penux_bench.results.decision_facts import DecisionFacts, MetricFacts

BY_AUC: MetricFacts = {"name": AUC, "label": "AUC", "ideal": 1.0}
_EMPIRICAL = "empirical_sensitivity"
_RENAMED = {"sensitivity": _EMPIRICAL}
_RULES = {
    "youden": "The risk at which sensitivity plus specificity is highest (Youden’s index).",
    _EMPIRICAL: "The highest risk that reaches a target sensitivity.",
    FIXED: "",
}
_PLATT = "Logistic regression on the model's log-odds or score (Platt scaling)."


def former_settings(settings: dict[str, Any]) -> dict[str, str]:
    """The settings that ask for such a run's rules today, when the defaults are others."""
    written = Threshold.parse(settings["threshold"])
    written = written._replace(rule=_RENAMED.get(written.rule, written.rule))
    return {"threshold": str(written), "blender": "votes"}


def former_decisions(settings: dict[str, Any]) -> DecisionFacts:
    """Such a run could choose only its threshold, and whether to recalibrate."""
    written = Threshold.parse(former_settings(settings)["threshold"])
    return {
        "threshold": {
            "name": written.rule,
            "about": _RULES[written.rule],
            "values": list(written.values),
            "fixed": written.rule == FIXED,
            "target_sensitivity": written.values[0] if written.rule == _EMPIRICAL else None,
            "assurance": None,
        },
        "calibrator": {
            "name": "logistic",
            "about": _PLATT,
            "probabilities": settings["calibrate"],
            "linear": True,
        },
        "blender": {"name": "votes", "about": "", "scale": "risk"},
        "rank_by": BY_AUC,
        "tune_by": BY_AUC,
    }
