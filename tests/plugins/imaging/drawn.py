"""Tiny generated images, their files and a cohort of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

Image = pytest.importorskip("PIL.Image")


def ellipse(shape, centre, radii):
    rows, columns = np.indices(shape)
    return ((rows - centre[0]) / radii[0]) ** 2 + ((columns - centre[1]) / radii[1]) ** 2 <= 1


def png(path: Path, values: np.ndarray, **options) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values.astype("u1") * 255 if values.dtype == bool else values).save(
        path, **options
    )
    return path


def saved_again(source: Path, path: Path) -> None:
    """The same pixels in other bytes."""
    with Image.open(source) as image:
        image.convert("RGB").save(path, compress_level=0)


def lesion(rng, event):
    """Events are brighter and taller."""
    mask = ellipse((40, 48), (20, 24), (rng.uniform(5, 8) + 5 * event, rng.uniform(8, 12)))
    return (rng.integers(40, 90, mask.shape) + mask * (30 + 90 * event)).astype("u1"), mask


def cohort(folder: Path, rows: int = 40, seed: int = 0) -> Path:
    """The image tells the outcome; the table is noise."""
    rng, records = np.random.default_rng(seed), []
    for row in range(rows):
        event = int(row % 5 < 2)
        image, mask = lesion(rng, event)
        png(folder / "images" / f"{row}.png", image)
        png(folder / "masks" / f"{row}.png", mask)
        records.append(
            {
                "patient_id": f"P{seed}-{row:03}",
                "label": event,
                "scan": f"images/{row}.png",
                "outline": f"masks/{row}.png",
                "mm": 0.5,
                "age": round(rng.normal(60, 10), 2),
                "side": rng.choice(["left", "right"]),
            }
        )
    pd.DataFrame(records).to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


def random_weights(folder: Path, name: str) -> Path:
    """An untrained network whose layers pass on a signal, in place of a download."""
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    model = timm.create_model(name, **({"zero_init_last": False} if "resnet" in name else {}))
    for layer in model.modules():
        layer.momentum = 1.0
    with torch.no_grad():
        model(torch.randn(16, 3, 32, 32) + torch.randn(16, 1, 1, 1))
    folder.mkdir(exist_ok=True)
    save_file(model.state_dict(), folder / f"{name}.safetensors")
    return folder
