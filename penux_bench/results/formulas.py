"""A run's locked models as plain numbers. They predict with no plugin, pickle or library."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from penux_bench.model.decisions import Decision
from penux_bench.model.plain.checked import NoFormula
from penux_bench.model.plain.links import Line, drawn_by, plain_link
from penux_bench.model.plain.pipeline import PlainModel

Lines = list[Line | None]
"""A decision's calibrations: its members', then its blend's."""


def formula_file(folder: Path, digest: str) -> Path:
    return folder / f"{digest}.json"


def stored_formula(folder: Path, digest: str) -> PlainModel | None:
    """None if the member has none, or if its file is damaged."""
    with suppress(OSError, ValueError):
        content = formula_file(folder, digest).read_bytes()
        if hashlib.sha256(content).hexdigest() == digest:
            return PlainModel.model_validate_json(content)
    return None


def lines_of(decisions: Mapping[str, Decision]) -> dict[str, Lines]:
    """For those whose calibrators are lines."""
    found = {}
    for name, decision in decisions.items():
        with suppress(NoFormula):
            links = *decision.members.values(), decision.blend
            found[name] = [plain_link(link) if link else None for link in links]
    return found


def with_lines(decision: Decision, lines: Lines) -> Decision:
    pairs = zip(decision.members.items(), lines[:-1], strict=True)
    members = {name: drawn_by(link, line) for (name, link), line in pairs}
    blend = decision.blend and drawn_by(decision.blend, lines[-1])
    return replace(decision, members=members, blend=blend)
