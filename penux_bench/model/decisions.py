"""From models' outputs to a risk and an alert, learned on inner out-of-fold predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from penux_bench.model.answers import blend_shares, chosen_threshold
from penux_bench.model.calibration import Link
from penux_bench.model.rules import Rules
from penux_bench.plugin_api.decisions import BlendScale
from penux_bench.plugin_api.registry import Registry
from penux_bench.stats.log_odds import expit, logit
from penux_bench.stats.ranking import Standing, best_first

# A risk of exactly 0 or 1 has no log-odds, and one near it would overrule the rest of a blend.
LEAST_BLENDED = 1e-6


def _mean(shares: Sequence[float], risks: Sequence[np.ndarray], scale: BlendScale) -> np.ndarray:
    if scale == "log-odds":
        bounded = np.clip(risks, LEAST_BLENDED, 1 - LEAST_BLENDED)
        return expit(np.tensordot(shares, logit(bounded), 1))
    pairs = zip(shares, risks, strict=True)
    return np.sum([share * risk for share, risk in pairs], axis=0).clip(0, 1)


@dataclass(frozen=True)
class Decision:
    """The pipelines behind one leaderboard row, how they give a risk, and the threshold."""

    members: dict[str, Link]
    blend: Link | None
    threshold: float
    shares: tuple[float, ...] = (1.0,)
    """Each member's share of the mean, in the order of `members`."""
    scale: BlendScale = "risk"

    def risk(self, outputs: Mapping[str, np.ndarray]) -> np.ndarray:
        risks = [link(outputs[name]) for name, link in self.members.items()]
        mean = _mean(self.shares, risks, self.scale)
        return self.blend(mean) if self.blend else mean

    def with_plugins(self, registry: Registry) -> Self:
        members = {name: link.with_plugin(registry) for name, link in self.members.items()}
        return replace(self, members=members, blend=self.blend and self.blend.with_plugin(registry))


@dataclass(frozen=True)
class Candidate:
    """What one split may know about a pipeline."""

    standing: Standing
    inner_output: np.ndarray
    probability: bool


def best_of_each_model(standings: Mapping[str, Standing], models: Mapping[str, str]) -> list[str]:
    """Pipeline names, best first."""
    best: dict[str, str] = {}
    for name in best_first(standings):
        best.setdefault(models[name], name)
    return list(best.values())


@dataclass(frozen=True)
class Decider:
    y: np.ndarray
    """The outcomes of the split's inner rows."""
    rules: Rules

    def threshold(self, risk: np.ndarray) -> float:
        return chosen_threshold(self.rules.threshold, self.rules.values, self.y, risk)

    def single(self, name: str, output: np.ndarray, probability: bool) -> Decision:
        link = Link.learn(self.y, output, probability, self.rules)
        return Decision({name: link}, None, self.threshold(link(output)))

    def singles(self, candidates: Mapping[str, Candidate]) -> dict[str, Decision]:
        return {n: self.single(n, c.inner_output, c.probability) for n, c in candidates.items()}

    def all(
        self, candidates: Mapping[str, Candidate], usual: Mapping[str, float]
    ) -> dict[str, Decision]:
        """A decision for each pipeline, then for `auto` and `ensemble`.

        `usual` has the pipelines that may be blended, best first, with their usual shares.
        """
        decisions = self.singles(candidates)
        best = best_first({name: candidate.standing for name, candidate in candidates.items()})[0]
        links = {name: decisions[name].members[name] for name in usual if name in candidates}
        decisions["auto"], decisions["ensemble"] = (
            decisions[best],
            decisions[next(iter(links), best)],
        )
        if len(links) > 1:
            risks = np.array([link(candidates[name].inner_output) for name, link in links.items()])
            decisions["ensemble"] = self._ensemble(
                links, risks, np.array([usual[n] for n in links])
            )
        return decisions

    def _ensemble(self, links: dict[str, Link], risks: np.ndarray, usual: np.ndarray) -> Decision:
        blender = self.rules.blender
        shares = blend_shares(blender, self.y, risks, usual / usual.sum())
        members = {name: links[name] for name, share in zip(links, shares, strict=True) if share}
        kept = tuple(shares[shares > 0].tolist())
        blended = self.single("ensemble", _mean(kept, list(risks[shares > 0]), blender.scale), True)
        return Decision(
            members, blended.members["ensemble"], blended.threshold, kept, blender.scale
        )
