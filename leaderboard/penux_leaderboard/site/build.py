"""Write the site. Pages are redrawn from each run's aggregate tables; no file is copied."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from penux_bench.errors import InputError
from penux_bench.files import csv_text, write_json, write_text
from penux_leaderboard.document import render
from penux_leaderboard.page import page_html
from penux_leaderboard.site.entries import all_results, independent, read_entries
from penux_leaderboard.site.front import front_sections
from penux_leaderboard.site.ranks import mean_ranks
from penux_leaderboard.wording import count

LISTING = ".penux-site.json"
"""The files that the last `publish` wrote, and so the only ones that the next may replace."""
HOSTING = {".git", ".github", ".gitignore", ".nojekyll", "CNAME", "LICENSE", "README.md"}


def build_site(folders: Iterable[str | Path], out: str | Path, title: str) -> Path:
    entries, site = read_entries(folders), Path(out).expanduser()
    for entry in entries:
        if entry.run.path.resolve().is_relative_to(site.resolve()):
            raise InputError(
                f"{site} holds the run {entry.run.path}, whose private folder would be published "
                "with it. Choose another --out."
            )
    earlier = _earlier_files(site)
    results = all_results(entries)
    aucs = results.pivot(index="pipeline", columns="cohort", values="auc")
    ranks = mean_ranks(aucs[independent(entries)])
    tables = {"results": results, "auc_matrix": aucs[[e.name for e in entries]].reset_index()}
    if ranks:
        tables["mean_ranks"] = ranks.table
    credits = {(entry.run.manifest["dataset"] or {}).get("credit") for entry in entries}
    files = {".nojekyll": "", **_table_files("tables", tables)}
    files["index.html"] = render(
        title,
        front_sections(entries, results, ranks, list(tables)),
        subtitle=f"Prediction models on {count(len(entries), 'cohort')}",
        footer=" ".join(f"Data: {credit}" for credit in sorted(filter(None, credits))),
    )
    for entry in entries:
        files[f"{entry.folder}/index.html"] = _with_way_back(page_html(entry.run))
        files |= _table_files(f"{entry.folder}/tables", entry.run.tables)
    _write(site, files, earlier)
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


def _earlier_files(site: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        listed = set(json.loads((site / LISTING).read_bytes()))
        return {name for name in listed if (site / name).resolve().is_relative_to(site.resolve())}
    if site.exists() and not (site.is_dir() and {p.name for p in site.iterdir()} <= HOSTING):
        raise InputError(f"{site} exists and is not a penux-bench site. Choose another --out.")
    return set()


def _write(site: Path, files: dict[str, str], earlier: set[str]) -> None:
    for name in files.keys() - earlier - HOSTING:
        if (site / name).exists():
            raise InputError(f"{site / name} was not written by publish. Move it away first.")
    # Listed before they are written, so that an interrupted site is still known as ours.
    write_json(sorted(earlier | files.keys()), site / LISTING)
    for name, text in files.items():
        write_text(text, site / name)
    for name in earlier - files.keys():
        (site / name).unlink(missing_ok=True)
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):
                (site / folder).rmdir()
    write_json(sorted(files), site / LISTING)
