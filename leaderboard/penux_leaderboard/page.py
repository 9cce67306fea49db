"""Draw a run's page from its manifest and its aggregate tables."""

from importlib import import_module
from pkgutil import iter_modules

from penux_bench import Run
from penux_bench.store.files import write_text
from penux_leaderboard import sections
from penux_leaderboard.blocks import Section
from penux_leaderboard.document import render


def run_sections(run: Run) -> list[Section]:
    return [
        section
        for module in iter_modules(sections.__path__, f"{sections.__name__}.")
        for section in import_module(module.name).sections(run)
    ]


def page_html(run: Run) -> str:
    return render(run.manifest["settings"].get("title") or "Leaderboard", run_sections(run))


def write_page(run: Run) -> None:
    write_text(page_html(run), run.page)
