"""Radiomics against the IBSI reference values and against geometry."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("skimage")
pytest.importorskip("pywt")

from penux_bench import ImageFiles
from penux_plugins.radiomics.features import Region, Slice, measure, names, read_region
from penux_plugins.radiomics.intensity import histogram, intensity
from penux_plugins.radiomics.texture import FAMILIES
from tests.plugins.imaging.drawn import ellipse, png

PHANTOM = Path(__file__).parents[3] / "shared" / "cohorts" / "ibsi-phantom"
IBSI_FAMILIES = {
    "intensity": ("Intensity-based statistical", ""),
    "histogram": ("Intensity histogram", ""),
    "glcm": ("Grey level co-occurrence", "2D, averaged"),
    "glrlm": ("Grey level run length", "2D, averaged"),
    "glszm": ("Grey level size zone", "2D"),
    "ngtdm": ("Neighbourhood grey tone difference", "2D"),
}


def on_phantom(family):
    from penux_plugins.imaging.formats import decode

    grey, mask = (decode(PHANTOM / f"{n}.nii.gz").values[..., 0] for n in ("phantom", "mask"))
    levels = np.where(mask > 0, grey, 0).astype(int)
    if family == "intensity":
        return pd.Series(intensity(levels[levels > 0].astype(float)))
    if family == "histogram":
        return pd.Series(histogram(levels[levels > 0], 6))
    return pd.DataFrame([FAMILIES[family](each, 6) for each in np.moveaxis(levels, 2, 0)]).mean()


@pytest.mark.skipif(not PHANTOM.exists(), reason="needs the IBSI phantom")
@pytest.mark.parametrize("family", IBSI_FAMILIES)
def test_the_phantom_gives_every_reference_value_to_three_digits(family):
    title, aggregation = IBSI_FAMILIES[family]
    reference = pd.read_csv(PHANTOM / "reference_values.csv", keep_default_na=False)
    reference = reference[(reference.family == title) & (reference.aggregation == aggregation)]
    ours = on_phantom(family)
    # Features are in the manual's order, but for the mode.
    listed = reference.sort_values(
        "feature",
        kind="stable",
        key=lambda names: np.where(names.str.endswith("mode"), 16.5, range(len(names))),
    )
    expected = dict(zip(ours.index, listed.value.astype(float), strict=True))
    assert {name: float(f"{value:.3g}") for name, value in ours.items()} == expected


def features(folder, image, mask, pixel_size=None, **options):
    files = ImageFiles(png(folder / "i.png", image), png(folder / "m.png", mask), pixel_size)
    settings = {"spacing": None, "bins": 32, "bin_width": None} | options
    return pd.Series(measure(read_region(files, **settings)))


def scene(pixel):
    """An ellipse 24 mm wide and 12 mm high, with waves 5 mm long."""
    size = round(40 / pixel)
    rows, columns = np.indices((size, size)) * pixel
    waves = 128 + 50 * np.sin(rows * 1.26) + 50 * np.sin(columns * 1.26)
    return waves.astype("u1"), ellipse(waves.shape, (size / 2, size / 2), (6 / pixel, 12 / pixel))


@pytest.mark.parametrize("pixel", [0.2, 0.4])
def test_shape_is_in_millimetres(tmp_path, pixel):
    found = features(tmp_path, *scene(pixel), pixel)
    expected = {
        "area": np.pi * 72,
        "perimeter": 58.13,
        "major_axis": 24,
        "minor_axis": 12,
        "maximum_diameter": 24,
        "rectangle_fit": np.pi / 4,
        "solidity": 1,
        "edge_roughness": 1,
    }
    assert {name: found[f"shape_{name}"] for name in expected} == pytest.approx(expected, rel=0.03)


def test_a_common_spacing_makes_texture_agree_between_scanners(tmp_path):
    def contrast(pixel, spacing):
        return features(tmp_path, *scene(pixel), pixel, spacing=spacing).glcm_contrast

    assert contrast(0.1, 0.4) == pytest.approx(contrast(0.2, 0.4), rel=0.05)
    assert contrast(0.1, None) < contrast(0.2, None) / 2


def test_with_no_pixel_size_lengths_are_gaps_and_not_pixels(tmp_path):
    found, known = features(tmp_path, *scene(0.4)), features(tmp_path, *scene(0.4), 0.4)
    assert np.isnan(found.shape_area) and known.notna().all()
    np.testing.assert_allclose(found.dropna(), known[found.notna()], atol=1e-9)


def test_dark_regions_and_bright_spots_are_counted(tmp_path):
    mask, image = ellipse((80, 80), (40, 40), (35, 35)), np.full((80, 80), 120, "u1")
    for centre in (25, 25), (50, 30):
        image[ellipse(image.shape, centre, (6, 6))] = 20
    for centre in (30, 55), (45, 55), (60, 50):
        image[ellipse(image.shape, centre, (2, 2))] = 250
    found = features(tmp_path, image, mask, 0.5)
    assert (found.shape_dark_regions, found.shape_bright_spots) == (2, 3)
    assert found.shape_dark_regions_mean_area == pytest.approx(np.pi * 9, rel=0.3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_any_outline_gives_every_feature_and_texture_ignores_a_quarter_turn(seed):
    rng = np.random.default_rng(seed)
    grey = rng.integers(0, rng.choice([1, 3, 256]), rng.integers(1, 12, 2)).astype(float)
    mask = rng.random(grey.shape) < rng.choice([0, 0.3, 1])
    mask[0, 0] = True
    found, turned = (
        pd.Series(measure(Region(each, each, 8, None)))
        for each in (Slice(grey, mask, (1, 1)), Slice(np.rot90(grey), np.rot90(mask), (1, 1)))
    )
    assert tuple(found.index) == names() and len(found) >= 400
    assert not np.isinf(found).any()
    texture = found.index.str.match("gl|ngtdm")
    np.testing.assert_allclose(found[texture], turned[texture], atol=1e-6)
