"""All that the calculator's page says and asks, from a model's description."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any

from penux_bench.apply.export.document import Description, Outcome
from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.results.manifest import UNNAMED_TABLE
from penux_leaderboard.calculator.body_mass import BodyMass, body_mass
from penux_leaderboard.calculator.fields import Field, field_of
from penux_leaderboard.luck import estimate_cell, luck_warning
from penux_leaderboard.wording import count, in_words, percent

FIRST_FIELDS = 10


@dataclass(frozen=True)
class Form:
    title: str
    heading: str
    outcome: str
    guide: str
    about: list[str]
    fields: list[Field]
    unfolded: int
    """How many of the fields are in sight at first."""
    body: BodyMass | None
    threshold: float
    event_rate: float

    def for_scripts(self) -> dict[str, Any]:
        body = self.body and {
            "bmi": self.fields.index(self.body.bmi),
            "height": self.fields.index(self.body.height),
            "weight": self.fields.index(self.body.weight),
            "factor": self.body.factor,
        }
        return {
            "fields": [asdict(field) for field in self.fields],
            "unfolded": self.unfolded,
            "body": body,
            "threshold": self.threshold,
            "event_rate": self.event_rate,
        }


def form_of(model: Description, spared: float, notes: Iterable[str] = ()) -> Form:
    """`spared` is the share of the inputs' importance that a risk can do without."""
    inputs = sorted(model.inputs, key=lambda given: (given.fills_only, -given.importance))
    fields = [field_of(given) for given in inputs]
    lesser = accumulate(given.importance for given in reversed(inputs))
    unfolded = max(FIRST_FIELDS, sum(share > spared for share in lesser))
    lacks_units = any(not (given.unit or given.levels or given.choices) for given in inputs)
    if body := body_mass(fields):
        asked = [field for field in (body.height, body.weight) if field.name is None]
        after = fields.index(body.bmi) + 1
        fields[after:after] = asked
        unfolded += len(asked) * (after <= unfolded)
    event_rate = model.performance.events / model.performance.rows
    heading, outcome = _outcome(model.outcome)
    records = count(model.performance.rows, "simulated " * model.simulated + "record")
    return Form(
        title="Risk calculator" + f": {model.title}" * (model.title != UNNAMED_TABLE),
        heading=heading,
        outcome=f"{outcome} It occurred in {percent(event_rate, 1)} of the study’s {records}.",
        guide="The most important predictors come first. Leave empty what is not known."
        + " Use the study’s units: under each field is where nine in ten of its values lay."
        * lacks_units,
        about=[" ".join(_accuracy(model)), *notes],
        fields=fields,
        unfolded=unfolded,
        body=body,
        threshold=model.threshold,
        event_rate=event_rate,
    )


def _outcome(outcome: Outcome) -> tuple[str, str]:
    """The result's heading, and a sentence."""
    column, values = outcome.column, outcome.event_values
    if outcome.words != Dictionary().with_event(column, values).event:
        return f"Risk of: {outcome.words}", f"The outcome is “{outcome.words}”."
    coded = " or ".join(f"“{value}”" for value in values)
    return "Predicted risk", f"The outcome is what the study recorded as {coded} under “{column}”."


def _accuracy(model: Description) -> Iterator[str]:
    yield f"This is the model “{model.pipeline}”, fitted by penux-bench on {model.date}."
    for each in model.performance.estimates:
        if each.metric == "auc":
            yield f"Its AUC in {each.cohort} was {in_words(estimate_cell(each))}."
    if warning := luck_warning(model.performance):
        yield warning
