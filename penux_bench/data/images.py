"""A table's image columns as files, each known by its content."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import cpu_count

from penux_bench.data.audit.patients import join_alike
from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.table import Table
from penux_bench.data.cohort import Cohort, Column
from penux_bench.data.roles import Declared, pixel_sizes
from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_bench.phrases import counted
from penux_bench.plugin_api.extractor import Extractor, ImageFiles
from penux_bench.settings.cohort import CohortSettings

MOST_REPORTED = 20


@dataclass(frozen=True)
class Image:
    files: ImageFiles
    row: int
    content: str
    """A hash of the pixels or, failing that, the file. Rows that share it show one patient."""
    file_hash: str
    key: str
    """A hash of the image, its mask and its pixel size."""
    problem: str | None = None


def with_images(
    cohort: Cohort, declared: Declared, settings: CohortSettings, readers: Sequence[Extractor]
) -> Cohort:
    named, sizes = declared.imaging, pixel_sizes(declared, settings.pixel_size)
    images = find_images(declared.table, named["image"], named.get("mask"), sizes, cohort.rows)
    images = identified(images, readers)
    columns = {"image": Column(named["image"])}
    if name := named.get("pixel size"):
        columns["pixel size"] = Column(name, None, declared.codes(name))
    patient, audit = join_alike(cohort.patient, [i.content for i in images]), cohort.audit.copy()
    if joined := audit["patients"] - int(patient.max()) - 1:
        note = (
            f"Found {counted(joined, 'patient key')} with the same image as another key. Rows with "
            "one image count as one patient, so no split parts them."
        )
        audit |= {"patients": audit["patients"] - joined, "notes": [*audit["notes"], note]}
    study = replace(cohort.study, audit=audit, image_columns=columns)
    return replace(cohort, patient=patient, images=np.array(images, object), origin=study)


def find_images(
    table: Table, image: str, mask: str | None, sizes: np.ndarray, rows: Iterable[int]
) -> list[Image]:
    """`sizes` has each row's pixel size, or NaN. `refuse_bad_images` reports the problems."""
    named = {"image": image} | ({"mask": mask} if mask else {})
    cells = {
        role: spellings(table.columns[name]).texts("").tolist() for role, name in named.items()
    }
    found = []
    for row in map(int, rows):
        paths = {role: _path(table.folder, texts[row]) for role, texts in cells.items()}
        size = None if np.isnan(sizes[row]) else float(sizes[row])
        files = ImageFiles(paths["image"], paths.get("mask"), size)
        try:
            hashes = [_hashed(role, cells[role][row], path) for role, path in paths.items()]
            if size is not None and size <= 0:
                raise ValueError(f"the pixel size is {size:g}")
        except ValueError as error:
            found.append(Image(files, row, f"row {row}", f"row {row}", "", str(error)))
            continue
        # Saving a table again can change a number's last digits.
        key = digest(hashes, size and f"{size:.9g}")
        found.append(Image(files, row, hashes[0][:32], hashes[0][:32], key))
    return found


def identified(
    images: Sequence[Image], readers: Sequence[Extractor], stored: Iterable[str] = ()
) -> list[Image]:
    """Known by their pixels, since an image that is exported twice gives two different files.

    An image that is among the `stored` under an earlier hash keeps that hash.
    """
    ways, stored = {r.identify: r.former_hashes for r in readers if r.identify}, set(stored)

    def known(image: Image) -> Image:
        for identify, former_hashes in [] if image.problem else ways.items():
            # The file may be of another plugin's format. If not, reading it will name the fault.
            with suppress(ValueError):
                content = identify(image.files.image)[:32]
                if stored and former_hashes and content not in stored:
                    former = {found[:32] for found in former_hashes(image.files.image)}
                    content = min(former & stored, default=content)
                return replace(image, content=content)
        return image

    with ThreadPoolExecutor(cpu_count()) as threads:
        return list(threads.map(known, images))


def usual_pixel_size(images: Iterable[Image | None]) -> float | None:
    """The median of those that the table states."""
    sizes = [image.files.pixel_size for image in images if image and image.files.pixel_size]
    return float(np.median(sizes)) if sizes else None


def _path(folder: Path, text: str) -> Path:
    """A table written on Windows reads the same elsewhere."""
    return (folder / text.replace("\\", "/")).absolute()


def _hashed(role: str, text: str, path: Path) -> str:
    if not text:
        raise ValueError(f"no {role} is named")
    try:
        if not path.is_file():
            raise ValueError(f"the {role} {text} is missing: there is no file {path}")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ValueError(f"the {role} {text} cannot be read ({error.strerror})") from None


def refuse_bad_images(problems: Mapping[int, str]) -> None:
    """`problems` are by row, from 0."""
    if not problems:
        return
    lines = [f"  data row {row + 1}: {problems[row]}" for row in sorted(problems)[:MOST_REPORTED]]
    if more := len(problems) - len(lines):
        lines.append(f"  and {more:,} more")
    raise InputError(
        "\n".join([f"The images of {counted(len(problems), 'row')} cannot be used:", *lines])
        + "\nMend the files or remove the rows. Paths start from the table's folder."
    )
