"""Write the site. Pages are redrawn from each run's aggregate tables; no file is copied."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from penux_bench.errors import InputError
from penux_bench.files import csv_text
from penux_bench.notes import notify
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard.document import render
from penux_leaderboard.page import page_html
from penux_leaderboard.site.entries import all_results, independent, read_entries
from penux_leaderboard.site.front import front_sections
from penux_leaderboard.site.ranks import mean_ranks
from penux_leaderboard.site.standing import Standing
from penux_leaderboard.wording import count

FORMER_LISTING = ".penux-site.json"
HOSTING = {".git", ".github", ".gitignore", ".nojekyll", "CNAME", "LICENSE", "README.md"}


def build_site(
    folders: Iterable[str | Path],
    out: str | Path,
    title: str,
    *,
    standing: Callable[[Run], Standing | None] | None = None,
    failures: Mapping[str, str] = {},
    registry: Registry | None = None,
) -> Path:
    entries, site = read_entries(folders, standing), Path(out).expanduser()
    ledger = claim_site(site, [entry.run.path for entry in entries])
    results = all_results(entries)
    aucs = results.pivot(index="pipeline", columns="cohort", values="auc")
    ranks = mean_ranks(aucs[independent(entries)])
    tables = {"results": results, "auc_matrix": aucs[[e.name for e in entries]].reset_index()}
    if ranks:
        tables["mean_ranks"] = ranks.table
    credits = {about.get("credit") for e in entries if (about := e.run.manifest["dataset"])}
    files = {".nojekyll": "", **_table_files("tables", tables)}
    files["index.html"] = render(
        title,
        front_sections(entries, results, ranks, list(tables)),
        subtitle=f"Prediction models on {count(len(entries), 'cohort')}",
        footer=" ".join(f"Data: {credit}" for credit in sorted(filter(None, credits))),
    )
    for entry in entries:
        files[f"{entry.folder}/index.html"] = _with_way_back(page_html(entry.run, registry))
        files |= _table_files(f"{entry.folder}/tables", entry.run.tables)
    _write(ledger, files)
    return site / "index.html"


def _with_way_back(page: str) -> str:
    back = '<p><a href="../../index.html">← All cohorts</a></p>'
    return page.replace("<h1", f"{back}<h1", 1)


def _table_files(folder: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    files = {}
    for name, table in tables.items():
        files[f"{folder}/{name}.csv"] = csv_text(table)
        files[f"{folder}/{name}.json"] = table.to_json(orient="records", force_ascii=False)
    return files


def claim_site(site: Path, runs: Iterable[Path]) -> Ledger:
    for run in runs:
        if run.resolve().is_relative_to(site.resolve()):
            raise InputError(
                f"{site} holds the run {run}, whose private folder would be published "
                "with it. Choose another --out."
            )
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
    if not is_free and "index.html" not in ledger.names:
        raise InputError(f"{site} exists and is not a penux-bench site. Choose another --out.")
    return ledger


def _write(ledger: Ledger, files: dict[str, str]) -> None:
    contents = {name: text.encode() for name, text in files.items()}
    edited = ledger.replace(contents, owned=("tables/*", "runs/*"))
    notify(f"Your edited file is kept as {path}, which is part of the site." for path in edited)
    for name in ledger.names - files.keys():
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):
                (ledger.folder / folder).rmdir()
