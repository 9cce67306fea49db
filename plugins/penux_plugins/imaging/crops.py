"""The square of pixels that a network sees."""

from collections.abc import Sequence

import numpy as np

from penux_bench import ImageFiles, InputError
from penux_plugins.imaging.formats import DECODING
from penux_plugins.imaging.scans import Scan, read_scan

OPTIONS = {"size": 128, "margin": 0.25, "window": None, "decoding": DECODING}
SIZES = range(32, 1025)
PERCENTILES = (0.5, 99.5)


def read_crop(
    files: ImageFiles,
    size: int,
    margin: float,
    window: Sequence[float] | None,
    decoding: int = DECODING,
) -> np.ndarray:
    """Bytes, 3 by `size` by `size`: the outline with a margin or, with no mask, the whole image."""
    from PIL import Image

    _check(size, margin, window)
    scan = read_scan(files, decoding)
    picture = Image.fromarray(_as_bytes(scan, window)).convert("RGB")
    # Cropping fills with black where the square leaves the image.
    square = picture.crop(_square(scan, margin)).resize((size, size), Image.Resampling.BICUBIC)
    return np.ascontiguousarray(np.asarray(square).transpose(2, 0, 1))


def _check(size: object, margin: object, window: object) -> None:
    if not isinstance(size, int) or size not in SIZES:
        raise InputError(f"size is {size!r}; use a whole number from {SIZES[0]} to {SIZES[-1]}.")
    if not isinstance(margin, int | float) or not 0 <= margin <= 10:
        raise InputError(f"margin is {margin!r}; use a share of the outline's size, from 0 to 10.")
    match window:
        case None:
            pass
        case [int() | float() as low, int() | float() as high] if low < high:
            pass
        case _:
            raise InputError(f"window is {window!r}; use a low and a high value, as [-160, 240].")


def _as_bytes(scan: Scan, window: Sequence[float] | None) -> np.ndarray:
    pixels = scan.pixels[..., 0] if scan.pixels.shape[2] == 1 else scan.pixels
    if window is None and pixels.dtype == np.uint8:
        return pixels
    low, high = window or np.percentile(pixels, PERCENTILES)
    if low == high:
        low, high = float(pixels.min()), float(pixels.max())
    return (255 * np.clip((pixels.astype(float) - low) / (high - low), 0, 1)).round().astype("u1")


def _square(scan: Scan, margin: float) -> tuple[int, int, int, int]:
    """Square in millimetres, so that the lesion keeps its shape."""
    first, last = np.zeros(2), np.array(scan.pixels.shape[:2])
    if scan.mask is not None:
        inside = np.argwhere(scan.mask)
        first, last = inside.min(axis=0), inside.max(axis=0) + 1
    spacing = np.array(scan.spacing or (1.0, 1.0))
    side = ((last - first) * spacing).max() * (1 if scan.mask is None else 1 + 2 * margin)
    top, left = np.floor((first + last - side / spacing) / 2 + 0.5).astype(int).tolist()
    height, width = np.maximum(side / spacing, 1).round().astype(int).tolist()
    return left, top, left + width, top + height
