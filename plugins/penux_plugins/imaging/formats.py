"""Decode one PNG, JPEG, DICOM or NIfTI file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

MOST_VALUES = 2**28
MILLIMETRES = {"meter": 1000.0, "micron": 0.001}
CENTIMETRES_CODE = 3
FUNCTIONAL_GROUPS = (
    "PixelValueTransformationSequence",
    "PixelMeasuresSequence",
    "FramePixelDataPropertiesSequence",
    "PlaneOrientationSequence",
    "PlanePositionSequence",
)
DECODING = 2
"""Models locked under decoding 1 learned from slices that lay as stored, with no functional group
read and MONOCHROME1 inverted before its rescale. They must go on seeing images that way."""


@dataclass(frozen=True)
class Volume:
    values: np.ndarray
    """Rows by columns by slices by channels (1 or 3)."""
    spacing: tuple[float, float] | None = None
    """Millimetres between rows and between columns."""
    affine: np.ndarray | None = None
    """From row, column and slice to the patient's right, anterior and superior."""
    placed: bool = False
    """Whether the file states that affine. A NIfTI file that does not is given one."""


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith((".nii", ".nii.gz"))


def decode(path: Path, *, as_mask: bool = False, decoding: int = DECODING) -> Volume:
    """Raises ValueError with the end of a sentence about the file."""
    try:
        if is_nifti(path):
            return _nifti(path)
        with path.open("rb") as file:
            is_dicom = file.read(132)[128:] == b"DICM" or path.suffix.lower() == ".dcm"
        return _dicom(path, decoding) if is_dicom else _raster(path, as_mask)
    # Each decoder has errors of its own for a damaged file.
    except Exception as error:
        reason = " ".join(str(error).replace(str(path), path.name).split())[:200]
        raise ValueError(f"cannot be read as PNG, JPEG, DICOM or NIfTI ({reason})") from error


def rim(values: np.ndarray) -> np.ndarray:
    """The outermost rows and columns."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _one_slice(values: np.ndarray) -> np.ndarray:
    return np.atleast_3d(values)[:, :, np.newaxis]


def _refuse_if_huge(*shape: int) -> None:
    if math.prod(shape) > MOST_VALUES:
        raise ValueError(f"it holds more than {MOST_VALUES:,} values")


def _raster(path: Path, as_mask: bool) -> Volume:
    from PIL import Image, ImageOps

    with Image.open(path, formats=["PNG", "JPEG", "TIFF", "BMP"]) as file:
        if file.format != "MPO" and getattr(file, "n_frames", 1) > 1:
            raise ValueError("it holds several frames; save the one to analyse")
        image = ImageOps.exif_transpose(file)
    if image.mode in ("L", "I", "F") or image.mode.startswith("I;16"):
        return Volume(_one_slice(np.asarray(image)))
    colours = np.asarray(image.convert("RGBA"))
    if not as_mask or (visible := colours[..., 3] > 0).all():
        return Volume(_one_slice(colours[..., :3]))
    # An outline drawn on a transparent layer may have any colour, black included.
    drawn = rim(visible).mean() < 0.5 or not np.ptp(colours[visible, :3], axis=0).any()
    return Volume(_one_slice(colours[..., 3] if drawn else colours[..., :3] * visible[..., None]))


def _dicom(path: Path, decoding: int) -> Volume:
    from pydicom import dcmread
    from pydicom.pixels import apply_color_lut

    file = dcmread(path)
    if int(file.get("NumberOfFrames") or 1) > 1:
        raise ValueError("it holds several frames; save the one to analyse")
    _refuse_if_huge(file.Rows, file.Columns)
    values, colours = file.pixel_array, file.PhotometricInterpretation
    if decoding > 1:
        _lift_functional_groups(file)
    if colours == "PALETTE COLOR":
        values = apply_color_lut(values, file)[..., :3]
    elif colours == "MONOCHROME2":
        values = _rescaled(values, file)
    elif colours == "MONOCHROME1":
        # Low values are white in these.
        top = 0 if file.PixelRepresentation else 2**file.BitsStored - 1
        if decoding == 1:
            values = _rescaled(top - values, file)
        else:
            rescaled = _rescaled(values, file)
            values = top - (values if rescaled is values and top else rescaled.astype(float))
    spacing = _dicom_spacing(file)
    affine = _dicom_affine(file, spacing)
    return Volume(_one_slice(values), spacing, affine, placed=affine is not None)


def _lift_functional_groups(file: Any) -> None:
    """An enhanced file nests the tags that others hold at the top. The frame's own come last."""
    for name in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for groups in file.get(name) or []:
            for group in filter(None, map(groups.get, FUNCTIONAL_GROUPS)):
                file.update(group[0])


def _rescaled(values: np.ndarray, file: Any) -> np.ndarray:
    """Values that the rescale leaves alone keep their type."""
    from pydicom.pixels import apply_modality_lut

    rescaled = apply_modality_lut(values, file)
    return values if np.array_equal(values, rescaled) else rescaled


def _dicom_spacing(file: Any) -> tuple[float, float] | None:
    if stated := file.get("PixelSpacing") or file.get("ImagerPixelSpacing"):
        return float(stated[0]), float(stated[1])
    for region in file.get("SequenceOfUltrasoundRegions", []):
        if region.PhysicalUnitsXDirection == region.PhysicalUnitsYDirection == CENTIMETRES_CODE:
            return 10 * abs(region.PhysicalDeltaY), 10 * abs(region.PhysicalDeltaX)
    return None


def _dicom_affine(file: Any, spacing: tuple[float, float] | None) -> np.ndarray | None:
    axes, corner = file.get("ImageOrientationPatient"), file.get("ImagePositionPatient")
    if not (axes and corner and spacing):
        return None
    across, down = np.array(axes, float).reshape(2, 3)
    affine = np.eye(4)
    affine[:3] = np.column_stack(
        [down * spacing[0], across * spacing[1], np.cross(across, down), np.array(corner, float)]
    )
    # DICOM counts towards the left and the back.
    return np.diag([-1, -1, 1, 1]) @ affine


def _nifti(path: Path) -> Volume:
    import nibabel

    file: Any = nibabel.load(path, mmap=False)
    _refuse_if_huge(*file.shape)
    if len(file.shape) < 2 or math.prod(file.shape[3:]) > 1:
        raise ValueError(f"it has the shape {file.shape}, which is no slice or volume")
    values = np.asanyarray(file.dataobj).reshape(*file.shape[:2], -1)
    # NIfTI stores columns first. The slices lie along the third axis, unless another is flat.
    flat = next((axis for axis in (2, 1, 0) if values.shape[axis] == 1), 2)
    order = [*(axis for axis in (2, 1, 0) if axis != flat), flat]
    unit = MILLIMETRES.get(file.header.get_xyzt_units()[0], 1.0)
    down, across = (float(file.header["pixdim"][1 + axis]) * unit for axis in order[:2])
    affine = np.diag([unit, unit, unit, 1]) @ file.affine[:, [*order, 3]]
    placed = bool(file.header["qform_code"] or file.header["sform_code"])
    return Volume(values.transpose(order)[..., np.newaxis], (down, across), affine, placed)
