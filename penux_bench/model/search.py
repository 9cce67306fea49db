"""How Optuna proposes settings: a strong default first, then its samplers."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.distributions import FloatDistribution as Float
from optuna.distributions import IntDistribution as Int
from optuna.trial import create_trial

from penux_bench.plugin_api.model import Model, Params

MOST_GRID_POINTS = 2000
POINTS_PER_SPAN = 3
RANDOM_TRIALS = 15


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
        planned = self._planned(model, seed)
        merits = [score({**model.defaults, **tried}) for tried in planned]
        if len(planned) == self.count(model):
            return
        sampler = _Tpe(seed=seed, n_startup_trials=0, multivariate=True, constant_liar=False)
        sampler.space = {name: span for name, span in model.space.items() if not span.single()}
        study = _study(sampler)
        for tried, merit in zip(planned, merits, strict=True):
            # A default may lie outside the space, and then says nothing of it.
            with suppress(ValueError):
                study.add_trial(
                    create_trial(params=tried, distributions=dict(model.space), value=merit)
                )
        for _ in range(self.count(model) - len(planned)):
            trial = study.ask(dict(model.space))
            study.tell(trial, score({**model.defaults, **trial.params}))

    def _planned(self, model: Model, seed: int) -> list[Params]:
        """The trials that need no result."""
        first, count = (
            {k: v for k, v in model.defaults.items() if k in model.space},
            self.count(model),
        )
        if count == 1 and self.starts_from_defaults(model):
            return [first]
        if self.method == "grid" or self._exhausts(model):
            points = product(*map(_points, model.space.values()))
            grid = [dict(zip(model.space, point, strict=True)) for point in points]
            if self.method != "grid":
                return sorted(grid, key=lambda tried: tried != first)
            return [grid[at] for at in np.random.default_rng(seed).permutation(len(grid))[:count]]
        count = count if self.method == "random" else min(count, RANDOM_TRIALS)
        drawn = _drawn(dict(model.space), seed, count)
        return [drawn[0] | first, *drawn[1:]]


class _Tpe(optuna.samplers.TPESampler):
    """Optuna would work the space out from a deep copy of the trials, at each proposal."""

    space: dict[str, BaseDistribution]

    def infer_relative_search_space(self, *_: Any, **__: Any) -> dict[str, BaseDistribution]:
        return self.space


def _study(sampler: optuna.samplers.BaseSampler) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna.create_study(direction="maximize", sampler=sampler)


def _drawn(space: dict[str, BaseDistribution], seed: int, count: int) -> list[Params]:
    study = _study(sampler := optuna.samplers.RandomSampler(seed=seed))
    blank = create_trial(value=0.0)
    return [
        {name: sampler.sample_independent(study, blank, name, span) for name, span in space.items()}
        for _ in range(count)
    ]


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
