"""Write the files that an author submits, and `model-weights.json`, from a folder's tables."""

from collections.abc import Iterator
from dataclasses import replace

from penux_bench.files import json_text
from penux_bench.results.ledger import Ledger
from penux_bench.results.run import Run
from penux_leaderboard.figures.files import rendered
from penux_leaderboard.manuscript.checklist import tripod
from penux_leaderboard.manuscript.evaluation import details
from penux_leaderboard.manuscript.figures import paper_figures
from penux_leaderboard.manuscript.latex import latex, latex_tables
from penux_leaderboard.manuscript.paper import Paper, methods_paragraphs, tables_of
from penux_leaderboard.manuscript.parts import Manuscript, PaperTable, Picture, label
from penux_leaderboard.manuscript.patients import described
from penux_leaderboard.manuscript.probast import probast
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.manuscript.word import word
from penux_leaderboard.model_weights import model_weights
from penux_leaderboard.readers_words import in_readers_words, worded_table

FOLDER, PRIVATE, WEIGHTS = "manuscript", "private/manuscript", "model-weights.json"
Files = dict[str, bytes]


def write_files(run: Run) -> None:
    study = Study(in_readers_words(run))
    tables = tables_of(study)
    figures = rendered(paper_figures(run, study))
    pictures = [
        Picture(each.name, each.title, each.caption, each.png, each.width_mm) for each in figures
    ]
    paper = Paper(study, tables, pictures)
    files = _documents(study, paper) | dict(_single_tables(study, tables))
    for each in figures:
        files[f"{FOLDER}/figures/{each.name}.svg"] = each.svg
        files[f"{FOLDER}/figures/{each.name}.png"] = each.png
    if captions := list(_captions(paper)):
        files[f"{FOLDER}/figures/captions.txt"] = _text(captions)
    if "gain_models" in run.tables:
        files[WEIGHTS] = json_text(model_weights(run)).encode()
    Ledger(run.path).replace(files, owned=(f"{FOLDER}/*", WEIGHTS))


def _text(paragraphs: list[str]) -> bytes:
    return ("\n\n".join(paragraphs) + "\n").encode()


def _documents(study: Study, paper: Paper) -> Files:
    places, methods = paper.places(), methods_paragraphs(study)
    if further := [" ".join(sentences) for sentences in details(study) if sentences]:
        methods += ["Supplementary methods", *further]
    files = {
        "paper.docx": word(paper.main),
        "paper.tex": latex(paper.main),
        "methods.txt": _text(methods),
        "tripod-ai.docx": word(tripod(study, places)),
        "probast-ai.docx": word(probast(study, places)),
    }
    if paper.supplement.parts:
        files["supplement.docx"] = word(paper.supplement)
        files["supplement.tex"] = latex(paper.supplement)
    return {f"{FOLDER}/{name}": content for name, content in files.items()}


def _captions(paper: Paper) -> Iterator[str]:
    for each in (*paper.main.parts, *paper.supplement.parts):
        if isinstance(each, Picture):
            yield f"{each.name}.svg, {each.name}.png\n{label(each)}. {each.title}. {each.note}"


def _single_tables(study: Study, tables: dict[str, PaperTable]) -> Iterator[tuple[str, bytes]]:
    """For authors who write their own text around them."""
    run = study.run
    wanted = {
        f"{FOLDER}/baseline": [
            tables.get("all_patients") or tables.get("patients"),
            tables.get("by_outcome"),
        ],
        f"{FOLDER}/performance": [tables.get("performance"), tables.get("alerts")],
    }
    for kind in filter(run.tables.__contains__, ("validation_baseline", "baseline")):
        if (run.path / (stored := f"private/{kind}.parquet")).exists():
            full = described(study, worded_table(run.dictionary, kind, run.read(stored)), False)
            titled = replace(full, title=study.titled(full.title))
            wanted.setdefault(f"{PRIVATE}/baseline", []).append(titled)
    for name, own in wanted.items():
        if found := [table for table in own if table and table.rows]:
            yield f"{name}.docx", word(Manuscript("", [*found]))
            yield f"{name}.tex", latex_tables(found)
