"""Each run's own folder on the site. All of it comes from the run's aggregate tables."""

from pathlib import Path

from penux_bench.digests import digest
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard.document import for_site
from penux_leaderboard.page import page_html
from penux_leaderboard.provenance import drawn_from, files_digest, signature
from penux_leaderboard.site.downloads import KINDS, table_files
from penux_leaderboard.site.entries import Entry

STAMP = ".drawn"
"""A digest of what a folder was drawn from, and of what came of it."""


def _page(run: Run, registry: Registry, source: str | None) -> str:
    """Drawing is the slow part, so the run's own page serves if it is unedited and up to date."""
    if source and Ledger(run.path).is_ours(run.page.name):
        page = run.page.read_bytes().decode()
        if page.endswith(signature(source)):
            return page
    return page_html(run, registry)


def write_cohort(entry: Entry, ledger: Ledger, registry: Registry) -> tuple[list[str], list[Path]]:
    """Gives the names of its tables, and the edited files that it set aside."""
    run, folder = Run(entry.run.path), ledger.folder / entry.folder
    source, names = drawn_from(run, registry), run.manifest["tables"]

    def stamp() -> bytes:
        made = ["index.html", *(f"tables/{name}.{kind}" for name in names for kind in KINDS)]
        return digest(source, files_digest(folder / name for name in made)).encode()

    if source and (folder / STAMP).is_file() and (folder / STAMP).read_bytes() == stamp():
        return names, []
    files = table_files(f"{entry.folder}/tables", run.tables)
    page = _page(run, registry, source)
    files[f"{entry.folder}/index.html"] = for_site(page, "../../").encode()
    edited = ledger.replace(files, owned=[f"{entry.folder}/*"])
    if source and page.endswith(signature(source)):
        ledger.replace({f"{entry.folder}/{STAMP}": stamp()})
    return list(run.tables), edited
