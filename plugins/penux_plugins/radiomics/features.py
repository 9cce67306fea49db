"""From an outlined slice to its named features."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pywt
from scipy.ndimage import affine_transform

from penux_bench import ImageFiles, InputError
from penux_plugins.imaging.formats import DECODING
from penux_plugins.imaging.scans import read_scan
from penux_plugins.radiomics.intensity import Features, histogram, intensity
from penux_plugins.radiomics.shape import patches, shape
from penux_plugins.radiomics.texture import FAMILIES

WAVELET = "coif1"
BANDS = ("LL", "HL", "LH", "HH")
BORDER = 8
"""Pixels kept around the outline: more than any filter reaches."""
MOST_LEVELS = 1024
MOST_PIXELS = 2**24


@dataclass(frozen=True)
class Slice:
    grey: np.ndarray
    mask: np.ndarray
    spacing: tuple[float, float] | None


@dataclass(frozen=True)
class Region:
    drawn: Slice
    """On the file's own pixels, for shape."""
    resampled: Slice
    """On square pixels, for intensity and texture."""
    bins: int
    bin_width: float | None


def read_region(
    files: ImageFiles,
    spacing: float | None,
    bins: int,
    bin_width: float | None,
    decoding: int = DECODING,
) -> Region:
    if not isinstance(bins, int) or not 2 <= bins <= MOST_LEVELS:
        raise InputError(f"bins is {bins!r}; use a whole number from 2 to {MOST_LEVELS}.")
    for name, value in (("spacing", spacing), ("bin_width", bin_width)):
        if value is not None and not (isinstance(value, int | float) and 0 < value < np.inf):
            raise InputError(f"{name} is {value!r}; use a number above 0.")
    scan = read_scan(files, decoding)
    if scan.mask is None:
        raise ValueError("radiomics needs a mask")
    if spacing and not scan.spacing:
        raise ValueError(f"{files.image.name} has no pixel size to resample from: see --pixel-size")
    drawn = _around_outline(Slice(scan.grey, scan.mask, scan.spacing))
    resampled = _resampled(drawn, spacing)
    if not resampled.mask.any():
        raise ValueError(f"the outline on {files.image.name} is thinner than a resampled pixel")
    if bin_width and np.ptp(resampled.grey[resampled.mask]) / bin_width >= MOST_LEVELS:
        raise ValueError(f"bin_width {bin_width} cuts {files.image.name} into too many grey levels")
    return Region(drawn, resampled, bins, bin_width)


def _around_outline(whole: Slice) -> Slice:
    inside = np.argwhere(whole.mask)
    first, last = np.maximum(inside.min(axis=0) - BORDER, 0), inside.max(axis=0) + BORDER + 1
    box = np.s_[first[0] : last[0], first[1] : last[1]]
    return Slice(whole.grey[box], whole.mask[box], whole.spacing)


def _resampled(drawn: Slice, spacing: float | None) -> Slice:
    """Bilinear, with the two grids' centres aligned and the mask cut at a half."""
    if drawn.spacing is None:
        return drawn
    size = spacing or min(drawn.spacing)
    step, old = size / np.array(drawn.spacing), np.array(drawn.mask.shape)
    if np.allclose(step, 1, atol=1e-4):
        return drawn
    new = np.ceil(old / step)
    if new.prod() > MOST_PIXELS:
        raise ValueError(f"pixels of {size:g} mm make the outline too large; are sizes in mm?")
    offset, grid = ((old - 1) - step * (new - 1)) / 2, tuple(new.astype(int))
    grey, cover = (
        affine_transform(values, step, offset, grid, order=1, mode="nearest")
        for values in (drawn.grey, drawn.mask.astype(float))
    )
    # Rounding error must not turn a flat region into a textured one.
    return Slice(grey.astype(np.float32).astype(float), cover >= 0.5, (size, size))


def _levels(values: np.ndarray, bins: int, width: float | None) -> tuple[np.ndarray, int]:
    if width:
        levels = (np.floor(values / width) - np.floor(values.min() / width)).astype(int) + 1
        return levels, int(levels.max())
    share = (values - values.min()) / (np.ptp(values) or 1)
    return np.minimum((bins * share).astype(int) + 1, bins), bins


def _first_and_second_order(
    grey: np.ndarray, mask: np.ndarray, bins: int, width: float | None
) -> Features:
    levels = np.zeros(mask.shape, int)
    levels[mask], count = _levels(grey[mask], bins, width)
    families = {"intensity": intensity(grey[mask]), "histogram": histogram(levels[mask], count)}
    families |= {name: family(levels, count) for name, family in FAMILIES.items()}
    return {f"{f}_{name}": value for f, found in families.items() for name, value in found.items()}


def _wavelet_bands(grey: np.ndarray) -> dict[str, np.ndarray]:
    """One undecimated level, so that each band lines up with the mask."""
    rows, columns = grey.shape
    padded = np.pad(grey, [(BORDER, BORDER + size % 2) for size in grey.shape], "symmetric")
    ((smooth, details),) = pywt.swt2(padded, WAVELET, level=1)
    box = np.s_[BORDER : BORDER + rows, BORDER : BORDER + columns]
    return {name: band[box].round(9) for name, band in zip(BANDS, (smooth, *details), strict=True)}


def measure(region: Region) -> Features:
    drawn, even = region.drawn, region.resampled
    outline = shape(drawn.mask, drawn.spacing) | patches(even.grey, even.mask, even.spacing)
    features = {f"shape_{name}": value for name, value in outline.items()}
    features |= _first_and_second_order(even.grey, even.mask, region.bins, region.bin_width)
    for band, values in _wavelet_bands(even.grey).items():
        # A band has no unit in which a bin's width would mean anything.
        found = _first_and_second_order(values, even.mask, region.bins, None)
        features |= {f"wavelet_{band}_{name}": value for name, value in found.items()}
    return features


@cache
def names() -> tuple[str, ...]:
    sample = Slice(np.eye(4), np.ones((4, 4), bool), None)
    return tuple(measure(Region(sample, sample, 2, None)))
