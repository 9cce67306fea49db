"""Judge a pipeline's inner out-of-fold outputs by the run's metrics."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from penux_bench.digests import digest
from penux_bench.model.calibration import Link
from penux_bench.model.decisions import Decider
from penux_bench.model.outputs import Tuned
from penux_bench.model.rules import Rules
from penux_bench.plugin_api.fingerprint import fingerprint
from penux_bench.plugin_api.metric import AUC, Metric
from penux_bench.plugin_api.registry import Registry
from penux_bench.plugin_api.specs import Plugin
from penux_bench.stats.estimates import guarded
from penux_bench.stats.ranking import Standing


def _reads_risks(metric: Metric) -> bool:
    return metric.reads != "ranks"


def _reads_alerts(metric: Metric) -> bool:
    return metric.reads in ("alerts", None)


def inner_merit(
    metric: Metric, rules: Rules, y: np.ndarray, output: np.ndarray, probability: bool
) -> float:
    """The metric gets only what it says that it reads, so nothing else can change a stored fit."""
    risk = Link.learn(y, output, probability, rules)(output) if _reads_risks(metric) else output
    threshold = Decider(y, rules).threshold(risk) if _reads_alerts(metric) else np.inf
    arrays = y.astype(np.int64), risk.copy(), risk >= threshold
    value, _ = guarded(lambda: float(metric.score(*arrays)))
    return metric.merit(np.nan if value is None else value)


def inner_standing(rules: Rules, y: np.ndarray, result: Tuned) -> Standing:
    """By `rank_by`. It reads nothing of the test rows."""
    if rules.rank_by.name == AUC:
        return Standing(result.inner_auc, result.inner_auc)
    merit = inner_merit(rules.rank_by, rules, y, result.inner_output, result.probability)
    return Standing(merit, result.inner_auc)


@dataclass(frozen=True)
class Goal:
    """What tuning aims at. Its repr enters the key of a stored fit."""

    key: str
    rules: Rules = field(repr=False)

    @classmethod
    def of(cls, rules: Rules, registry: Registry) -> Self | None:
        """None for AUC, which depends on no plugin."""
        metric = rules.tune_by
        if metric.name == AUC:
            return None

        def code(plugin: Plugin) -> list[str]:
            return [plugin.name, fingerprint(registry.entry(plugin))]

        risks = _reads_risks(metric) and (code(rules.calibrator), rules.calibrate)
        alerts = _reads_alerts(metric) and (code(rules.threshold), rules.values)
        return cls(digest(code(metric), risks, alerts), rules)

    def merit(self, y: np.ndarray, output: np.ndarray, probability: bool) -> float:
        return inner_merit(self.rules.tune_by, self.rules, y, output, probability)
