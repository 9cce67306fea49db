"""A classifier on a pretrained network: the head first, then deeper and deeper stages."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from penux_bench import Examples
from penux_plugins.imaging.backbone import DEVICE, Backbone, View, backbone, pooled
from penux_plugins.imaging.networks import Network

Epoch = dict[str, Any]
HEAD_RATE = 2e-4


@dataclass(frozen=True)
class Rows:
    backbone: Backbone
    views: list[View]
    table: Tensor


class Head(nn.Module):
    """Linear, on features that are standardised as in the training rows."""

    def __init__(self, features: Tensor, log_odds: float) -> None:
        super().__init__()
        deviation = features.std(dim=0)
        self.register_buffer("mean", features.mean(dim=0))
        # A unit that training rows barely stir must not be blown up.
        self.register_buffer("spread", deviation + deviation.mean() / 2 + 1e-6)
        self.weight = nn.Parameter(torch.zeros_like(deviation))
        self.bias = nn.Parameter(torch.tensor(log_odds, device=features.device))

    def forward(self, features: Tensor) -> Tensor:
        return ((features - self.mean) / self.spread) @ self.weight + self.bias


@dataclass
class FineTuned:
    """It keeps only what it has learned; the frozen layers come with the examples' weights.

    The network's batch normalisation keeps its ImageNet statistics, as batches here are small.
    """

    network: Network
    seed: int
    learning_rate: float
    stages: int
    head_epochs: int
    epochs: int
    batch_size: int
    upside_down: bool

    def train(
        self, examples: Examples, y: np.ndarray, weights: np.ndarray | None
    ) -> Iterator[Epoch]:
        """Yields after each epoch. An image that is given again is a distorted copy."""
        rows = self._start(examples)
        yield from self._supervised(rows, y, weights, range(1, self.stages + 1))

    def predict_proba(self, examples: Examples) -> np.ndarray:
        with torch.no_grad():
            log_odds = self.learned["head"](self._all_features(self._rows(examples)))
        risk = log_odds.double().sigmoid().cpu().numpy()
        return np.column_stack([1 - risk, risk])

    def __getstate__(self) -> dict[str, Any]:
        """On the CPU, so that a model trained on a GPU opens anywhere."""
        return {**vars(self), "learned": deepcopy(self.learned).cpu()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, learned=state["learned"].to(DEVICE))

    def _rows(self, examples: Examples) -> Rows:
        views = [View.of(pixels) for pixels in examples.images]
        table = torch.tensor(examples.X, dtype=torch.float32, device=DEVICE)
        return Rows(backbone(self.network, examples.weights), views, table)

    def _start(self, examples: Examples) -> Rows:
        rows, met = self._rows(examples), Counter[bytes]()
        if not 0 <= self.stages <= (most := len(rows.backbone.stages)):
            raise ValueError(f"{self.network.title} has {most} stages, so stages cannot be more")
        if min(self.head_epochs, self.epochs, self.batch_size - 2) < 1:
            raise ValueError("epochs must be 1 or more, and batch_size 3 or more")
        for at, view in enumerate(rows.views):
            if copy := met[view.digest]:
                rows.views[at] = view._replace(copy=copy, upside_down=self.upside_down)
            met[view.digest] += 1
        self.rng = np.random.default_rng(self.seed)
        self.learned = nn.ModuleDict({"stages": nn.ModuleList()})
        return rows

    def _unfreeze(self, rows: Rows, depth: int) -> None:
        tuned = self.learned["stages"]
        tuned.extend(deepcopy(s).requires_grad_() for s in rows.backbone.stages[len(tuned) : depth])

    def _image_features(self, rows: Rows, batch: np.ndarray) -> Tensor:
        tuned = self.learned["stages"]
        x = torch.cat([rows.backbone.frozen(rows.views[i], len(tuned), self.stages) for i in batch])
        for stage in reversed(tuned):
            x = stage(x)
        return pooled(x) if tuned else x

    def _features(self, rows: Rows, batch: np.ndarray) -> Tensor:
        return self._image_features(rows, batch)

    def _batches(self, order: np.ndarray) -> list[np.ndarray]:
        """Of nearly one size, so that none holds a lone row."""
        return np.array_split(order, -(-len(order) // self.batch_size))

    @torch.no_grad()
    def _all_features(self, rows: Rows) -> Tensor:
        batches = self._batches(np.arange(len(rows.views)))
        return torch.cat([self._features(rows, batch) for batch in batches])

    def _supervised(
        self, rows: Rows, y: np.ndarray, weights: np.ndarray | None, depths: range
    ) -> Iterator[Epoch]:
        weights = np.ones(len(y)) if weights is None else weights / weights.mean()
        target, weight = (torch.tensor(a, dtype=torch.float32, device=DEVICE) for a in (y, weights))
        share, fixed = np.average(y, weights=weights), self._all_features(rows)
        head = self.learned["head"] = Head(fixed, float(np.log(share / (1 - share))))
        right = torch.zeros_like(target)

        def loss(features: Tensor, batch: np.ndarray) -> Tensor:
            log_odds = head(features)
            right[batch] = ((log_odds > 0) == target[batch]).float()
            return functional.binary_cross_entropy_with_logits(
                log_odds, target[batch], weight[batch]
            )

        groups = [{"params": head.parameters(), "lr": HEAD_RATE}]
        for mean in self._epochs(self.head_epochs, len(y), groups, lambda b: loss(fixed[b], b)):
            yield {"stage": "head", "loss": mean, "accuracy": right.mean().item()}
        for depth in depths:
            self._unfreeze(rows, depth)
            groups = [
                {"params": part.parameters(), "lr": self._rate(name)}
                for name, part in self.learned.items()
            ]
            for mean in self._epochs(
                self.epochs, len(y), groups, lambda b: loss(self._features(rows, b), b)
            ):
                yield {"stage": f"stage {depth}", "loss": mean, "accuracy": right.mean().item()}

    def _rate(self, part: str) -> float:
        return HEAD_RATE if part == "head" else self.learning_rate

    def _epochs(
        self,
        count: int,
        rows: int,
        groups: list[dict[str, Any]],
        loss_of: Callable[[np.ndarray], Tensor],
    ) -> Iterator[float]:
        optimiser = torch.optim.AdamW(groups, fused=True)
        for _ in range(count):
            total = 0.0
            for batch in self._batches(self.rng.permutation(rows)):
                loss = loss_of(batch)
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                total += loss.item() * len(batch)
            yield total / rows
