"""An image encoder and a table encoder that first learn to pair each patient's two halves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from penux_bench import Examples
from penux_plugins.imaging.backbone import DEVICE
from penux_plugins.imaging.finetuning import Epoch, FineTuned, Rows

HIDDEN = 256
PROJECTED = 128
NEW_LAYER_RATE = 1e-3


def contrastive_loss(images: Tensor, records: Tensor, same: Tensor, temperature: float) -> Tensor:
    """Each image must pick its row from the batch, and each row its image.

    `same` marks the pairs of rows that are alike in every column: either is a right answer.
    """
    likeness = functional.normalize(images) @ functional.normalize(records).T / temperature
    target = same / same.sum(dim=1, keepdim=True)
    return sum(functional.cross_entropy(scores, target) for scores in (likeness, likeness.T)) / 2


@dataclass
class ContrastiveFusion(FineTuned):
    contrastive_epochs: int
    temperature: float

    def train(
        self, examples: Examples, y: np.ndarray, weights: np.ndarray | None
    ) -> Iterator[Epoch]:
        """Pretraining sees these training rows alone, and not their outcomes."""
        if not examples.X.shape[1]:
            raise ValueError("no column of the table varies, so there is nothing to fuse")
        rows, width = self._start(examples), self.network.width
        self._unfreeze(rows, self.stages)
        self.learned["table"] = self._perceptron(rows.table.shape[1], width)
        # These two heads serve pretraining only.
        heads = nn.ModuleList(self._perceptron(width, PROJECTED) for _ in range(2))

        def loss(batch: np.ndarray) -> Tensor:
            halves = self._features(rows, batch).chunk(2, dim=1)
            images, records = (head(half) for head, half in zip(heads, halves, strict=True))
            same = (rows.table[batch, None] == rows.table[batch]).all(dim=2)
            return contrastive_loss(images, records, same, self.temperature)

        groups = [
            {"params": self.learned["stages"].parameters(), "lr": self.learning_rate},
            {"params": self.learned["table"].parameters(), "lr": NEW_LAYER_RATE},
            {"params": heads.parameters(), "lr": NEW_LAYER_RATE},
        ]
        for mean in self._epochs(self.contrastive_epochs, len(y), groups, loss):
            yield {"stage": "contrastive", "loss": mean}
        self._settle_normalisation(rows)
        yield from self._supervised(rows, y, weights, range(self.stages, self.stages + 1))

    def _features(self, rows: Rows, batch: np.ndarray) -> Tensor:
        records = self.learned["table"](rows.table[batch])
        return torch.cat([self._image_features(rows, batch), records], dim=1)

    def _perceptron(self, inputs: int, outputs: int) -> nn.Module:
        layers = self._linear(inputs, HIDDEN), nn.BatchNorm1d(HIDDEN), nn.ReLU()
        return nn.Sequential(*layers, self._linear(HIDDEN, outputs)).to(DEVICE)

    def _linear(self, inputs: int, outputs: int) -> nn.Module:
        """Drawn from this fit's own generator: torch's is shared by a worker's threads."""
        layer = nn.utils.skip_init(nn.Linear, inputs, outputs)
        for values in layer.parameters():
            drawn = self.rng.uniform(-1, 1, values.shape) / np.sqrt(inputs)
            values.data = torch.tensor(drawn, dtype=torch.float32)
        return layer

    @torch.no_grad()
    def _settle_normalisation(self, rows: Rows) -> None:
        """Fix the statistics at those of all training rows, so that no row's risk depends on
        the rows predicted with it."""
        encoder = self.learned["table"]
        encoder[1].momentum = 1.0
        encoder(rows.table)
        encoder.eval()
