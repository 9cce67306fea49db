"""Open a page in the system's Chromium with the network off."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright


@contextmanager
def opened(file: Path, width: int = 1280) -> Iterator[Page]:
    """On leaving, fails if the page logged an error or asked the network for anything."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": width, "height": 900})
        faults: list[str] = []
        page.on("console", lambda said: faults.append(said.text) if said.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda asked: faults.append(asked.url) if asked.url[:4] == "http" else None
        )
        page.goto(file.resolve().as_uri())
        yield page
        browser.close()
        assert not faults


def show_everything(page: Page) -> None:
    """Open every tab and fold, and draw their figures, as printing does."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


def drawn_figures(page: Page) -> set[str]:
    """The titles of the figures on show that have a mark of their data."""
    marked = "figure:visible:has(.role-mark :is(path, line))"
    return set(page.locator(marked).evaluate_all("all => all.map(each => each.dataset.name)"))


def legend(figure: Locator) -> list[str]:
    return labels(figure.locator(".role-legend-label text"))


def labels(texts: Locator) -> list[str]:
    """The lines of a wrapped label are joined again."""
    joined = "all => all.map(text => [...text.childNodes].map(line => line.textContent).join(' '))"
    return texts.evaluate_all(joined)
