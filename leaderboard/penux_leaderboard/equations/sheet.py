"""An export's equation or scorecard, on a page of its own."""

from penux_bench.apply.export.document import Document
from penux_bench.apply.export.equations import equation_in
from penux_bench.apply.export.exported import dictionary_of
from penux_leaderboard import document as html
from penux_leaderboard.blocks import Section
from penux_leaderboard.equations.showing import equation_blocks


def equation_sheet(document: Document) -> str | None:
    if not (equation := equation_in(document)):
        return None
    words, page = dictionary_of(document), html.Document()
    page.add([Section("", equation_blocks(equation, words))])
    title = f"{'Scorecard' if equation.point else 'Equation'} for: {words.event}"
    return page.html(title, f"{document.pipeline} · {document.date}")
