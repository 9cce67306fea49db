"""Open a run or an export. An export may come from anyone, so nothing in it is taken on trust."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import ValidationError

from penux_bench.apply.locked.models import Locked
from penux_bench.errors import InputError
from penux_bench.results.run import MANIFEST, Run, opened

if TYPE_CHECKING:
    from penux_bench.apply.export.document import Document

FILE = "model.json"
MOST_BYTES = 200_000_000


def export_file(source: object) -> Path | None:
    """An export is named by its folder or its file. Its file wins over a manifest beside it, so
    that a folder which was sent as an export is never unpickled."""
    if not isinstance(source, str | Path):
        return None
    path = Path(source).expanduser()
    if path.suffix == ".json" and path.name != MANIFEST and not path.is_dir():
        return path
    return path / FILE if (path / FILE).exists() else None


def open_models(source: object, plugins: Iterable[object] = ()) -> tuple[Run, Locked]:
    """For an export, the run has only what its document says of development."""
    if (file := export_file(source)) is None:
        run = opened(source)
        return run, Locked.of(run, plugins)
    from penux_bench.apply.export.exported import Exported
    from penux_bench.apply.export.study import as_run

    document = read_document(file)
    return as_run(file, document), Exported(file, document, plugins)


def read_document(file: Path) -> "Document":
    from penux_bench.apply.export.document import FORMAT, VERSION, Document

    def damaged(why: str) -> InputError:
        return InputError(f"{file} is damaged: {why}. Ask for a new copy, or export it again.")

    if not file.is_file() or file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file} is not an export's {FILE}. Give the folder that export wrote.")
    try:
        content = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        raise damaged("it cannot be read as JSON") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{file} is not a penux-bench export. Give the folder that export wrote.")
    if isinstance(version := content.get("version"), int | float) and version > VERSION:
        raise InputError(f"{file} was written by a newer penux-bench. Upgrade to open it.")
    try:
        document = Document.model_validate(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where, why = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise damaged(f"in {where:.80}, {why:.200}" if where else why) from None
    if document.checksum not in (None, document.digest()):
        raise damaged("the model has changed since it was written")
    usual = np.array([each.stand_ins[:1] for each in document.inputs], float).reshape(1, -1)
    with np.errstate(all="ignore"):
        if not all(np.isfinite(member.output(usual)).all() for member in document.members):
            raise damaged("its formula gives no number")
    return document
