"""One row's image and mask as a checked 2-D slice."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from penux_bench import ImageFiles
from penux_plugins.imaging.formats import DECODING, Volume, decode, is_nifti, rim
from penux_plugins.imaging.orientation import upright

LIBRARIES = ("pillow", "pydicom", "nibabel")
LUMINANCE = np.array([0.299, 0.587, 0.114])
MOST_LABELS = 16
GRID_TOLERANCE = 0.02
FEWEST_PIXELS = 4
GLANCE = 32
"""Pixels a side that settle, for most images, which way up to hash them."""


@dataclass(frozen=True)
class Scan:
    pixels: np.ndarray
    """Rows by columns by channels (1 or 3), in the file's own units."""
    mask: np.ndarray | None
    spacing: tuple[float, float] | None
    """Millimetres between rows and between columns, if known."""

    @property
    def grey(self) -> np.ndarray:
        if (self.pixels == self.pixels[..., :1]).all():
            return self.pixels[..., 0].astype(float)
        return self.pixels @ LUMINANCE


def read_scan(files: ImageFiles, decoding: int = DECODING) -> Scan:
    """From a volume, the slice with the largest outline. Raises ValueError for unusable files."""
    image = _decoded(files.image, "image", decoding)
    masks = [_mask_on(image, files.image, files.mask, decoding)] if files.mask else []
    if decoding > 1:
        image, masks = _turned(image, *masks)
    mask, index = None, 0
    if files.mask is not None:
        (outlined,) = masks
        index = int(outlined.sum(axis=(0, 1)).argmax())
        mask = outlined[:, :, index]
        if fault := _fault(mask):
            raise ValueError(f"the mask {files.mask.name} {fault}")
    elif (slices := image.values.shape[2]) > 1:
        raise ValueError(
            f"the image {files.image.name} has {slices} slices and no mask to pick one"
        )
    pixels = image.values[:, :, index]
    if not np.isfinite(pixels).all():
        raise ValueError(f"the image {files.image.name} holds NaN or infinite values")
    if (pixels == pixels[0, 0]).all():
        raise ValueError(f"the image {files.image.name} is blank")
    spacing = (files.pixel_size, files.pixel_size) if files.pixel_size else image.spacing
    if spacing and not all(0 < size < math.inf for size in spacing):
        raise ValueError(f"the image {files.image.name} states a pixel size of {spacing}")
    return Scan(pixels, mask, spacing)


def _turned(image: Volume, *masks: np.ndarray) -> tuple[Volume, list[np.ndarray]]:
    if image.affine is None or image.spacing is None or not image.placed:
        return image, list(masks)
    (values, *turned), order = upright(image.affine, image.values.shape, image.values, *masks)
    sizes = (*image.spacing, float(np.linalg.norm(image.affine[:3, 2])))
    return Volume(values, (sizes[order[0]], sizes[order[1]])), turned


