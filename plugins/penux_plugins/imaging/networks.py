"""The networks on offer, and where their weights come from."""

from dataclasses import dataclass
from pathlib import Path

from penux_bench import InputError
from penux_plugins.hub import downloaded


@dataclass(frozen=True)
class Network:
    name: str
    """Its architecture's name in timm."""
    title: str
    tag: str
    """Which of timm's ImageNet weights."""
    width: int
    blocks_per_stage: int
    cost: float
    """Rough milliseconds an image at 128 pixels, on one core."""

    def columns(self) -> list[str]:
        return [f"{index:04}" for index in range(self.width)]

    def weights(self, folder: Path | None) -> Path:
        """Only safetensors, which unlike a pickle cannot run code."""
        repository = f"timm/{self.name}.{self.tag}"
        if folder is not None:
            patterns = f"{self.name}.safetensors", f"{self.name}*/model.safetensors"
            found = [file for pattern in patterns for file in sorted(folder.glob(pattern))]
            if len(found) != 1:
                raise InputError(
                    f"--weights: {folder} must hold one {' or '.join(patterns)}, not {len(found)}. "
                    f"It is model.safetensors of {repository} on the Hugging Face hub."
                )
            return found[0]
        return downloaded(repository, "model.safetensors", save_as=f"{self.name}.safetensors")


RESNET = Network("resnet50", "ResNet-50", "a1_in1k", 2048, blocks_per_stage=1, cost=35)
NETWORKS = (
    Network("efficientnet_b0", "EfficientNet-B0", "ra_in1k", 1280, blocks_per_stage=2, cost=12),
    RESNET,
    Network("densenet201", "DenseNet-201", "tv_in1k", 1920, blocks_per_stage=8, cost=50),
)
