"""TabICL, a transformer that was pretrained on synthetic tables and reads its training rows."""

from pathlib import Path
from typing import Any

from penux_bench import InputError, Model, Weights
from penux_plugins.hub import downloaded

REPOSITORY = "jingang/TabICL"
FILE = "tabicl-classifier-v2-20260212.ckpt"


def checkpoint(folder: Path | None) -> Path:
    if folder is None:
        return downloaded(REPOSITORY, FILE, save_as=FILE)
    if not (folder / FILE).is_file():
        raise InputError(
            f"--weights: {folder} must hold {FILE}, from {REPOSITORY} on the Hugging Face hub."
        )
    return folder / FILE


def tabicl(params: dict[str, Any], seed: int, weights: Weights) -> Any:
    from penux_plugins.models.in_context import InContext

    classifier = InContext(**params, random_state=seed, device="cpu", n_jobs=1)
    classifier.weights = weights
    return classifier


MODELS = [
    Model(
        "tabicl",
        tabicl,
        defaults={"n_estimators": 8},
        other_parameters=("norm_methods", "outlier_threshold", "softmax_temperature"),
        takes_table=True,
        only_when_named=True,
        holds_patients=True,
        sampled_shap=False,
        checkpoint=checkpoint,
        libraries=("tabicl", "torch"),
        extra="foundation",
        most_rows=10_000,
        most_columns=100,
        cost=60_000,
        about="TabICL v2, a pretrained transformer for tables",
    )
]
