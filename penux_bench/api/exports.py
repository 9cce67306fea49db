"""`export`."""

from collections.abc import Iterable
from pathlib import Path

from penux_bench.api.arguments import require_types
from penux_bench.api.objects.plugins import as_plugins
from penux_bench.apply.export.building import exported
from penux_bench.apply.export.opening import export_file
from penux_bench.apply.locked.models import Locked
from penux_bench.errors import InputError
from penux_bench.files import replacing
from penux_bench.results.folder import writing_to
from penux_bench.results.ledger import LEDGER, Ledger
from penux_bench.results.rewording import reworded
from penux_bench.results.run import RunLike, opened
from penux_leaderboard.export_files import NAMES, export_files

# A file browser leaves these in any folder that it has shown.
BROWSER_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}


def export(
    run: RunLike,
    out: str | Path,
    *,
    pipeline: str | None = None,
    dictionary: str | Path | None = None,
    plugins: Iterable[object] = (),
) -> Path:
    """Write one locked model to a folder that holds no patient's row and no code to run:
    the model as JSON, a model card and an offline calculator. Gives the folder."""
    require_types(out=out, pipeline=pipeline, dictionary=dictionary)
    if not out:
        raise InputError("out must name the export's folder, such as 'my-model'.")
    if export_file(run):
        raise InputError(f"{run} is an export already. Give the folder of its run.")
    folder, run = Path(out).expanduser(), opened(run)
    _refuse_if_taken(folder)
    if dictionary is not None:
        run = reworded(run, Path(dictionary).expanduser())
    locked = Locked.of(run, as_plugins(plugins))
    files = export_files(exported(run, locked, locked.named(pipeline)))
    with writing_to(folder):
        _refuse_if_taken(folder)
        Ledger(folder).record(files)
        # An export that is cut short must not pair one model's calculator with another's JSON.
        for name in NAMES:
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            with replacing(folder / name) as file:
                file.write(content)
    return folder


def _refuse_if_taken(folder: Path) -> None:
    """The folder will be sent whole, so it may hold nothing but an earlier, unchanged export."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"--out: {folder} is a file. Name a new folder.")
    ledger = Ledger(folder)
    for name in sorted({entry.name for entry in folder.iterdir()} - {LEDGER, *BROWSER_FILES}):
        if name not in NAMES or not ledger.is_ours(name):
            raise InputError(
                f"--out: {folder} holds {name}, which export did not write or which has been "
                "changed. An export is sent whole, so name a new or empty folder."
            )
