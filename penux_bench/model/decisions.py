"""From models' outputs to a risk and an alert, learned on inner out-of-fold predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from penux_bench.stats.calibration import Calibrator, fit_calibrator
from penux_bench.stats.thresholds import choose_threshold

# The ensemble starts with a vote each for the best models, then adds the most useful one by one.
FIRST_VOTES = 4
# More added votes pile the weight on one lucky model when the signal is weak.
ADDED_VOTES = 3
# As a share of the prevalence. It keeps a probability of exactly 0 or 1 from ruling the fit.
SMOOTHING = 0.01


def _log_odds(probability: np.ndarray, smoothing: float) -> np.ndarray:
    return np.log(probability + smoothing) - np.log(1 - probability + smoothing)


@dataclass(frozen=True)
class Link:
    """Turns one output into a risk, keeping its order."""

    smoothing: float | None
    """None where the output is a score, not a probability."""
    calibrator: Calibrator | None

    @classmethod
    def learn(cls, y: np.ndarray, output: np.ndarray, probability: bool, calibrate: bool) -> "Link":
        link = cls(SMOOTHING * float(y.mean()) if probability else None, None)
        if probability and not calibrate:
            return link
        return replace(link, calibrator=fit_calibrator(y, link._score(output)))

    def _score(self, output: np.ndarray) -> np.ndarray:
        return output if self.smoothing is None else _log_odds(output, self.smoothing)

    def __call__(self, output: np.ndarray) -> np.ndarray:
        return output if self.calibrator is None else self.calibrator(self._score(output))


@dataclass(frozen=True)
class Decision:
    """The pipelines behind one leaderboard row, how they give a risk, and the threshold."""

    members: dict[str, Link]
    blend: Link | None
    threshold: float
    weights: tuple[float, ...] = (1.0,)
    """Each member's share of the mean risk, in the order of `members`."""

    def risk(self, outputs: Mapping[str, np.ndarray]) -> np.ndarray:
        pairs = zip(self.members.items(), self.weights, strict=True)
        mean = np.sum([weight * link(outputs[name]) for (name, link), weight in pairs], axis=0)
        return self.blend(mean.clip(0, 1)) if self.blend else mean


@dataclass(frozen=True)
class Candidate:
    """What one split may know about a pipeline."""

    model: str
    score: float
    inner_output: np.ndarray
    probability: bool


def best_of_each_model(scores: Mapping[str, float], models: Mapping[str, str]) -> list[str]:
    """Pipeline names, best first."""
    best: dict[str, str] = {}
    for name in sorted(scores, key=lambda name: -scores[name]):
        best.setdefault(models[name], name)
    return list(best.values())


@dataclass(frozen=True)
class Decider:
    y: np.ndarray
    """The outcomes of the split's inner rows."""
    rule: str
    calibrate: bool

    def single(self, name: str, output: np.ndarray, probability: bool) -> Decision:
        link = Link.learn(self.y, output, probability, self.calibrate)
        return Decision({name: link}, None, choose_threshold(self.y, link(output), self.rule))

    def all(self, candidates: Mapping[str, Candidate]) -> dict[str, Decision]:
        """A decision for each pipeline, then for `auto` and `ensemble`."""
        decisions = {
            n: self.single(n, c.inner_output, c.probability) for n, c in candidates.items()
        }
        ranked = best_of_each_model(
            {name: c.score for name, c in candidates.items()},
            {name: c.model for name, c in candidates.items()},
        )
        decisions["auto"] = decisions["ensemble"] = decisions[ranked[0]]
        if len(ranked) > 1:
            links = {name: decisions[name].members[name] for name in ranked}
            risks = np.array([link(candidates[name].inner_output) for name, link in links.items()])
            decisions["ensemble"] = self._ensemble(links, risks)
        return decisions

    def _ensemble(self, links: dict[str, Link], risks: np.ndarray) -> Decision:
        """Forward selection with replacement (Caruana and others, 2004), by log loss."""
        likelihoods = np.where(self.y == 1, risks, 1 - risks) + 1e-12
        votes = (np.arange(len(links)) < FIRST_VOTES).astype(float)
        for _ in range(ADDED_VOTES):
            votes[np.log(votes @ likelihoods + likelihoods).sum(axis=1).argmax()] += 1
        shares = votes / votes.sum()
        blended = self.single("ensemble", (shares @ risks).clip(0, 1), probability=True)
        members = {name: links[name] for name, share in zip(links, shares, strict=True) if share}
        weights = tuple(shares[shares > 0].tolist())
        return Decision(members, blended.members["ensemble"], blended.threshold, weights)
