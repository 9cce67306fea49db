"""A pretrained network cut into stages, which remembers what its frozen layers gave."""

import hashlib
import threading
from typing import NamedTuple

import numpy as np
import timm
import torch
from safetensors.torch import load
from torch import Tensor, nn

from penux_bench import InputError, Weights
from penux_plugins.imaging.augmentation import distorted
from penux_plugins.imaging.networks import Network

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
REMEMBERED_BYTES = 400 * 2**20
"""For each network in each worker. Images past this are computed afresh at every step."""
# The workers are the parallelism, and the number of threads would change sums' last digits.
torch.set_num_threads(1)
torch.backends.cudnn.deterministic = True


class View(NamedTuple):
    """An image as it is (`copy` 0) or distorted. The distortion depends on nothing else."""

    pixels: np.ndarray
    digest: bytes
    copy: int = 0
    upside_down: bool = False

    @classmethod
    def of(cls, pixels: np.ndarray) -> "View":
        return cls(pixels, hashlib.sha256(pixels.tobytes()).digest())


class _Dense(nn.Module):
    """One layer of a dense block, with the joining that the block would do."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, self.layer(x)], dim=1)


def _blocks(name: str, model: nn.Module) -> list[nn.Module]:
    if name == "resnet50":
        stem = nn.Sequential(model.conv1, model.bn1, model.act1, model.maxpool)
        return [stem, *model.layer1, *model.layer2, *model.layer3, *model.layer4]
    if name == "efficientnet_b0":
        middle = [block for stage in model.blocks for block in stage]
        stem = nn.Sequential(model.conv_stem, model.bn1)
        return [stem, *middle, nn.Sequential(model.conv_head, model.bn2)]
    *blocks, norm = (
        block
        for part in model.features
        for block in (map(_Dense, part.values()) if isinstance(part, nn.ModuleDict) else [part])
    )
    return [*blocks[:-1], nn.Sequential(blocks[-1], norm)]


def pretrained(network: Network, weights: Weights) -> nn.Module:
    with torch.device("meta"):
        model = timm.create_model(f"{network.name}.{network.tag}", num_classes=0)
    try:
        tensors = load(weights.content.tobytes())
        kept = {
            k: v.float() for k, v in tensors.items() if not k.startswith(("fc.", "classifier."))
        }
        model.load_state_dict(kept, assign=True)
    except Exception as error:
        raise InputError(f"The file of weights is not one for {network.title}.") from error
    return model.eval().requires_grad_(False).to(DEVICE, memory_format=torch.channels_last)


def pooled(maps: Tensor) -> Tensor:
    return maps.mean(dim=(2, 3))


class Backbone:
    def __init__(self, network: Network, weights: Weights) -> None:
        model = pretrained(network, weights)
        blocks, step = _blocks(network.name, model), network.blocks_per_stage
        self.stages = [
            nn.Sequential(*blocks[max(0, end - step) : end]) for end in range(len(blocks), 0, -step)
        ]
        """From the top down, which is the order of unfreezing."""
        self._mean, self._deviation = (
            torch.tensor(model.pretrained_cfg[key]).view(1, 3, 1, 1) for key in ("mean", "std")
        )
        self._remembered: dict[tuple[bytes, int, bool], list[Tensor]] = {}
        self._room = REMEMBERED_BYTES

    def frozen(self, view: View, depth: int, deepest: int) -> Tensor:
        """What enters the top `depth` stages; at depth 0, the embedding.

        One pass serves every depth down to `deepest`. It takes one image, since an image's
        last digits would otherwise depend on the batch in which a worker first met it.
        """
        key = view[1:]
        if depth < len(known := self._remembered.get(key, [])):
            return known[depth]
        outputs = self.outputs(view, deepest)
        if self._room > 0:
            self._room -= sum(output.nbytes for output in outputs)
            self._remembered[key] = outputs
        return outputs[depth]

    @torch.no_grad()
    def outputs(self, view: View, deepest: int) -> list[Tensor]:
        x = torch.tensor(view.pixels).unsqueeze(0) / 255
        if view.copy:
            x = distorted(x, np.random.default_rng([view.copy, *view.digest]), view.upside_down)
        x = ((x - self._mean) / self._deviation).to(DEVICE, memory_format=torch.channels_last)
        outputs = []
        for depth in range(len(self.stages), 0, -1):
            if depth <= deepest:
                outputs.append(x)
            x = self.stages[depth - 1](x)
        return [pooled(x), *reversed(outputs)]


_loaded: dict[tuple[str, str], Backbone] = {}
_loading = threading.Lock()


def backbone(network: Network, weights: Weights | None) -> Backbone:
    """One for each process. Nothing is ever learned into it."""
    assert weights is not None
    with _loading:
        if (key := (network.name, weights.digest)) not in _loaded:
            _loaded[key] = Backbone(network, weights)
    return _loaded[key]


def embed(network: Network, pixels: np.ndarray, weights: Weights | None) -> np.ndarray:
    return backbone(network, weights).outputs(View.of(pixels), 0)[0][0].cpu().numpy()
