"""Write a run's files for the manuscript, and `model-weights.json`, from its stored tables."""

import hashlib
import json
from pathlib import Path
from typing import Any

from penux_bench import Run
from penux_bench.store.files import replacing, write_json, write_text
from penux_leaderboard.manuscript.checklist import checklist_table
from penux_leaderboard.manuscript.formats import latex, word
from penux_leaderboard.manuscript.methods import methods_paragraphs
from penux_leaderboard.manuscript.tables import (
    PaperTable,
    baseline_table,
    is_simulated,
    performance_table,
)

FOLDER = "manuscript"
WRITTEN = ".written"


def write_files(run: Run) -> None:
    # The folder of an external validation describes no development.
    if "validation" in run.manifest:
        return
    files = {
        "methods.txt": ("\n\n".join(methods_paragraphs(run)) + "\n").encode(),
        "tripod-ai.docx": word(checklist_table(run)),
        **_both_formats("performance", performance_table(run)),
    }
    if (baseline := run.tables.get("baseline")) is not None:
        files |= _both_formats("baseline", baseline_table(run, baseline))
    _write_keeping_edits(run.path / FOLDER, files)
    if (run.path / (stored := "private/baseline.parquet")).exists():
        in_full = _both_formats("baseline", baseline_table(run, run.read(stored)))
        _write_keeping_edits(run.path / "private" / FOLDER, in_full)
    if "gain_models" in run.tables:
        write_json(model_weights(run), run.path / "model-weights.json")


def _both_formats(name: str, table: PaperTable) -> dict[str, bytes]:
    return {f"{name}.docx": word(table), f"{name}.tex": latex(table)} if table.rows else {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _write_keeping_edits(folder: Path, files: dict[str, bytes]) -> None:
    """These files invite editing, so one that is not as we left it is set aside first."""
    record = folder / WRITTEN
    ours = record.read_text("ascii", "replace").split() if record.exists() else []
    for name, content in files.items():
        path = folder / name
        if path.exists() and (found := _digest(path.read_bytes())) not in (*ours, _digest(content)):
            path.replace(path.with_stem(f"{path.stem}-edited-{found}"))
        with replacing(path) as file:
            file.write(content)
    write_text("\n".join(map(_digest, files.values())), record)


def model_weights(run: Run) -> dict[str, Any]:
    """The best boosted model on development rows, with any others under `other_models`."""
    gain = run.tables["gain"]
    models = json.loads(run.tables["gain_models"].to_json(orient="records", double_precision=15))
    for model in models:
        own = gain[gain["pipeline"] == model["pipeline"]]
        model["features"] = own.drop(columns="pipeline").to_dict("records")
    about = {"use": "Research use only", "simulated": is_simulated(run)}
    return about | models[0] | {"other_models": models[1:]}
