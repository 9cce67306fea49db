"""A slice reads the same however its file stores it, and locked models keep their reading."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_bench import ImageFiles
from penux_plugins.imaging.scans import former_hashes, identify, read_scan
from tests.plugins.imaging.drawn import lesion, png
from tests.plugins.imaging.test_image_files import (
    AFFINE,
    MASK,
    PIXELS,
    PLACED,
    dicom,
    nibabel,
    nifti,
    pydicom,
    volumes,
)

STORAGES = [
    np.column_stack([order, signs])
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]


def stored_as(path, storage):
    nibabel.save(
        nibabel.load(path).as_reoriented(storage), new := path.with_name(f"as_{path.name}")
    )
    return new


def assert_is_the_slice(image, mask):
    scan = read_scan(ImageFiles(image, mask))
    np.testing.assert_array_equal(scan.grey, PIXELS)
    np.testing.assert_array_equal(scan.mask, MASK)
    assert scan.spacing == pytest.approx((0.8, 0.5))


def test_every_order_of_axes_gives_the_slice_that_dicom_gives(tmp_path):
    flat = [nifti(tmp_path / f"{n}.nii", a[..., None]) for n, a in (("a", PIXELS), ("b", MASK))]
    as_dicom = dicom(tmp_path / "i.dcm", PIXELS, **PLACED)
    volume = volumes(tmp_path)
    for (image, mask), same in ((flat, as_dicom), (volume, volume[0])):
        for storage, masks in zip(STORAGES, STORAGES[::-1], strict=True):
            turned = stored_as(image, storage)
            assert_is_the_slice(turned, stored_as(mask, masks))
            assert identify(turned) == identify(same)


def test_thick_coronal_slices_stay_coronal(tmp_path):
    coronal = np.array([[-0.5, 0, 0, 0], [0, 0, 4, 0], [0, -0.8, 0, 0], [0, 0, 0, 1]])
    image = nifti(tmp_path / "i.nii", np.dstack([PIXELS // 2, PIXELS]), coronal)
    mask = nifti(tmp_path / "m.nii", np.dstack([MASK & False, MASK]), coronal)
    for storage in STORAGES[::5]:
        assert_is_the_slice(stored_as(image, storage), mask)


def test_a_prone_dicom_turns_with_the_mask_that_was_drawn_on_it(tmp_path):
    prone = PLACED | {"ImageOrientationPatient": [-1, 0, 0, 0, -1, 0]}
    image = dicom(tmp_path / "i.dcm", PIXELS[::-1, ::-1].copy(), **prone)
    assert_is_the_slice(image, png(tmp_path / "m.png", MASK[::-1, ::-1]))
    assert identify(image) == identify(png(tmp_path / "export.png", PIXELS[::-1, ::-1]))


def nested(**tags):
    item = pydicom.Dataset()
    item.update(tags)
    return [item]


@pytest.mark.parametrize("where", ["Shared", "PerFrame"])
def test_an_enhanced_dicom_has_its_rescale_and_spacing(tmp_path, where):
    groups = nested(
        PixelValueTransformationSequence=nested(RescaleSlope=1, RescaleIntercept=-1024),
        PixelMeasuresSequence=nested(PixelSpacing=[0.8, 0.5]),
    )
    tags = {f"{where}FunctionalGroupsSequence": groups}
    image = dicom(tmp_path / "i.dcm", PIXELS.astype("u2") + 1024, **tags)
    assert_is_the_slice(image, png(tmp_path / "m.png", MASK))


@pytest.mark.parametrize(("kind", "top"), [("u2", 65535), ("i2", 0)])
def test_monochrome1_is_rescaled_and_then_inverted(tmp_path, kind, top):
    tags = {"RescaleSlope": 0.5, "RescaleIntercept": -1024}
    image = dicom(tmp_path / "i.dcm", 2 * (PIXELS.astype(kind) + 1024), "MONOCHROME1", **tags)
    np.testing.assert_array_equal(read_scan(ImageFiles(image)).grey, top - PIXELS.astype(int))


def study(folder, seed, affine):
    folder.mkdir()
    rng, rows = np.random.default_rng(seed), []
    for row in range(30):
        pair = lesion(rng, row % 2)
        image, mask = (nifti(folder / f"{n}{row}.nii", a, affine) for n, a in enumerate(pair))
        rows.append({"label": row % 2, "scan": image.name, "outline": mask.name})
    pd.DataFrame(rows).to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


@pytest.fixture(scope="module")
def earlier_run(tmp_path_factory):
    """With a recipe as it was written before slices were turned."""
    folder = tmp_path_factory.mktemp("earlier")
    settings = {"outcome": "label", "positive": "1", "image": "scan", "mask": "outline"}
    settings |= {"extractors": "radiomics", "extractor_options": {"radiomics": {"decoding": 1}}}
    settings |= {"models": "logistic", "imbalance": "none", "folds": 2, "explain": False}
    run = penux_bench.run(study(folder / "old", 0, AFFINE), **settings, jobs=1, out=folder / "run")
    recipe = json.loads((file := run.path / "private/locked/recipe.json").read_bytes())
    del recipe["imaging"]["options"]["radiomics"]["decoding"]
    scans = (folder / "old").glob("0*.nii")
    recipe["imaging"]["contents"] = [former_hashes(scan)[0][:32] for scan in scans]
    file.write_text(json.dumps(recipe))
    return run


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_a_model_locked_on_slices_as_stored_still_gets_them_so(earlier_run, tmp_path):
    risks = [
        penux_bench.predict(earlier_run, study(tmp_path / name, 1, affine), contributions=0).risk
        for name, affine in (("lps", AFFINE), ("ras", abs(AFFINE)))
    ]
    assert risks[0].nunique() > 10
    pd.testing.assert_series_equal(*risks)


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_an_image_is_known_by_the_hash_that_an_earlier_run_stored(earlier_run, tmp_path):
    file = study(tmp_path / "new", 1, AFFINE)
    for row in range(6):
        pixels = read_scan(ImageFiles(earlier_run.path.parent / f"old/0{row}.nii")).grey
        nifti(file.with_name(f"0{row}.nii"), pixels[::-1] if row % 2 else pixels)
    found = penux_bench.validate(earlier_run, file, positive="1", out=tmp_path / "out")
    assert found.tables["left_out"].known_by_values.item() == 6
