"""An export's three files, all drawn from its document."""

from penux_bench.apply.export.document import Document
from penux_bench.apply.export.opening import FILE
from penux_leaderboard.calculator import calculator_page
from penux_leaderboard.model_card import model_card

CARD, CALCULATOR = "model-card.html", "calculator.html"


def export_files(document: Document) -> dict[str, bytes]:
    return {
        CALCULATOR: calculator_page(document).encode(),
        CARD: model_card(document).encode(),
        FILE: document.model_dump_json().encode(),
    }
