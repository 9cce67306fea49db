"""Every format gives the same slice, and a bad file says what is wrong with it."""

import numpy as np
import pytest

from penux_bench import ImageFiles
from penux_plugins.imaging.crops import OPTIONS, read_crop
from penux_plugins.imaging.scans import identify, read_scan
from tests.plugins.imaging.drawn import ellipse, png

nibabel = pytest.importorskip("nibabel")
pydicom = pytest.importorskip("pydicom")

PIXELS = np.random.default_rng(0).integers(0, 200, (30, 40)).astype("u1")
MASK = ellipse((30, 40), (10, 26), (5, 8))
# Columns 0.5 mm and rows 0.8 mm apart, counted as DICOM counts them.
AFFINE = np.diag([-0.5, -0.8, 1, 1])


def nifti(path, values, affine=AFFINE):
    nibabel.save(nibabel.Nifti1Image(np.swapaxes(values, 0, 1).astype("i2"), affine), path)
    return path


def dicom(path, values, colours="MONOCHROME2", **tags):
    file = pydicom.Dataset()
    file.SOPClassUID = pydicom.uid.CTImageStorage
    file.set_pixel_data(values, colours, 8 * values.itemsize)
    file.update(tags)
    file.save_as(path, enforce_file_format=True)
    return path


PLACED = {
    "PixelSpacing": [0.8, 0.5],
    "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
    "ImagePositionPatient": [0, 0, 0],
}


def flipped_mask(folder):
    affine = AFFINE @ [[1, 0, 0, 0], [0, -1, 0, 29], [0, 0, 1, 0], [0, 0, 0, 1]]
    return nifti(folder / "m.nii", MASK[::-1], affine)


