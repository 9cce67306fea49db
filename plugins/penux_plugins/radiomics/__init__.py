"""Radiomics: shape, intensity and texture of one outlined slice."""

from typing import Any

import numpy as np

from penux_bench import Extractor, ImageFiles, Weights, hookimpl
from penux_plugins.imaging.formats import DECODING
from penux_plugins.imaging.scans import LIBRARIES, READING


def read(files: ImageFiles, **options: Any) -> Any:
    from penux_plugins.radiomics.features import read_region

    return read_region(files, **options)


def extract(region: Any, weights: Weights | None) -> np.ndarray:
    from penux_plugins.radiomics.features import measure

    return np.fromiter(measure(region).values(), float)


def columns() -> tuple[str, ...]:
    from penux_plugins.radiomics.features import names

    return names()


@hookimpl
def register_extractors() -> list[Extractor]:
    return [
        Extractor(
            "radiomics",
            read,
            extract,
            columns,
            options={"spacing": None, "bins": 32, "bin_width": None, "decoding": DECODING},
            needs_mask=True,
            libraries=(*LIBRARIES, "scikit-image", "PyWavelets"),
            extra="radiomics",
            default=True,
            cost=20,
            about="Shape, and IBSI intensity and texture on the slice and four wavelet bands",
            **READING,
        )
    ]
