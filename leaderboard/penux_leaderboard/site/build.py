"""Write the site, one cohort at a time."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from penux_bench.errors import InputError
from penux_bench.notes import notify
from penux_bench.phrases import counted
from penux_bench.plugin_api.registry import Registry, discover
from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard.document import Document, for_site
from penux_leaderboard.figures import library
from penux_leaderboard.site.cohort_pages import write_cohort
from penux_leaderboard.site.comparison import Suite
from penux_leaderboard.site.counting import count_entries
from penux_leaderboard.site.downloads import METHODS, csv_bytes, downloads, site_tables, table_files
from penux_leaderboard.site.entries import read_entries
from penux_leaderboard.site.front import front_sections
from penux_leaderboard.site.models import FOLDER as MODELS
from penux_leaderboard.site.models import model_files, models_section, read_models
from penux_leaderboard.site.standing import Standing

FORMER_LISTING = ".penux-site.json"
HOSTING = {".git", ".github", ".gitignore", ".nojekyll", "CNAME", "LICENSE", "README.md"}


def build_site(
    folders: Iterable[str | Path],
    out: str | Path,
    title: str,
    *,
    exports: Iterable[Path] = (),
    standing: Callable[[Run], Standing | None] | None = None,
    failures: Mapping[str, str] = {},
    registry: Registry | None = None,
) -> Path:
    """`standing` is given each run with at least its `EVIDENCE` tables. `failures` has the reason
    for each cohort that has no run. `exports` are JSON files."""
    registry = registry or discover()
    entries, site = read_entries(folders, registry, standing), Path(out).expanduser()
    models = read_models(exports)
    ledger = claim_site(site, [entry.run.path for entry in entries])
    edited = ledger.replace(
        {".nojekyll": b"", library.FILE: library.library_source().encode()}, ["*.min.js"]
    )
    published = {}
    for entry in entries:
        published[entry], set_aside = write_cohort(entry, ledger, registry)
        edited += set_aside

    front = Document()
    files, subtitle = model_files(models), ""
    if entries:
        counting = count_entries(entries)
        suite = Suite(counting.counted)
        tables = site_tables(entries, counting, suite)
        front.add(front_sections(entries, counting, suite, tables, failures))
        front.add([downloads(tables, published)])
        cohorts = counted(len(counting.counted) or len(entries), "cohort")
        subtitle = f"Prediction models on {cohorts}"
        files |= {**table_files("tables", tables), METHODS: csv_bytes(suite.methods_table())}
    front.add([models_section(models)])
    files["index.html"] = for_site(front.html(title, subtitle), "").encode()
    gone = _folders(ledger.names) - _folders(files) - {entry.folder for entry in entries}
    owned = [METHODS, "tables/*", *(f"{folder}/*" for folder in gone)]
    edited += ledger.replace(files, owned)
    notify(f"Your edited file is kept as {path}, which is part of the site." for path in edited)
    for folder in gone:
        for empty in (site / folder / "tables", site / folder):
            with suppress(OSError):
                empty.rmdir()
    return site / "index.html"


def _folders(names: Iterable[str]) -> set[str]:
    """Those of the runs and the exports."""
    inside = (name.split("/") for name in names)
    return {"/".join(parts[:2]) for parts in inside if parts[0] in ("runs", MODELS)}


def refuse_runs_inside(site: Path, runs: Iterable[Path]) -> None:
    for run in runs:
        if run.resolve().is_relative_to(site.resolve()):
            raise InputError(
                f"{site} holds the run {run}, whose private folder would be published "
                "with it. Choose another --out."
            )


def claim_site(site: Path, runs: Iterable[Path]) -> Ledger:
    refuse_runs_inside(site, runs)
    ledger = Ledger(site)
    with suppress(OSError, ValueError, TypeError):
        # Version 0.1 listed only names, so its files are taken as unedited.
        listed = [site / name for name in json.loads((site / FORMER_LISTING).read_bytes())]
        listed = [path for path in listed if path.resolve().is_relative_to(site.resolve())]
        ledger.record(
            {p.relative_to(site).as_posix(): p.read_bytes() for p in listed if p.is_file()}
        )
        (site / FORMER_LISTING).unlink()
    is_free = not site.exists() or (site.is_dir() and {p.name for p in site.iterdir()} <= HOSTING)
    if not is_free and ledger.names.isdisjoint({"index.html", library.FILE}):
        raise InputError(f"{site} exists and is not a penux-bench site. Choose another --out.")
    return ledger
