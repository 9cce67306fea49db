"""Draw a run's page."""

from penux_bench import Run


def write_page(run: Run) -> None:
    run.page.write_text(run._repr_html_(), encoding="utf-8")
