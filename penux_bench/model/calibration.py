"""From one model's output to a risk, in a form that a recipe can store."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from penux_bench.errors import InputError
from penux_bench.model.answers import calibrated, calibrator_line, calibrator_values
from penux_bench.model.rules import Rules
from penux_bench.plugin_api.decisions import Calibrator
from penux_bench.plugin_api.registry import Registry

# As a share of the prevalence. It keeps a probability of exactly 0 or 1 from ruling the fit.
SMOOTHING = 0.01
CHECKED_STEPS = np.arange(-2, 3)
SAME_RISK = 1e-6


@dataclass(frozen=True)
class Calibration:
    """What a calibrator learned."""

    name: str
    values: dict[str, Any]
    check: tuple[tuple[float, float], ...] = ()
    """A few scores with their risks, to test a later version of the plugin against."""
    plugin: Annotated[Any, Field(exclude=True)] = field(default=None, compare=False)

    @classmethod
    def learn(cls, plugin: Calibrator, y: np.ndarray, score: np.ndarray) -> Self:
        values = calibrator_values(plugin, y, score)
        # Around the mean, since a packed model may carry no patient's own score.
        scores = score.mean() + np.abs(score - score.mean()).mean() * CHECKED_STEPS
        risks = calibrated(plugin, values, scores)
        check = tuple(zip(scores.tolist(), risks.tolist(), strict=True))
        return cls(plugin.name, values, check, plugin)

    def __call__(self, score: np.ndarray) -> np.ndarray:
        return calibrated(self.plugin, self.values, score)

    def with_plugin(self, registry: Registry) -> Self:
        """One that was read from a recipe has only the plugin's name."""
        try:
            found = replace(self, plugin=registry.get(Calibrator, self.name))
        except InputError as error:
            raise InputError(
                f"The locked models need their calibrator. {error} Install its package or, in "
                "Python, pass it in `plugins`."
            ) from None
        scores, then = np.reshape(self.check, (-1, 2)).T
        if not np.allclose(found(scores), then, rtol=0, atol=SAME_RISK):
            raise InputError(
                f"The calibrator {self.name!r} no longer gives the risks that it gave when these "
                "models were locked. Install the version that made the run, or repeat the run."
            )
        return found


@dataclass(frozen=True)
class Link:
    """Turns one output into a risk."""

    smoothing: float | None
    """None where the output is a score, not a probability."""
    calibrator: Calibration | None

    @classmethod
    def learn(cls, y: np.ndarray, output: np.ndarray, probability: bool, rules: Rules) -> Self:
        link = cls(SMOOTHING * float(y.mean()) if probability else None, None)
        if probability and not rules.calibrate:
            return link
        return replace(link, calibrator=Calibration.learn(rules.calibrator, y, link._score(output)))

    def _score(self, output: np.ndarray) -> np.ndarray:
        if self.smoothing is None:
            return output
        return np.log(output + self.smoothing) - np.log(1 - output + self.smoothing)

    def __call__(self, output: np.ndarray) -> np.ndarray:
        return output if self.calibrator is None else self.calibrator(self._score(output))

    @property
    def line(self) -> tuple[float, float] | None:
        """The calibrator's slope and intercept. None with no calibrator, or one that curves."""
        learned = self.calibrator
        return calibrator_line(learned.plugin, learned.values) if learned else None

    def with_plugin(self, registry: Registry) -> Self:
        return replace(self, calibrator=self.calibrator and self.calibrator.with_plugin(registry))
