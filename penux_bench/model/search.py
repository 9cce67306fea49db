"""How Optuna proposes settings: a strong default first, then its samplers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.distributions import FloatDistribution as Float
from optuna.distributions import IntDistribution as Int

from penux_bench.plugin_api.model import Model, Params

MOST_GRID_POINTS = 2000
POINTS_PER_SPAN = 3
RANDOM_TRIALS = 10


@dataclass(frozen=True)
class Search:
    method: Literal["tpe", "random", "grid"]
    trials: int | None
    """None for the whole of a grid."""
    prune: bool

    def count(self, model: Model) -> int:
        if not model.space:
            return 1
        whole = grid_size(model) if self.method == "grid" or self._exhausts(model) else None
        return min(limit for limit in (whole, self.trials) if limit)

    def _exhausts(self, model: Model) -> bool:
        """There are trials enough for every setting, so a sampler could only miss some."""
        listed = all(map(_is_listed, model.space.values()))
        return self.method != "grid" and listed and grid_size(model) <= (self.trials or 0)

    def starts_from_defaults(self, model: Model) -> bool:
        has_defaults = all(name in model.defaults for name in model.space)
        return has_defaults and (self.method != "grid" or self.count(model) == 1)

    def proposer(self, model: Model) -> str | None:
        """The last sampler that proposes a trial, or None if there is nothing to choose."""
        only_defaults = self.count(model) == 1 and self.starts_from_defaults(model)
        if only_defaults or all(span.single() for span in model.space.values()):
            return None
        if self._exhausts(model):
            return "grid"
        too_few = self.method == "tpe" and self.count(model) <= RANDOM_TRIALS
        return "random" if too_few else self.method

    def run(self, model: Model, seed: int, score: Callable[[Params], float]) -> None:
        """Call `score` once for each trial.

        Every outer fold has its own study and the same seed, so the first trials are the same
        settings everywhere and their fits can be shared.
        """
        if self.count(model) == 1 and self.starts_from_defaults(model):
            score(dict(model.defaults))
            return
        if self._exhausts(model):
            points = product(*map(_points, model.space.values()))
            trials = [{**model.defaults, **dict(zip(model.space, p, strict=True))} for p in points]
            for trial in sorted(trials, key=lambda trial: trial != model.defaults):
                score(trial)
            return
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(direction="maximize", sampler=self._sampler(model, seed))
        if self.method != "grid":
            study.enqueue_trial({k: v for k, v in model.defaults.items() if k in model.space})

        def objective(trial: optuna.Trial) -> float:
            tried = {name: _suggest(trial, name, span) for name, span in model.space.items()}
            return score({**model.defaults, **tried})

        study.optimize(objective, n_trials=self.count(model))

    def _sampler(self, model: Model, seed: int) -> optuna.samplers.BaseSampler:
        if self.method == "grid":
            grid = {name: _points(span) for name, span in model.space.items()}
            return optuna.samplers.GridSampler(grid, seed=seed)
        if self.method == "random":
            return optuna.samplers.RandomSampler(seed=seed)
        return optuna.samplers.TPESampler(
            seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=True, constant_liar=False
        )


def _suggest(trial: optuna.Trial, name: str, span: BaseDistribution) -> Any:
    if isinstance(span, Int):
        return trial.suggest_int(name, span.low, span.high, step=span.step, log=span.log)
    if isinstance(span, Float):
        return trial.suggest_float(name, span.low, span.high, step=span.step, log=span.log)
    assert isinstance(span, CategoricalDistribution)
    return trial.suggest_categorical(name, span.choices)


def _is_listed(span: BaseDistribution) -> bool:
    """`_points` gives all of its values."""
    if isinstance(span, Int | Float):
        return bool(span.step and not span.log)
    return True


def _points(span: BaseDistribution) -> list[Any]:
    if isinstance(span, CategoricalDistribution):
        return list(span.choices)
    assert isinstance(span, Int | Float)
    if span.step and not span.log:
        count = round((span.high - span.low) / span.step) + 1
        return [span.low + span.step * i for i in range(min(count, MOST_GRID_POINTS + 1))]
    points = (np.geomspace if span.log else np.linspace)(span.low, span.high, POINTS_PER_SPAN)
    return sorted({round(p) if isinstance(span, Int) else p for p in points.tolist()})


def grid_size(model: Model) -> int:
    return math.prod(len(_points(span)) for span in model.space.values())
