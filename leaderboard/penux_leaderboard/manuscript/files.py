"""Write a run's files for the manuscript, and `model-weights.json`, from its stored tables."""

import json
from typing import Any

from penux_bench.files import json_text
from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard.manuscript.checklist import checklist_table
from penux_leaderboard.manuscript.formats import latex, word
from penux_leaderboard.manuscript.methods import methods_paragraphs
from penux_leaderboard.manuscript.tables import (
    PaperTable,
    baseline_table,
    performance_table,
)
from penux_leaderboard.readers_words import in_readers_words, worded_table

FOLDER, PRIVATE, WEIGHTS = "manuscript", "private/manuscript", "model-weights.json"


def write_files(run: Run) -> None:
    # The folder of an external validation describes no development.
    if run.is_validation:
        return
    worded = in_readers_words(run)
    files = {
        f"{FOLDER}/methods.txt": ("\n\n".join(methods_paragraphs(worded)) + "\n").encode(),
        f"{FOLDER}/tripod-ai.docx": word(checklist_table(run)),
        **_both_formats(f"{FOLDER}/performance", performance_table(run)),
    }
    if (baseline := worded.tables.get("baseline")) is not None:
        files |= _both_formats(f"{FOLDER}/baseline", baseline_table(worded, baseline))
    if (run.path / (stored := "private/baseline.parquet")).exists():
        in_full = worded_table(run.dictionary, "baseline", run.read(stored))
        files |= _both_formats(f"{PRIVATE}/baseline", baseline_table(worded, in_full))
    if "gain_models" in run.tables:
        files[WEIGHTS] = json_text(model_weights(run)).encode()
    Ledger(run.path).replace(files, owned=(f"{FOLDER}/*", WEIGHTS))


def _both_formats(name: str, table: PaperTable) -> dict[str, bytes]:
    return {f"{name}.docx": word(table), f"{name}.tex": latex(table)} if table.rows else {}


def model_weights(run: Run) -> dict[str, Any]:
    """The best boosted model on development rows, with any others under `other_models`."""
    gain = run.tables["gain"]
    models = json.loads(run.tables["gain_models"].to_json(orient="records", double_precision=15))
    for model in models:
        own = gain[gain["pipeline"] == model["pipeline"]]
        model["features"] = own.drop(columns="pipeline").to_dict("records")
    about = {"use": "Research use only", "simulated": run.is_simulated}
    return about | models[0] | {"other_models": models[1:]}