def identify(path: Path) -> str:
    """The same for the same pixels, whatever the format, header, bit depth or way up."""
    views = _ways_up(_turned(decode(path))[0].values)
    step = max(1, max(views[0].shape[:2]) // GLANCE)
    glances = [_hash(view[::step, ::step]) for view in views]
    return min(_hash(v) for v, glance in zip(views, glances, strict=True) if glance == min(glances))


def former_hashes(path: Path) -> list[str]:
    """Under decoding 1, a hash was of the pixels whichever way up they were stored."""
    return list(map(_hash, _ways_up(decode(path, decoding=1).values)))


def _ways_up(values: np.ndarray) -> list[np.ndarray]:
    """PNG and JPEG say nothing of the patient's axes, so a copy may be turned or mirrored."""
    if (values == values[..., :1]).all():
        values = values[..., :1]
    return [np.rot90(side, turns) for side in (values, values[::-1]) for turns in range(4)]


def _hash(values: np.ndarray) -> str:
    hashed = hashlib.sha256(repr(values.shape).encode())
    for row in values:
        hashed.update((row.astype("<f4") + 0.0).tobytes())
    return hashed.hexdigest()


READING: dict[str, Any] = {
    "identify": identify,
    "former_hashes": former_hashes,
    "former_options": {"decoding": 1},
}
"""What every extractor that uses `read_scan` tells core."""


def _decoded(path: Path, role: str, decoding: int) -> Volume:
    try:
        return decode(path, as_mask=role == "mask", decoding=decoding)
    except ValueError as error:
        raise ValueError(f"the {role} {path.name} {error}") from error


def _mask_on(image: Volume, image_path: Path, path: Path, decoding: int) -> np.ndarray:
    mask = _decoded(path, "mask", decoding)
    inside = _inside(np.nan_to_num(mask.values).max(axis=3), path)
    if not inside.any():
        raise ValueError(f"the mask {path.name} is empty")
    shape = image.values.shape[:3]
    if is_nifti(path) != is_nifti(image_path):
        # Programs disagree on which way up a NIfTI array lies, so only coordinates can tell.
        if mask.affine is None or image.affine is None:
            raise ValueError(
                f"nothing says how the mask {path.name} lies on the image {image_path.name}: "
                "save both as NIfTI, or neither"
            )
    elif sorted(inside.shape) != sorted(shape) or (not is_nifti(path) and inside.shape != shape):
        raise ValueError(
            f"the mask {path.name} is {_size(inside.shape)} but its image is {_size(shape)}"
        )
    if mask.affine is None or image.affine is None:
        return inside
    aligned = _aligned(inside, np.linalg.inv(mask.affine) @ image.affine, shape)
    whole = is_nifti(path) != is_nifti(image_path) or aligned.sum() == inside.sum()
    if not (whole and aligned.any()):
        raise ValueError(f"the mask {path.name} does not lie on the pixels of {image_path.name}")
    return aligned


def _fault(mask: np.ndarray) -> str | None:
    """What shows that a mask is no filled outline of a lesion."""
    from scipy.ndimage import binary_erosion, binary_fill_holes, find_objects

    if mask.all():
        return "covers the whole image; outline the lesion on a background of 0"
    if rim(mask).mean() > 0.75:
        return "covers the image's border, so it seems inverted; the background must be 0"
    if (area := int(mask.sum())) < FEWEST_PIXELS:
        return f"marks fewer than {FEWEST_PIXELS} pixels; fill the lesion's outline"
    box = mask[find_objects(mask.astype("u1"))[0]]
    # A thick ring may be a wall that was meant.
    if not binary_erosion(box, iterations=2).any() and binary_fill_holes(box).sum() > 1.5 * area:
        return "is a line around a region; fill the outline"
    return None


def _size(shape: tuple[int, ...]) -> str:
    rows, columns, slices = shape
    return f"{columns} × {rows}" + (f" × {slices}" if slices > 1 else "")


def _inside(values: np.ndarray, path: Path) -> np.ndarray:
    """Every label counts. A smoothed or compressed outline is cut at half its height."""
    # Some programs number the background 1.
    if (lowest := values.min()) > 0 and (values > lowest).any() and (rim(values) == lowest).all():
        values = values - lowest
    labels = len(np.unique(values[values != 0]))
    if not labels or (labels <= MOST_LABELS and path.suffix.lower() not in (".jpg", ".jpeg")):
        return values > 0
    height = values / values.max()
    if np.count_nonzero((height > 0.25) & (height < 0.75)) > np.count_nonzero(height >= 0.75):
        raise ValueError(f"the mask {path.name} looks like an image, not an outline")
    return height >= 0.5


def _aligned(inside: np.ndarray, to_mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The mask in the image's order of axes; empty unless both have the same grid."""
    from scipy.ndimage import affine_transform

    if shape[2] == 1:
        to_mask[:3, 2] = 0
    steps = to_mask.round()
    same_size = np.abs(steps[:3, :2]).sum(axis=0) == 1
    if np.abs(to_mask - steps).max() > GRID_TOLERANCE or not same_size.all():
        return np.zeros(shape, bool)
    return affine_transform(inside.view(np.uint8), steps, output_shape=shape, order=0) > 0
