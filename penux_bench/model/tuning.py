"""Choose one outer fold's settings on its inner folds."""

from dataclasses import dataclass

import numpy as np

from penux_bench.model.estimators import at_path_value
from penux_bench.model.pipeline import Pipeline, Split
from penux_bench.model.search import Search
from penux_bench.model.workspace import Workspace
from penux_bench.plugin_api.model import Params
from penux_bench.stats.auc import auc

# To displace a model's defaults, a trial must lead by this much inner AUC, divided by the root of
# the number of events. A smaller lead is mostly luck, and does worse on new rows.
LEAD = 0.15
# Along a path AUC is flat and noisy. Log loss is smooth, and steadies the choice.
LOSS_WEIGHT = 0.5


@dataclass(frozen=True)
class Choice:
    trial: Params
    params: Params
    """The trial's settings with the chosen value on the path."""
    fold_aucs: np.ndarray
    inner_output: np.ndarray
    """In the order of `Split.inner_rows`."""


class Race:
    """Scores trials fold by fold against the best so far."""

    def __init__(self, workspace: Workspace, pipeline: Pipeline, split: Split, prune: bool) -> None:
        self.workspace, self.pipeline, self.prune = workspace, pipeline, prune
        self.inner = [(fit, split.visible(fit)) for fit in split.inner]
        self.rarer_class = np.bincount(workspace.cohort.y[split.outer.train]).min()
        self.best: Choice | None = None

    def score(self, trial: Params) -> float:
        """The trial's inner AUC or, if it is dropped early, an estimate from the folds it ran."""
        best, outputs, aucs, losses = self.best, [], [], []
        is_default = best is not None and best.trial == self.pipeline.model.defaults
        lead = LEAD / np.sqrt(self.rarer_class) if is_default else 0.0
        # The bar rises from level after one fold to the whole lead after the last.
        for (fit, visible), bar in zip(
            self.inner, np.linspace(0, lead, len(self.inner)), strict=True
        ):
            outputs.append(self.workspace.outputs(self.pipeline, fit, trial)[:, visible])
            y = self.workspace.cohort.y[fit.scored[visible]]
            aucs.append([auc(y, output) for output in outputs[-1]])
            losses.append(self._log_losses(y, outputs[-1]))
            step = int(np.argmax(np.mean(aucs, axis=0) - LOSS_WEIGHT * np.mean(losses, axis=0)))
            fold_aucs = np.array(aucs)[:, step]
            if best and self.prune:
                gap = float(np.mean(fold_aucs - best.fold_aucs[: len(aucs)]))
                if gap < bar:
                    return float(best.fold_aucs.mean()) + gap
        if best is None or fold_aucs.mean() > best.fold_aucs.mean() + lead:
            params = at_path_value(self.pipeline.model, trial, step)
            inner_output = np.concatenate([output[step] for output in outputs])
            self.best = Choice(trial, params, fold_aucs, inner_output)
        return float(fold_aucs.mean())

    def _log_losses(self, y: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Zeros where the outputs are not risks at the natural prevalence."""
        handler = self.pipeline.imbalance
        if handler.resample or handler.weigh or outputs.min() < 0 or outputs.max() > 1:
            return np.zeros(len(outputs))
        return -np.log(np.where(y == 1, outputs, 1 - outputs) + 1e-6).mean(axis=1)


def tune(
    workspace: Workspace, pipeline: Pipeline, split: Split, search: Search, only: Params | None
) -> Choice:
    race = Race(workspace, pipeline, split, search.prune)
    if only is None:
        search.run(pipeline.model, workspace.seed(pipeline.name), race.score)
    else:
        race.score(only)
    assert race.best is not None
    return race.best
