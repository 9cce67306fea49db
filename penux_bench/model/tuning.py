"""Choose one outer fold's settings on its inner folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from penux_bench.model.estimators import at_path_value
from penux_bench.model.judging import Goal
from penux_bench.model.pipeline import Pipeline, Split
from penux_bench.model.search import Search
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params
from penux_bench.stats.auc import auc

# To displace a model's defaults, a trial must lead by this much inner AUC, divided by the root of
# the number of events. A smaller lead is mostly luck, and does worse on new rows.
LEAD = 0.25
# Along a path AUC is flat and noisy. Log loss is smooth, and steadies the choice.
LOSS_WEIGHT = 0.5
Fold = tuple[np.ndarray, np.ndarray]
"""An inner fold's outcomes, and its outputs at each value on the path."""


@dataclass(frozen=True)
class Choice:
    trial: Params
    params: Params
    """The trial's settings with the chosen value on the path."""
    fold_aucs: np.ndarray
    inner_output: np.ndarray
    """In the order of `Split.inner_rows`."""
    merit: float
    """By the metric that it was tuned by. Higher is better."""


def are_probabilities(outputs: np.ndarray) -> bool:
    return bool(outputs.min() >= 0 and outputs.max() <= 1)


class Race:
    """Scores trials by AUC, fold by fold against the best so far."""

    def __init__(self, workspace: Workspace, pipeline: Pipeline, split: Split, prune: bool) -> None:
        self.workspace, self.pipeline, self.prune = workspace, pipeline, prune
        self.inner = [(fit, split.visible(fit)) for fit in split.inner]
        self.rarer_class = np.bincount(workspace.cohort.y[split.outer.train]).min()
        self.best: Choice | None = None

    def _folds(self, trial: Params) -> Iterator[Fold]:
        """Each is fitted only when it is asked for."""
        for fit, visible in self.inner:
            y = self.workspace.cohort.y[fit.scored[visible]]
            yield y, self.workspace.outputs(self.pipeline, fit, trial)[:, visible]

    def _choice(self, trial: Params, folds: list[Fold], step: int, merit: float) -> Choice:
        params = at_path_value(self.pipeline.model, trial, step)
        fold_aucs = np.array([auc(y, outputs[step]) for y, outputs in folds])
        inner_output = np.concatenate([outputs[step] for _, outputs in folds])
        return Choice(trial, params, fold_aucs, inner_output, merit)

    def _at_a_glimpse(self, trial: Params) -> float:
        """The AUC of a cheap fit on the first fold."""
        model, (fit, visible) = self.pipeline.model, self.inner[0]
        cheap = {**trial, **model.glimpse}
        if (path := model.path) and path.name in model.glimpse:
            model = replace(model, path=replace(path, values=(cheap.pop(path.name),)))
        outputs = self.workspace.outputs(replace(self.pipeline, model=model), fit, cheap)
        y = self.workspace.cohort.y[fit.scored[visible]]
        return max(auc(y, output) for output in outputs[:, visible])

    def score(self, trial: Params) -> float:
        """The trial's inner AUC or, if it is dropped early, an estimate from the folds it ran."""
        best, folds, aucs, losses = self.best, [], [], []
        is_default = best is not None and best.trial == self.pipeline.model.defaults
        lead = LEAD / np.sqrt(self.rarer_class) if is_default else 0.0
        if best and self.prune and self.pipeline.model.glimpse:
            gap = self._at_a_glimpse(trial) - self._at_a_glimpse(best.trial)
            if gap < lead:
                return best.merit + gap
        for y, outputs in self._folds(trial):
            folds.append((y, outputs))
            aucs.append([auc(y, output) for output in outputs])
            losses.append(self._log_losses(y, outputs))
            step = int(np.argmax(np.mean(aucs, axis=0) - LOSS_WEIGHT * np.mean(losses, axis=0)))
            fold_aucs = np.array(aucs)[:, step]
            if best and self.prune:
                gap = float(np.mean(fold_aucs - best.fold_aucs[: len(aucs)]))
                if gap < lead:
                    return best.merit + gap
        merit = float(fold_aucs.mean())
        if best is None or merit > best.merit + lead:
            self.best = self._choice(trial, folds, step, merit)
        return merit

    def _log_losses(self, y: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Zeros where the outputs are not risks at the natural prevalence."""
        if not (self.pipeline.imbalance.is_plain and are_probabilities(outputs)):
            return np.zeros(len(outputs))
        return -np.log(np.where(y == 1, outputs, 1 - outputs) + 1e-6).mean(axis=1)


class PooledRace(Race):
    """Scores trials by another metric, on all the folds so far taken together.

    The defaults get no lead and log loss has no say, since both are sized for AUC.
    """

    def __init__(
        self, workspace: Workspace, pipeline: Pipeline, split: Split, prune: bool, goal: Goal
    ) -> None:
        super().__init__(workspace, pipeline, split, prune)
        self.goal = goal
        self.pace: list[float] = []
        """The best trial's merit after each fold."""

    def _merits(self, folds: list[Fold], steps: slice = slice(None)) -> np.ndarray:
        y, outputs = (np.hstack(parts) for parts in zip(*folds, strict=True))
        probability = are_probabilities(outputs)
        return np.array([self.goal.merit(y, output, probability) for output in outputs[steps]])

    def score(self, trial: Params) -> float:
        best, folds = self.best, []
        for fold in self._folds(trial):
            folds.append(fold)
            if best and self.prune and len(folds) < len(self.inner):
                gap = float(self._merits(folds).max()) - self.pace[len(folds) - 1]
                # A metric that a few folds leave undefined may yet be defined on them all.
                if np.isfinite(gap) and gap < 0:
                    return best.merit + gap
        # A metric of alerts has many ties, and AUC settles them.
        merits = self._merits(folds)
        aucs = np.mean([[auc(y, output) for output in outputs] for y, outputs in folds], axis=0)
        step = max(range(len(merits)), key=lambda at: (merits[at], aucs[at]))
        if best is None or (merits[step], aucs[step]) > (best.merit, best.fold_aucs.mean()):
            self.best = self._choice(trial, folds, step, float(merits[step]))
            ends, chosen = range(1, len(folds)), slice(step, step + 1)
            self.pace = [self._merits(folds[:end], chosen).item() for end in ends]
        return float(merits[step])


def tune(
    workspace: Workspace,
    pipeline: Pipeline,
    split: Split,
    search: Search,
    goal: Goal | None = None,
) -> Choice:
    """With no `goal`, by AUC."""
    course = workspace, pipeline, split, search.prune
    race = PooledRace(*course, goal) if goal else Race(*course)
    search.run(pipeline.model, workspace.seed(pipeline.seed_name), race.score)
    assert race.best is not None
    if goal and not np.isfinite(race.best.merit):
        name = goal.rules.tune_by.name
        raise ValueError(f"tune_by: {name} is not defined for any trial's inner predictions")
    return race.best
