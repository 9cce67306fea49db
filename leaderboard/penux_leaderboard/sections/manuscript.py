"""The methods to copy, and the files for a paper."""

from collections.abc import Iterator

from markupsafe import Markup

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Bullets, Copyable, Section, Text
from penux_leaderboard.manuscript.paper import methods_paragraphs
from penux_leaderboard.manuscript.study import Study

TAB = "Manuscript"
FILES = {
    "paper.docx": "Methods, results, tables and figures. Also as paper.tex.",
    "supplement.docx": "Further methods and tables. Also as supplement.tex.",
    "figures/": "Each figure as SVG and PNG, and the captions.",
    "tripod-ai.docx": "Where the paper meets TRIPOD+AI, and what only you can supply.",
    "probast-ai.docx": "The evidence for PROBAST+AI’s questions on the analysis.",
}


def sections(run: Run) -> Iterator[Section]:
    files = Bullets([Markup("<code>{}</code> {}").format(*file) for file in FILES.items()])
    where = Text("The folder manuscript/, beside this page, holds:")
    yield Section("Files for a paper", [where, files], TAB, 850)
    yield Section("Methods text", [Copyable(methods_paragraphs(Study(run)))], TAB, 860)
