"""Pretrained networks on images: frozen embeddings, fine-tuning and contrastive fusion."""

from functools import partial
from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution

from penux_bench import Extractor, Imbalance, Model, Weights, hookimpl
from penux_plugins.imaging.crops import OPTIONS, read_crop
from penux_plugins.imaging.networks import NETWORKS, RESNET, Network
from penux_plugins.imaging.scans import LIBRARIES, READING

MOST_COPIES = 11
# A setting that comes up again is not fitted again, so this is the whole tuning budget.
SPACE = {"learning_rate": CategoricalDistribution([3e-5, 1e-4, 3e-4])}
TUNING = {
    "learning_rate": 1e-4,
    "stages": 2,
    "head_epochs": 20,
    "epochs": 2,
    "batch_size": 32,
    "upside_down": False,
}
FUSION = {**TUNING, "stages": 1, "contrastive_epochs": 3, "temperature": 0.1}


def embed(network: Network, pixels: np.ndarray, weights: Weights | None) -> np.ndarray:
    from penux_plugins.imaging import backbone

    return backbone.embed(network, pixels, weights)


def fine_tuned(network: Network, params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.imaging.finetuning import FineTuned

    return FineTuned(network, seed, **params)


def contrastive_fusion(params: dict[str, Any], seed: int) -> Any:
    from penux_plugins.imaging.fusion import ContrastiveFusion

    return ContrastiveFusion(RESNET, seed, **params)


def augmented_rows(y: np.ndarray, seed: int) -> np.ndarray:
    """Every row, then the rarer class as often as brings it about level."""
    counts = np.bincount(y)
    copies = np.clip(round(counts.max() / counts.min()) - 1, 1, MOST_COPIES)
    return np.append(np.arange(len(y)), np.tile(np.flatnonzero(y == counts.argmin()), copies))


@hookimpl
def register_extractors() -> list[Extractor]:
    return [
        Extractor(
            network.name,
            read_crop,
            partial(embed, network),
            network.columns,
            options=OPTIONS,
            weights=network.weights,
            libraries=(*LIBRARIES, "torch", "timm", "safetensors"),
            extra="imaging",
            default=network is RESNET,
            cost=network.cost,
            about=f"{network.title} pretrained on ImageNet, on a square crop",
            **READING,
        )
        for network in NETWORKS
    ]


@hookimpl
def register_models() -> list[Model]:
    shared: dict[str, Any] = {"space": SPACE, "takes_weights": True, "cost": 20_000}
    return [
        *(
            Model(
                network.name,
                partial(fine_tuned, network),
                defaults=TUNING,
                images=network.name,
                about=f"{network.title} fine-tuned in stages",
                **shared,
            )
            for network in NETWORKS
        ),
        Model(
            "contrastive_fusion",
            contrastive_fusion,
            defaults=FUSION,
            images=RESNET.name,
            with_table=True,
            about="Contrastive fusion of ResNet-50 with an encoder of the table",
            **shared,
        ),
    ]


@hookimpl
def register_imbalance() -> list[Imbalance]:
    about = f"Up to {MOST_COPIES} distorted copies of each training image of the rarer class"
    return [Imbalance("augment", rows=augmented_rows, about=about)]
