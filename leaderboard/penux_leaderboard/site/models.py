"""The exports that the user chose to publish."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from penux_bench.apply.export.document import Document
from penux_bench.apply.export.opening import FILE, read_document
from penux_leaderboard.blocks import Bullets, Section
from penux_leaderboard.export_files import CALCULATOR, CARD, export_files
from penux_leaderboard.site.entries import slug_of
from penux_leaderboard.wording import count, link

FOLDER = "models"


def read_models(files: Iterable[Path]) -> dict[str, Document]:
    """By the name of each one's folder on the site."""
    models: dict[str, Document] = {}
    for file in dict.fromkeys(file.resolve() for file in files):
        models[slug_of(file.parent, models)] = read_document(file)
    return models


def model_files(models: dict[str, Document]) -> dict[str, bytes]:
    """The pages are drawn afresh: those beside a stranger's JSON could hold any script."""
    return {
        f"{FOLDER}/{slug}/{name}": content
        for slug, document in models.items()
        for name, content in export_files(document).items()
    }


def models_section(models: dict[str, Document]) -> Section:
    names = {"Calculator": CALCULATOR, "Model card": CARD, "JSON": FILE}
    lines = [
        Markup("<b>{}</b>, by {} from {} ({}): {}").format(
            model.outcome.words,
            model.pipeline,
            count(len(model.inputs), "predictor"),
            model.title,
            Markup(" · ").join(link(text, f"{FOLDER}/{slug}/{n}") for text, n in names.items()),
        )
        for slug, model in models.items()
    ]
    return Section("Models to try", [Bullets(lines)] if lines else [])