def volumes(folder):
    mask = np.dstack([ellipse((30, 40), (10, 26), (2, 2)), MASK, MASK & False])
    image = np.dstack([PIXELS // 2, PIXELS, PIXELS // 3])
    return nifti(folder / "i.nii.gz", image), nifti(folder / "m.nii.gz", mask)


def nearly_opaque():
    layers = np.dstack([MASK * 255] * 3 + [np.full(MASK.shape, 255)]).astype("u1")
    layers[0, 0, 3] = 0
    return layers


def masked_by(values):
    return lambda d: (png(d / "i.png", PIXELS), png(d / "m.png", values))


PAIRS = {
    "background 1, lesion 2": masked_by(MASK.astype("u1") + 1),
    "one transparent pixel": masked_by(nearly_opaque()),
    "png": lambda d: (png(d / "i.png", PIXELS), png(d / "m.png", MASK)),
    "grey as colour, mask of ones": lambda d: (
        png(d / "i.png", np.dstack([PIXELS] * 3)),
        png(d / "m.png", MASK.astype("u1")),
    ),
    "16 bits, jpeg mask": lambda d: (
        png(d / "i.png", PIXELS.astype("u2")),
        png(d / "m.jpg", MASK, quality=95),
    ),
    "black on a transparent layer": lambda d: (
        png(d / "i.png", PIXELS),
        png(d / "m.png", np.dstack([MASK * 0] * 3 + [MASK * 255]).astype("u1")),
    ),
    "dicom rescaled, no suffix": lambda d: (
        dicom(d / "IM1", PIXELS.astype("u2") + 1024, RescaleSlope=1, RescaleIntercept=-1024),
        png(d / "m.png", MASK),
    ),
    "dicom inverted": lambda d: (
        dicom(d / "i.dcm", 255 - PIXELS, "MONOCHROME1"),
        png(d / "m.png", MASK),
    ),
    "dicom with nifti": lambda d: (dicom(d / "i.dcm", PIXELS, **PLACED), flipped_mask(d)),
    "nifti": lambda d: (nifti(d / "i.nii", PIXELS), nifti(d / "m.nii", MASK)),
    "nifti stored upside down": lambda d: (nifti(d / "i.nii", PIXELS), flipped_mask(d)),
    "volume": volumes,
}


@pytest.mark.parametrize("pair", PAIRS)
def test_every_format_gives_the_same_slice(tmp_path, pair):
    scan = read_scan(ImageFiles(*PAIRS[pair](tmp_path)))
    np.testing.assert_array_equal(scan.grey, PIXELS)
    np.testing.assert_array_equal(scan.mask, MASK)


@pytest.mark.parametrize("pair", sorted(PAIRS.keys() - {"volume"}))
def test_an_image_is_known_by_its_pixels_in_every_format(tmp_path, pair):
    found = identify(PAIRS[pair](tmp_path)[0])
    assert found == identify(png(tmp_path / "same.png", PIXELS))
    assert found != identify(png(tmp_path / "other.png", PIXELS + MASK))


def test_pixel_size_comes_from_the_header_unless_the_cohort_states_it(tmp_path):
    for image in dicom(tmp_path / "i.dcm", PIXELS, **PLACED), nifti(tmp_path / "i.nii", PIXELS):
        assert read_scan(ImageFiles(image)).spacing == pytest.approx((0.8, 0.5))
        assert read_scan(ImageFiles(image, pixel_size=2)).spacing == (2, 2)
    assert read_scan(ImageFiles(png(tmp_path / "i.jpg", PIXELS, dpi=(72, 72)))).spacing is None


def cut_short(path):
    path.write_bytes(path.read_bytes()[:200])
    return path


FAULTS = {
    "seems inverted": masked_by(~MASK),
    "covers the whole image": masked_by(MASK | True),
    "fewer than 4 pixels": masked_by(ellipse((30, 40), (10, 26), (0.5, 0.5))),
    "is a line around a region": masked_by(MASK & ~ellipse((30, 40), (10, 26), (4, 7))),
    "i.png cannot be read": lambda d: (cut_short(png(d / "i.png", PIXELS)), None),
    "i.dcm cannot be read": lambda d: (cut_short(dicom(d / "i.dcm", PIXELS)), None),
    "i.nii cannot be read": lambda d: (cut_short(nifti(d / "i.nii", PIXELS)), None),
    "several frames": lambda d: (dicom(d / "i.dcm", np.stack([PIXELS] * 2)), None),
    "is blank": lambda d: (png(d / "i.png", PIXELS * 0), None),
    "3 slices and no mask": lambda d: (volumes(d)[0], None),
    "m.png is empty": lambda d: (png(d / "i.png", PIXELS), png(d / "m.png", MASK & False)),
    "is 30 × 40 but its image is 40 × 30": lambda d: (
        png(d / "i.png", PIXELS),
        png(d / "m.png", MASK.T),
    ),
    "looks like an image": lambda d: (png(d / "m.png", MASK), png(d / "i.png", PIXELS)),
    "save both as NIfTI": lambda d: (png(d / "i.png", PIXELS), nifti(d / "m.nii", MASK)),
    "does not lie on": lambda d: (
        nifti(d / "i.nii", PIXELS),
        nifti(d / "m.nii", MASK, np.diag([-1, -1.6, 1, 1])),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_says_what_is_wrong(tmp_path, fault):
    with pytest.raises(ValueError, match=fault):
        read_scan(ImageFiles(*FAULTS[fault](tmp_path)))


def test_a_round_lesion_on_oblong_pixels_is_cropped_round_and_central(tmp_path):
    mask = ellipse((60, 80), (25, 40), (10, 16))
    files = ImageFiles(nifti(tmp_path / "i.nii", mask * 1000), nifti(tmp_path / "m.nii", mask))
    lesion = np.argwhere(read_crop(files, **OPTIONS)[0] > 127)
    np.testing.assert_allclose(lesion.mean(axis=0), 63.5, atol=2.5)
    np.testing.assert_allclose(np.ptp(lesion, axis=0), 128 / 1.5, atol=4)
