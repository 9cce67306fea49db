"""Follows a page of the manual as its reader would."""

import ast
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support import ROOT

NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Block:
    """A fence. `title="FILE"` is a file to save, `from="FILE"` is quoted, and `text` is output."""

    language: str
    labels: dict[str, str]
    text: str

    def in_shell(self):
        if "title" in self.labels:
            return f"cat > {self.labels['title']} <<'END'\n{self.text}END\n"
        return {"sh": self.text, "python": f"python - <<'END'\n{self.text}END\n"}[self.language]


def blocks(page):
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text("utf-8"))
    return [
        Block(token.info.split()[0], dict(re.findall(r'(\w+)="(.*?)"', token.info)), token.content)
        for token in tokens
        if token.type == "fence"
    ]


def assert_shows(shown, output):
    """The words must be the same. The last digits of a figure may depend on the processor."""
    output = " ".join(output.split())
    for line in shown.splitlines():
        line = " ".join(line.split())
        pattern = f"({NUMBER.pattern})".join(map(re.escape, NUMBER.split(line)))
        figures = pytest.approx([float(figure) for figure in NUMBER.findall(line)], abs=0.011)
        found = [[*map(float, match.groups())] for match in re.finditer(pattern, output)]
        assert figures in found, f"The manual shows\n{line}\nbut the output is\n{output}"


def follow(page, folder, environment, programs=()):
    """Run the page's blocks in one shell, and compare each output with what the page shows."""
    script, shown, logs = ["set -e"], [], folder.parent / f"{folder.name}-logs"
    logs.mkdir()
    for block in blocks(page):
        if "from" in block.labels:
            source = (ROOT / block.labels["from"]).read_text("utf-8")
            assert all(part in source for part in block.text.split("\n\n\n"))
        elif block.language == "text":
            shown.append((block.text, logs / f"{len(script) - 1:02}"))
        else:
            script.append(f"{{\n{block.in_shell()}}} > '{logs}/{len(script):02}' 2>&1")
    path = os.pathsep.join(map(str, [*programs, Path(sys.executable).parent, os.environ["PATH"]]))
    environment = environment | {"PATH": path, "COLUMNS": "100"}
    done = subprocess.run(["bash", "-c", "\n".join(script)], cwd=folder, env=environment)
    assert done.returncode == 0, max(logs.iterdir()).read_text("utf-8")
    for text, log in shown:
        assert_shows(text, log.read_text("utf-8"))


def cells(page):
    """Run a page's Python as a notebook does, and give the value that each cell would show."""
    names, shown = {}, []
    for block in blocks(page):
        *statements, last = ast.parse(block.text).body
        exec(compile(ast.Module(statements, []), page, "exec"), names)
        shown.append(eval(compile(ast.Expression(last.value), page, "eval"), names))
    return shown
