"""Distorted copies of a training image."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

DEGREES = 20
ZOOM = (0.9, 1.15)
BRIGHTNESS = (0.85, 1.15)


def distorted(image: Tensor, rng: np.random.Generator, upside_down: bool) -> Tensor:
    """Rotated, flipped, zoomed and brightened. `image` is a batch of one, from 0 to 1."""
    angle = np.radians(rng.uniform(-DEGREES, DEGREES))
    turn = np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0]])
    across, down = rng.choice([-1, 1], 2)
    matrix = turn * [across, down if upside_down else 1, 0] / rng.uniform(*ZOOM)
    grid = functional.affine_grid(
        torch.tensor(matrix[np.newaxis], dtype=image.dtype), list(image.shape), align_corners=False
    )
    # Black corners would mark a copy, and so its class.
    moved = functional.grid_sample(
        image, grid, mode="bicubic", padding_mode="reflection", align_corners=False
    )
    return (moved * rng.uniform(*BRIGHTNESS)).clamp(0, 1)
