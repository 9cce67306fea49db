"""An export's model card: what the model is for, what it takes, how well it did, and its limits."""

from collections.abc import Iterator

from penux_bench.apply.export.document import Document, Input
from penux_bench.data.cells.spelling import number_label
from penux_bench.results.manifest import UNNAMED_TABLE
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Cell
from penux_leaderboard.luck import estimate_cell, luck_warning
from penux_leaderboard.rendering import template_named, writable
from penux_leaderboard.wording import count, listed, percent

MOST_INPUTS, MOST_LEVELS = 90, 6


def model_card(document: Document, has_equation: bool = False) -> str:
    inputs = sorted(document.inputs, key=lambda each: -each.importance)
    cohorts: dict[str, dict[str, Cell]] = {}
    for each in document.performance.estimates:
        cohorts.setdefault(each.cohort, {})[each.label] = estimate_cell(each)
    page = template_named("model_card.html").render(
        document=document,
        source="" if document.title == UNNAMED_TABLE else document.title,
        use=_use(document),
        has_equation=has_equation,
        cohorts=cohorts,
        luck=luck_warning(document.performance),
        inputs=[_row(each) for each in inputs[:MOST_INPUTS]],
        more=max(len(inputs) - MOST_INPUTS, 0),
        limits=list(_limits(document, held_out=len(cohorts) > 1)),
    )
    return writable(page)


def _use(document: Document) -> str:
    size, models = (
        document.performance,
        [member.model.replace("_", " ") for member in document.members],
    )
    kind = f"a blend of {listed(models, 12)}" if len(models) > 1 else document.members[0].name
    repeated = f" ({count(size.rows, 'record')})" * (size.rows != size.patients)
    return (
        f"It estimates this risk from {count(len(document.inputs), 'input')}, and raises an alert "
        f"at {percent(document.threshold, 1)} or more. It is {kind}, fitted on "
        f"{count(size.patients, 'patient')}{repeated} with {count(size.events, 'event')} "
        f"({percent(size.events / size.rows, 1)})."
    )


def _row(each: Input) -> dict[str, str]:
    if each.levels or each.choices:
        names = each.choices or {level.text: level.label for level in each.levels}
        said = [text if text == name else f"{text} = {name}" for text, name in names.items()]
        values = "; ".join(said[:MOST_LEVELS]) + "; …" * (len(said) > MOST_LEVELS)
    else:
        values = " to ".join(map(number_label, each.usual or ()))
        # Without brackets, a unit such as 10⁹/L would run into the number.
        values += (f" ({unit})" if unit[0].isdigit() else f" {unit}") if (unit := each.unit) else ""
    return {
        "label": each.label,
        "column": each.name * (each.name != each.label),
        "values": values,
        "gaps": percent(each.gap_share) if each.gap_share else "",
        "importance": percent(each.importance) if each.importance >= 0.005 else "<1%",
    }


def _limits(document: Document, held_out: bool) -> Iterator[str]:
    size = document.performance
    if document.simulated:
        yield "It was fitted on simulated patients, so it says nothing about real ones."
    if min(size.events, size.rows - size.events) < FEWEST_EVENTS:
        yield f"It is exploratory: fewer than {FEWEST_EVENTS} patients had the rarer outcome."
    untested = "Apart from the hold-outs above, it" if held_out else "It"
    yield (
        f"{untested} has not been tested here on another hospital or period. Risks may be too "
        "high or too low where the event is more or less common: validate it before use."
    )
    yield (
        "Inputs must be in these units, and measured at the same stage of care. Outside the usual "
        "ranges it rests on few patients. Importance says what moves the risk, not what causes it."
    )
    yield (
        "Gaps like development's are part of the model. With other gaps or labels, the risk is "
        f"approximate and is flagged. Past {percent(document.most_unknown)} of the importance, "
        "none is given."
    )
    trees = any(member.formula.trees for member in document.members)
    yield (
        "It holds no patient's row, so it gives no range for a risk and cannot recognise "
        "development patients. Someone who knows a patient's inputs may still learn a little about "
        "their outcome" + ", as a tree's leaf can rest on one patient" * trees + "."
    )
