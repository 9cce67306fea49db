"""Everything that is drawn from a folder's stored tables."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from penux_bench.api.arguments import require_types
from penux_bench.api.several import one_by_one
from penux_bench.errors import InputError
from penux_bench.notes import notify
from penux_bench.plugin_api.registry import Registry, discover
from penux_bench.results.folder import Folder, writing_to
from penux_bench.results.ledger import Ledger
from penux_bench.results.manifest import FORMAT, Manifest
from penux_bench.results.run import Run, RunLike, opened

SITE, TITLE = "penux-site", "Methods compared across cohorts"


def _draw(run: Run, registry: Registry, with_paper: bool = True) -> None:
    from penux_leaderboard.page import page_html

    Ledger(run.path).replace({run.page.name: page_html(run, registry).encode()})
    if with_paper:
        from penux_leaderboard.manuscript.files import write_files

        write_files(run)


def finish(
    folder: Folder,
    tables: dict[str, pd.DataFrame],
    manifest: Manifest,
    registry: Registry,
    with_paper: bool = True,
) -> Run:
    with folder.finishing(tables, manifest) as run:
        _draw(run, registry, with_paper)
    return Run(folder.path)


def announced(plugins: Iterable[object]) -> Registry:
    """The plugins, with a notice for each that is broken."""
    registry = discover(plugins if isinstance(plugins, Iterable) else [plugins])
    notify(f"The plugin {source} failed to load: {why}" for source, why in registry.broken.items())
    return registry


def report(
    run: RunLike, *, dictionary: str | Path | None = None, plugins: Iterable[object] = ()
) -> Run:
    """Redraw a run's page and manuscript files from its stored tables. Nothing is fitted.

    `dictionary` is a file of labels, units, level names and ranges, which the run then keeps.
    `plugins` are `PageSection`s to draw beside the installed ones.
    """
    if dictionary is not None:
        from penux_bench.results.rewording import reword

        require_types(dictionary=dictionary)
        reword(opened(run), dictionary)
    run, registry = Run(opened(run).path), announced(plugins)
    with writing_to(run.path, "Copy the run to a folder of your own, and redraw it there."):
        if run.manifest["format"] != FORMAT:
            return finish(Folder(run.path), run.tables, run.manifest, registry)
        _draw(run, registry)
    return run


def publish(
    *runs: RunLike | Iterable[RunLike],
    out: str | Path = SITE,
    title: str = TITLE,
    plugins: Iterable[object] = (),
) -> Path:
    """Turn runs, validations and exports into a static site, and give its front page.

    Give them one by one or as a list. `plugins` are as for `report`.
    """
    from penux_bench.apply.export.opening import export_file
    from penux_leaderboard.site.build import build_site

    require_types(out=out, title=title)
    sources = [source for given in runs for source in one_by_one(given)]
    if not sources:
        raise InputError("Give at least one run, validation or export: publish(run, out=SITE).")
    exports = [file for source in sources if (file := export_file(source))]
    folders = [opened(source).path for source in sources if not export_file(source)]
    site = Path(out or SITE)
    with writing_to(site):
        return build_site(
            folders, site, title or TITLE, exports=exports, registry=announced(plugins)
        )
