"""A scorecard's points as the printed card gives them, in a form for the page's script."""

from typing import Any

from penux_bench.apply.export.document import Description, Document, Input
from penux_bench.apply.export.equations import equation_in
from penux_bench.results.equation import Term


def scorecard_of(model: Description) -> list[tuple[str, dict[str, Any]]] | None:
    """Each item, after its input's name. None for any other model."""
    if not isinstance(model, Document) or model.members[0].formula.point is None:
        return None
    if (equation := equation_in(model)) is None:
        return None
    inputs = {given.name: given for given in model.inputs}
    return [(term.name, _item(term, inputs[term.name])) for term in equation.terms]


def _item(term: Term, given: Input) -> dict[str, Any]:
    levels = {level.value: term.levels[level.text] for level in given.levels}
    return {
        "levels": list(levels.items()),
        "breaks": term.shape.breaks if term.shape else [],
        "bands": [powers[0] for powers in term.shape.powers] if term.shape else [],
        "empty": levels.get(0) if given.tick_box else term.gap,
    }
