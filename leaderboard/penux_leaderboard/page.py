"""Draw a run's page from its manifest and its aggregate tables."""

from importlib import import_module
from pkgutil import iter_modules

from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard import sections
from penux_leaderboard.blocks import Section
from penux_leaderboard.document import render
from penux_leaderboard.validation_page import validation_html
from penux_leaderboard.wording import design


def run_sections(run: Run) -> list[Section]:
    return [
        section
        for module in iter_modules(sections.__path__, f"{sections.__name__}.")
        for section in import_module(module.name).sections(run)
    ]


def page_html(run: Run) -> str:
    manifest = run.manifest
    if "validation" in manifest:
        return validation_html(run)
    settings, dataset = manifest["settings"], manifest["dataset"] or {}
    title = (
        settings["title"] or dataset.get("about") or f"Predicting {manifest['audit']['outcome']}"
    )
    source = f"{settings['data']} (simulated)" if dataset.get("simulated") else settings["data"]
    subtitle = [
        f"Prediction models compared using {design(manifest['plan'])}",
        source,
        manifest["date"],
    ]
    credit = dataset.get("credit")
    return render(
        title,
        run_sections(run),
        subtitle=" · ".join(part for part in subtitle if part != "DataFrame"),
        footer=f"Data: {credit}" if credit else "",
    )


def write_page(run: Run) -> None:
    Ledger(run.path).replace({run.page.name: page_html(run).encode()})
