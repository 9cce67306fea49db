"""An export's files, all drawn from its document."""

from penux_bench.apply.export.document import Document
from penux_bench.apply.export.opening import FILE
from penux_leaderboard.calculator import calculator_page
from penux_leaderboard.equations.sheet import equation_sheet
from penux_leaderboard.model_card import model_card

CARD, CALCULATOR = "model-card.html", "calculator.html"
EQUATION = "equation.html"
NAMES = (FILE, CARD, CALCULATOR, EQUATION)
"""All that an export may hold."""


def export_files(document: Document) -> dict[str, bytes]:
    sheet = equation_sheet(document)
    return ({EQUATION: sheet.encode()} if sheet else {}) | {
        CALCULATOR: calculator_page(document).encode(),
        CARD: model_card(document, has_equation=bool(sheet)).encode(),
        FILE: document.model_dump_json().encode(),
    }
